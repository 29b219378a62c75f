"""`cobid competitors`."""

from typing import Annotated, Literal

import typer

from cobid.cli.options import Columns, Encoding, Format, Output, Sources, open_index
from cobid.output import check, emit


def competitors(
    sources: Sources,
    keyword: Annotated[
        list[str] | None,
        typer.Option(help="A brand or a product. Repeatable. Without one, the brands in the data are listed."),
    ] = None,
    method: Annotated[
        Literal["best", "itck", "tck"],
        typer.Option(help="best: substitutes. itck and tck: keywords of the same topic, as published."),
    ] = "best",
    top: Annotated[int, typer.Option(min=1, max=1000, help="Competitors for each keyword.")] = 10,
    phrases: Annotated[bool, typer.Option("--phrases", help="List the queries to bid on.")] = False,
    top_phrases: Annotated[int, typer.Option(min=1, max=1000, help="Queries for each competitor.")] = 10,
    platform: Annotated[
        Literal["google", "microsoft", "amazon", "apple"] | None,
        typer.Option(help="Keep only the queries that this platform accepts as keywords."),
    ] = None,
    output: Output = None,
    format: Format = None,
    columns: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Find a brand's rivals, and the queries to bid on."""
    for_eyes = check(output, format) == "table"
    index = open_index(sources, columns, encoding, output)
    rows = index.competitors(
        keyword or (), method=method, top=top, phrases=phrases, top_phrases=top_phrases, platform=platform
    )
    if for_eyes:
        # A competitor's reason would be repeated beside each of its phrases.
        rows = rows.drop([*(["score", "because"] if phrases else []), *([] if keyword else ["seed", "relation"])])
    emit(rows, output, format)
