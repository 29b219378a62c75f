"""`cobid similar`."""

from typing import Annotated

import typer

from cobid.cli.options import Columns, Encoding, Format, Output, Sources, open_index


def similar(
    sources: Sources,
    output: Output = None,
    top: Annotated[int, typer.Option(help="Most neighbours for a keyword.")] = 50,
    threshold: Annotated[float, typer.Option(help="Least cosine.")] = 0.4,
    pmi_floor: Annotated[float, typer.Option(help="A PMI at or under this counts as 0.")] = 0.0,
    format: Format = None,
    column: Columns = None,
    encoding: Encoding = None,
) -> None:
    """List each keyword's most similar keywords: the all-pairs IDBS table."""
    from cobid.output import check, emit

    check(output, format)
    index = open_index(sources, column, encoding, output)
    emit(index.similar(top=top, threshold=threshold, pmi_floor=pmi_floor), output, format)
