"""`cobid export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cobid.cli.options import Encoding


def export(
    tables: Annotated[
        list[Path],
        typer.Argument(
            metavar="TABLE...", help="What suggest, competitors --phrases or negatives wrote, edited or not."
        ),
    ],
    to: Annotated[
        Literal["google", "microsoft", "amazon", "apple"], typer.Option(help="The platform.", case_sensitive=False)
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write: .csv, or .xlsx for Amazon.")],
    campaign: Annotated[str | None, typer.Option(help="For rows without one. Amazon and Apple take an id too.")] = None,
    ad_group: Annotated[str | None, typer.Option(help="For rows without one.")] = None,
    enable: Annotated[bool, typer.Option("--enable", help="Start new keywords at once, and not paused.")] = False,
    bid: Annotated[float | None, typer.Option(help="For keywords without one in a bid column.")] = None,
    match_type: Annotated[
        Literal["exact", "phrase", "broad"] | None, typer.Option(help="For every keyword.", show_default="each row's")
    ] = None,
    account: Annotated[
        list[Path] | None,
        typer.Option(help="A download of the account, to look up ids and to check for conflicts. Repeatable."),
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Turn results into a file to upload. The layouts follow the platforms' documentation, untried by a live upload."""
    from cobid.export import write_upload

    write_upload(
        tables,
        to,
        output,
        campaign=campaign,
        ad_group=ad_group,
        enable=enable,
        bid=bid,
        match_type=match_type,
        account=account,
        encoding=encoding,
    )
