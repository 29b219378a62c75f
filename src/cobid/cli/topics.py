"""`cobid topics`."""

from typing import Annotated, Literal

import typer

from cobid.cli.options import Columns, Encoding, Format, Output, Sources, open_index
from cobid.output import check, emit


def topics(
    sources: Sources,
    top: Annotated[int | None, typer.Option(min=1, max=1000, help="How many topics.", show_default="all")] = None,
    method: Annotated[Literal["tck", "itck"], typer.Option(help="tck: Gibbs sampling. itck: alias tables.")] = "tck",
    output: Output = None,
    format: Format = None,
    columns: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Show what the queries are about: the topics, with their words and typical queries."""
    check(output, format)
    emit(open_index(sources, columns, encoding, output).topics(top=top, method=method), output, format)
