"""The API for programs. Each call is one call of the Index, as each command is."""

import json
from collections.abc import Callable
from typing import Any

import polars as pl
from fastapi import APIRouter, Response

from cobid.core.progress import listening
from cobid.web import models
from cobid.web.listeners import Notes
from cobid.web.workspace import Workspace

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    400: {"model": models.Problem, "description": "The body cannot be read"},
    401: {"model": models.Problem, "description": "The token is missing or wrong"},
    403: {"model": models.Problem, "description": "A foreign Host or Origin"},
    409: {"model": models.Problem, "description": "The server has no data yet"},
    413: {"description": "The body is too large"},
    422: {"model": models.Problem, "description": "A value is wrong or past its limit"},
}


def _answer(name: str, work: Callable[[], pl.DataFrame]) -> Response:
    with listening(listener := Notes()):
        rows = work().write_json()
    return Response(f'{{"{name}":{rows},"notes":{json.dumps(listener.notes)}}}', media_type="application/json")


def api_routes(workspace: Workspace) -> APIRouter:
    router = APIRouter(prefix="/api", responses=_PROBLEMS)

    def options(request: models.SuggestOptions) -> dict[str, Any]:
        rejected = workspace.review.rejected() if request.decisions else None
        return request.options("decisions") | {"decisions": rejected}

    @router.post("/suggest", response_model=models.Suggestions, summary="Keywords to add")
    def suggest(request: models.SuggestRequest) -> Response:
        """Keywords for a new ad (`keywords`), a product (`text`), an `ad_group` or a `campaign`.

        With none of these, for every ad group.
        """
        edition = workspace.current()
        if not (request.keywords or request.text or request.ad_group or request.campaign):
            edition.require_reviewable()
        return _answer("suggestions", lambda: edition.index.suggest(**options(request)))

    @router.post("/suggest/batch", response_model=models.Suggestions, summary="Keywords for many new ads")
    def suggest_batch(request: models.BatchRequest) -> Response:
        """Each ad gets the answer that it would get alone. `ad` says which ad a row belongs to."""
        return _answer("suggestions", lambda: workspace.current().index.suggest_batch(**options(request)))

    @router.post("/competitors", response_model=models.Competitors, summary="Rivals to target")
    def competitors(request: models.CompetitorsRequest) -> Response:
        """The rivals of each seed in `keywords`, or with `phrases` the queries that name them."""
        index = workspace.current().index
        return _answer("competitors", lambda: index.competitors(request.keywords, **request.options("keywords")))

    @router.post("/negatives", response_model=models.Negatives, summary="Negatives to block")
    def negatives(request: models.NegativesRequest) -> Response:
        """Wasted spend, and the negatives that are safe to add."""
        return _answer("negatives", lambda: workspace.current().index.negatives(**request.options()))

    return router
