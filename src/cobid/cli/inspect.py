"""`cobid inspect`."""

from pathlib import Path
from typing import Annotated

import typer

from cobid.cli.options import Columns, Encoding, Format, Output, column_roles
from cobid.core.files import refuse_overwriting


def inspect(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Data files and folders of them. - reads standard input.")
    ],
    column: Columns = None,
    encoding: Encoding = None,
    output: Output = None,
    format: Format = None,
) -> None:
    """Say what each file holds, which rows are skipped and why, and whether its totals agree."""
    from cobid import reports
    from cobid.output import emit

    refuse_overwriting(output, files)
    emit(reports.inspect(files, columns=column_roles(column), encoding=encoding), output, format)
