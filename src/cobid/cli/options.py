"""The arguments that commands share, and what they do with them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from cobid.core.errors import CobidError
from cobid.core.files import refuse_overwriting

if TYPE_CHECKING:
    from cobid.index import Index

Sources = Annotated[
    list[Path],
    typer.Argument(metavar="SOURCE...", help="An index, or data files and folders of them. - reads standard input."),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="Write a file: .csv, .xlsx, .json, .jsonl or .parquet.")
]
Format = Annotated[
    Literal["table", "csv", "json", "jsonl"] | None,
    typer.Option("--format", help="How to print the result.", show_default="table"),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="ROLE=NAME", help="Name a column of an unknown layout.", rich_help_panel="Reading files"
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(help="For text that is not UTF-8, UTF-16 or Windows-1252.", rich_help_panel="Reading files"),
]


def column_roles(columns: list[str] | None) -> dict[str, str]:
    for column in columns or []:
        if "=" not in column:
            raise CobidError(f"--column takes ROLE=NAME, such as --column query=Phrase, not {column!r}.")
    return {role.strip(): name for role, _, name in (column.partition("=") for column in columns or [])}


def open_index(sources: list[Path], columns: list[str] | None, encoding: str | None, output: Path | None) -> "Index":
    """The Index of a command's sources, once it is clear that its output harms none of them."""
    from cobid.index import build

    refuse_overwriting(output, sources)
    return build(sources, columns=column_roles(columns), encoding=encoding)
