"""From result tables to the files of one upload."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from cobid.core.errors import CobidError
from cobid.core.files import refuse_overwriting, replacing
from cobid.core.progress import note
from cobid.export.checks import check_rows
from cobid.export.destinations import place
from cobid.export.layouts import AMAZON_SHEET, LAYOUTS, Layout
from cobid.export.rows import read_rows
from cobid.export.settings import ExportSettings
from cobid.export.workbook import write_workbook
from cobid.reports import read_tables
from cobid.reports.tables import Tables


@dataclass(frozen=True)
class Upload:
    files: list[Path]
    rows: pl.DataFrame
    """What went out: `kind, campaign, ad_group, text, match_type, bid`."""
    left_out: pl.DataFrame
    """What was meant to and could not: the same columns, and `because`."""


def write_upload(
    tables: Any,
    to: str,
    output: str | os.PathLike[str],
    *,
    campaign: str | None = None,
    ad_group: str | None = None,
    enable: bool = False,
    bid: float | None = None,
    match_type: str | None = None,
    account: Any = None,
    encoding: str | None = None,
) -> Upload:
    """Write the results of `suggest`, `competitors --phrases` and `negatives` as a file that platform `to` takes.

    `tables` is one frame or path, or a list of them. `account` is the account's own downloads (files, frames or
    Tables): ids are looked up in them, and rows that conflict with them are left out. Where a platform needs several
    files they are written beside `output`, or into it if it ends in `.zip`. ExportSettings has the other options.
    """
    settings = ExportSettings(to, campaign, ad_group, enable, bid, match_type)
    layout, output = LAYOUTS[to], Path(output)
    if output.suffix.lower() not in (layout.ending, ".zip"):
        raise CobidError(f"An upload for {to} is a {layout.ending} file. Name it {output.stem}{layout.ending}.")
    tables = _listed(tables)
    inputs = [Path(source) for source in (*tables, *_listed(account)) if isinstance(source, str | os.PathLike)]
    refuse_overwriting(output, inputs)
    if not isinstance(account, Tables):
        account = read_tables(account, encoding=encoding) if _listed(account) else Tables()

    rows = check_rows(place(read_rows(tables, settings, encoding), settings, account), settings, account)
    good = rows.filter(pl.col("problem").is_null())
    left_out = _shown(rows.filter(pl.col("problem").is_not_null()))
    if left_out.height:
        listing = _listing(left_out)
        if good.is_empty():
            raise CobidError(f"No row can be exported, so {output} was not written.\n{listing}")
        note(f"Left out {left_out.height:,} of {rows.height:,} rows.\n{listing}")
    files = _save(dict(_parts(good, layout, enable, output.stem)), layout, output, inputs)
    upload = Upload(files, _shown(good).drop("because"), left_out)
    note(_summary(upload, layout, enable))
    return upload


def _listed(sources: Any) -> list[Any]:
    return [] if sources is None else list(sources) if isinstance(sources, list | tuple) else [sources]


def _shown(rows: pl.DataFrame) -> pl.DataFrame:
    negative, product = pl.col("negative"), pl.col("product")
    target = pl.when(negative).then(pl.lit("negative product target")).otherwise(pl.lit("product target"))
    kind = pl.when(product).then(target).when(negative).then(pl.lit("negative")).otherwise(pl.lit("keyword"))
    text = pl.when(pl.col("problem").is_null()).then("text").otherwise("written").alias("text")
    match_type = pl.when(~product).then("match_type")
    return rows.select(kind.alias("kind"), "campaign", "ad_group", text, match_type, "bid", because="problem")


def _listing(left_out: pl.DataFrame) -> str:
    where = pl.concat_str("campaign", "ad_group", separator=" > ", ignore_nulls=True).replace("", None)
    line = pl.concat_str(
        pl.format("    {}:", "kind"), "text", pl.format("({})", where), separator=" ", ignore_nulls=True
    )
    causes = left_out.group_by("because", maintain_order=True).agg(lines=line.str.join("\n"))
    return "\n".join(f"  {cause[0].upper()}{cause[1:]}.\n{lines}" for cause, lines in causes.iter_rows())


def _parts(rows: pl.DataFrame, layout: Layout, enable: bool, stem: str) -> Iterator[tuple[str, pl.DataFrame]]:
    for suffix, sheet in layout.sheets(rows, enable).items():
        for number, start in enumerate(range(0, max(sheet.height, 1), layout.rows_per_file), start=1):
            part = sheet.slice(start, layout.rows_per_file)
            if layout.lead:
                part = pl.concat([part.clear(), pl.DataFrame(layout.lead), part], how="diagonal")
            yield stem + suffix + (f"-{number}" if start else ""), part


def _save(parts: dict[str, pl.DataFrame], layout: Layout, output: Path, inputs: list[Path]) -> list[Path]:
    if output.suffix.lower() == ".zip":
        with TemporaryDirectory() as scratch, replacing(output) as draft, zipfile.ZipFile(draft, "w") as archive:
            for path in _save(parts, layout, Path(scratch, output.stem + layout.ending), []):
                archive.write(path, path.name, zipfile.ZIP_DEFLATED)
        return [output]
    files = [output.with_name(stem + output.suffix) for stem in parts]
    with ExitStack() as stack:  # no file is replaced until all are whole
        for path, part in zip(files, parts.values(), strict=True):
            refuse_overwriting(path, inputs)
            draft = stack.enter_context(replacing(path))
            if layout.ending == ".xlsx":
                write_workbook(part, draft, AMAZON_SHEET)
            else:
                part.write_csv(draft, include_bom=layout.bom, line_terminator="\r\n", float_precision=2)
    return files


def _summary(upload: Upload, layout: Layout, enable: bool) -> str:
    files = " and ".join(map(str, upload.files))
    if upload.rows.is_empty():
        return f"There is nothing to upload: {files} has only a header."
    counts = upload.rows["kind"].value_counts().sort("kind").iter_rows()
    state = "" if enable else " (paused)"
    what = (f"{n:,} {kind}{'s' * (n != 1)}{'' if kind.startswith('negative') else state}" for kind, n in counts)
    return f"Wrote {', '.join(what)} to {files}. {layout.next_step}"
