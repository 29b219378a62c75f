"""`cobid build`."""

from pathlib import Path
from typing import Annotated

import typer

from cobid.cli.options import Columns, Encoding, Sources, open_index
from cobid.core.progress import note


def build(
    sources: Sources,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="INDEX", help="The folder to write.")],
    column: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Compute everything once, and save it as an index that the other commands take as their SOURCE."""
    from cobid.store import check_destination

    check_destination(output)
    index = open_index(sources, column, encoding, None)
    index.save(output)
    note(f"Built {output}: {index.account.groups.height:,} ad groups, {len(index.account.terms):,} phrases.")
