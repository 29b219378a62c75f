"""The place that a search names, and whether the advertiser serves it.

Nearly every word is a town somewhere, so a name counts only as far as the account and the words around it bear it out.
A wrong "not served" would block buyers, so `served` is null in any doubt.
"""

import polars as pl

from cobid.account.account import Account
from cobid.terms.places.area import AT_AN_END, Area, area_of, search_readings
from cobid.terms.places.gazetteer import ALSO_A_NAME, CLEAR, SPAN, likeliest, longest, readings
from cobid.text.mentions import mentions

_TOWN, _CITY, _METROPOLIS = 20_000, 50_000, 500_000  # inhabitants


def places_of(account: Account, texts: pl.Series, *, likely: bool = False) -> pl.DataFrame:
    """`place`, `place_words` and `served` for each normalised text, in order.

    `place` is a label such as `Fresno, California`, and `place_words` are the words of the text that name it. Of
    several places in one text, a served one is given first. With `likely`, a place is not served if its likeliest
    reading is far from the area. That is enough to pass over a new keyword, and not enough to block a search.
    """
    area, found = area_of(account), _readings(account, texts)
    near = pl.col("id").is_in(area.possible.implode())
    stated = pl.col("id").is_in(area.stated.implode())
    found = found.with_columns(
        inside=pl.col("id").is_in(area.inside.implode()),
        at_home=pl.col("country").is_in(area.countries),
        possible=(near | stated.any().over(SPAN)) if likely else near.any().over(SPAN),
    )
    found = longest(found.filter(_is_meant(area)))
    found = found.filter(~pl.Series(mentions(found["words"], account.profile.brand, account.language)))
    found = likeliest(found, SPAN, (1 + 20 * pl.col("at_home")) * (1 + 20 * pl.col("inside")))

    # A small town elsewhere may share its name with a district nearby that the gazetteer lacks.
    well_known = pl.col("qualified") | ((pl.col("doubt") == CLEAR) & (pl.col("population") >= _CITY))
    as_a_place = pl.col("qualified") | pl.col("cued") | ((AT_AN_END | (pl.col("level") == "region")) & area.local)
    outside = ~pl.col("possible") & (well_known | likely) & as_a_place & area.closed
    found = found.with_columns(served=pl.when("inside").then(True).when(outside).then(False))
    rank = pl.col("served").cast(pl.Int8).mul(2).fill_null(1)
    found = found.sort(rank, pl.col("level") == "town", "end", descending=True).unique("row", keep="first")
    rows = pl.select(row=pl.int_range(len(texts), dtype=pl.UInt32)).join(found, "row", "left", maintain_order="left")
    return rows.select(place="label", place_words="words", served="served")


def _readings(account: Account, texts: pl.Series) -> pl.DataFrame:
    """`readings`, which are at hand for the account's own searches."""
    searches, known = search_readings(account)
    asked = texts.cast(pl.String).to_frame("text").with_row_index("asked")
    asked = asked.join(searches.to_frame("text").with_row_index("row"), "text", "left")
    new = asked.filter(pl.col("row").is_null())
    read = readings(new["text"], account.language)
    known = known.join(asked.select("row", "asked"), "row").with_columns(row="asked").drop("asked")
    return pl.concat([known, read.with_columns(row=new["asked"].gather(read["row"]))])


def _is_meant(area: Area) -> pl.Expr:
    """Whether a reading is likely to be what the searcher meant."""
    doubt, size, cued, last = pl.col("doubt"), pl.col("population"), pl.col("cued"), pl.col("last")
    inside, at_home, code = pl.col("inside"), pl.col("at_home"), pl.col("code")
    known = at_home | (size >= _METROPOLIS) | (pl.col("level") == "country")
    stated = pl.col("id").is_in(area.stated.implode()) & ~code & ((doubt <= ALSO_A_NAME) | cued | last)
    qualified = pl.col("qualified") & (at_home | (size >= _CITY))
    clear = known & (doubt == CLEAR)
    meant = stated | qualified | (clear & cued & (size >= _CITY))
    if not area.local:
        return meant
    # Firms' names lead a search, and places end it.
    clear &= cued | last | (at_home & (size >= pl.when(inside).then(_TOWN).otherwise(2 * _CITY)))
    also_a_name = at_home & (doubt == ALSO_A_NAME) & (cued | (inside & last & (size >= _TOWN)))
    also_a_word = inside & cued & last & ~code & (size >= _CITY)
    return meant | clear | also_a_name | also_a_word
