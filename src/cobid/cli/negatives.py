"""`cobid negatives`."""

from typing import Annotated, Literal

import typer

from cobid.cli.options import Columns, Encoding, Format, Output, Sources, open_index
from cobid.output import check, emit


def negatives(
    sources: Sources,
    target_cpa: Annotated[
        float | None, typer.Option(help="What a conversion may cost.", show_default="the account's own")
    ] = None,
    target_roas: Annotated[float | None, typer.Option(help="Conversion value per unit of cost: 4 is 400%.")] = None,
    brand: Annotated[list[str] | None, typer.Option(help="A term that must never be blocked. Repeatable.")] = None,
    report: Annotated[
        Literal["waste", "conflicts", "overlap", "asins"],
        typer.Option(
            help="waste: negatives to add. conflicts: negatives that block live keywords. "
            "overlap: queries that ad groups compete for. asins: Amazon products to target or block."
        ),
    ] = "waste",
    watch: Annotated[int, typer.Option(help="How many rows to watch.")] = 36,
    output: Output = None,
    format: Format = None,
    columns: Columns = None,
    encoding: Encoding = None,
) -> None:
    """Find wasted spend, and negatives that are safe to add."""
    for_eyes = check(output, format) == "table"
    index = open_index(sources, columns, encoding, output)
    rows = index.negatives(
        report=report, target_cpa=target_cpa, target_roas=target_roas, brand=brand or (), watch=watch
    )
    if for_eyes:
        import polars as pl

        # The reasons and the notes already say these, and a watch row's figures say what its reason does.
        rows = rows.drop("checks", "campaigns", "campaign_ids", "search_terms", "others", strict=False)
        same = [name for name in ("currency", "platform", "advertiser") if name in rows and rows[name].n_unique() == 1]
        rows = rows.drop(same)
        if report == "waste":
            rows = rows.drop("conversions").with_columns(
                pl.col("campaign").fill_null("(account)"),
                because=pl.when(pl.col("verdict") != "watch").then("because"),
                samples=pl.when(pl.col("match_type") != "exact").then(pl.col("samples").list.head(2)),
            )
    emit(rows, output, format)
