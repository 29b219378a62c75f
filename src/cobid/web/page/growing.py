"""New ground: the plan for a new campaign, and rivals' keywords."""

from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Request
from pydantic import Field, create_model

from cobid.options.plan import PlanOptions
from cobid.review import exploring, plans
from cobid.web import limits
from cobid.web.models import Number, Phrase, Question, question
from cobid.web.page.data import FileName, receive
from cobid.web.page.reviewing import Bid
from cobid.web.served import Served

router = APIRouter()
Name = Annotated[Phrase, Field(pattern=r"\w", max_length=limits.NAME_CHARACTERS)]
Texts = Annotated[list[Phrase], Field(max_length=limits.BATCH_ROWS)]
NewPlan = create_model(
    "NewPlan",
    __base__=question(PlanOptions, "keywords", "text", "groups", "area", "rivals", "competitor"),
    version=(Number | None, None),
)


class Group(Question):
    group: Phrase | None = None


class Edit(Question):
    version: Number
    """Of the plan that the user saw."""


class Rename(Edit, Group):
    name: Name


class Split(Edit):
    group: Phrase


class Merge(Split):
    into: Name


class Move(Edit):
    keywords: Texts
    into: Name


class SetBid(Edit, Group):
    keywords: Texts = Field(default_factory=list)
    bid: Bid


class Remove(Edit, Group):
    keywords: Texts = Field(default_factory=list)
    negatives: Texts = Field(default_factory=list)


@router.post("/plan")
def plan(asked: Group, workspace: Served) -> dict[str, Any]:
    return plans.shown(workspace.current(), asked.group)


@router.post("/plan/new", status_code=204)
def new_plan(asked: NewPlan, workspace: Served) -> None:  # type: ignore[valid-type]
    plans.make(workspace.current(), **{"version": None} | Question.options(asked))


def _editing(edit: Callable[..., None], kind: Any) -> None:
    @router.post(f"/plan/{edit.__name__}", status_code=204)
    def route(asked: kind, workspace: Served) -> None:
        edit(workspace.current(), **asked.model_dump())


_editing(plans.rename, Rename)
_editing(plans.split, Split)
_editing(plans.merge, Merge)
_editing(plans.move, Move)
_editing(plans.set_bid, SetBid)
_editing(plans.remove, Remove)
_editing(plans.take_back, Edit)


@router.get("/gap")
def gap(workspace: Served, show: exploring.Status = "missing") -> dict[str, Any]:
    with workspace.rivals.naming_files():
        return exploring.gap(workspace.current(), workspace.rivals.paths(), show)


@router.get("/gap/files")
def rivals_files(workspace: Served) -> list[dict[str, Any]]:
    return workspace.rivals.describe()


@router.post("/gap/files", max_body_size=limits.RIVALS_BYTES)
async def add_rivals_file(request: Request, name: FileName, workspace: Served) -> dict[str, bool]:
    return {"new": await receive(request, name, workspace.rivals)}


@router.delete("/gap/files/{key}", status_code=204)
def remove_rivals_file(key: str, workspace: Served) -> None:
    workspace.rivals.remove(key)


@router.post("/gap/files/{key}/restore", status_code=204)
def restore_rivals_file(key: str, workspace: Served) -> None:
    workspace.rivals.restore(key)
