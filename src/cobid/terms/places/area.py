"""Where an advertiser does business: from the profile, or else from what the account shows."""

from dataclasses import dataclass

import polars as pl

from cobid.account.account import Account, per_account
from cobid.terms.places.gazetteer import ALSO_A_WORD, CLEAR, SPAN, likeliest, longest, places, readings
from cobid.text import normalise_all

AT_AN_END = (pl.col("start") == 0) | pl.col("last")
_LOCAL = 0.015  # an account is local if this share of its searches end in a place, or name one after `in`
_HOME = 0.2  # the share of the named places that makes a country the account's own
_CLUSTER, _CLUSTER_SEARCHES = 0.03, 5  # the share and number of placed searches that make a square of the grid served
_ENOUGH, _WITHIN = 50, 0.85  # placed searches, and their share in the area, from which an inferred area has an outside


@dataclass(frozen=True)
class Area:
    """Each series holds ids of the gazetteer's places."""

    countries: list[str]
    local: bool
    """Whether its searchers name places to say where they want the service, and not a style, as in `paris poster`."""
    stated: pl.Series
    """The places in the profile."""
    inside: pl.Series
    """The places that lie in the area, or hold a part of it."""
    possible: pl.Series
    """Those, the places that are close by, and those that the account bids on or has sold to."""
    closed: bool
    """Whether enough is known to say that anywhere else is not served."""


@per_account
def search_readings(account: Account) -> tuple[pl.Series, pl.DataFrame]:
    """The distinct searches, and their `readings`."""
    texts = account.related.filter(~account.is_seldom)["query"].unique(maintain_order=True)
    return texts, readings(texts, account.language)


@per_account
def area_of(account: Account) -> Area:
    texts, found = search_readings(account)
    searched = _sure(found).filter(pl.col("last") | pl.col("cued"))
    names = pl.concat([account.groups["campaign"], account.groups["ad_group"]]).drop_nulls().unique()
    wanted = pl.concat([normalise_all(names), account.live_keywords["text"], account.converted["text"]]).unique()
    shown = readings(wanted.sort(), account.language)
    countries = _countries(pl.concat([searched, _sure(shown)]))
    meant, understood = _stated(account)
    stated = _likely(meant, countries if searched.height >= _LOCAL * len(texts) else [])
    if stated.height:
        countries = stated["country"].unique().sort().to_list()
    at_home = pl.col("country").is_in(countries)
    searched = likeliest(searched.filter(at_home), ["row"])
    local = searched.height >= max(_LOCAL * len(texts), 1)

    if account.profile.area or not local:
        served, closed = _towns_in(stated["id"]), bool(stated.height) and understood
        # A region has a border. A business that names its town may well drive to the next one.
        nearby = pl.concat([served, _around(_towns_in(stated.filter(pl.col("level").is_in(["town", "county"]))["id"]))])
    else:
        served, nearby, closed = _inferred(
            searched, likeliest(_sure(shown).filter(AT_AN_END, at_home), SPAN), countries
        )
    possible = [
        _with_parents(nearby),
        _with_parents(_towns_in(meant["id"])),
        shown.filter(pl.col("doubt") < ALSO_A_WORD)["id"],
        _sure(shown)["id"],
    ]
    return Area(countries, local, stated["id"], _with_parents(served), pl.concat(possible), closed)


def _inferred(
    searched: pl.DataFrame, shown: pl.DataFrame, countries: list[str]
) -> tuple[pl.DataFrame, pl.DataFrame, bool]:
    """The towns that are served, those that may be, and whether the rest are not.

    Served are the places `shown` by keywords, names and conversions, and the squares where searches cluster. The rest
    of their regions may be, and what borders on those. A keyword such as `best roofer in usa` serves no whole country.
    """
    searched, shown = searched.drop_nulls("region"), shown.drop_nulls("region")
    squares = searched.drop_nulls("north").group_by("north", "east").len()
    squares = squares.filter(pl.col("len") >= max(_CLUSTER * searched.height, _CLUSTER_SEARCHES))
    served = pl.concat([_towns_in(shown["id"]), places().join(squares, ["north", "east"], "semi")])
    regions = _towns_in(served["region"].unique())
    at_home = places().filter(pl.col("country").is_in(countries), level="country")
    regional = regions["population"].cast(pl.Int64).sum() < at_home["population"].cast(pl.Int64).sum() / 2
    within = searched["region"].is_in(regions["region"].unique().implode()).sum()
    closed = regional and searched.height >= _ENOUGH and within >= _WITHIN * searched.height
    return served, _around(regions), closed


def _sure(found: pl.DataFrame) -> pl.DataFrame:
    return longest(found.filter((pl.col("doubt") == CLEAR) | pl.col("qualified")))


def _countries(found: pl.DataFrame) -> list[str]:
    """Each name is one vote, shared among the countries that have such a place by its population there."""
    distinct = found.filter(pl.col("level") != "country").unique(["name", "id"])
    size = pl.col("population").cast(pl.Float64)
    votes = distinct.select("country", vote=size / size.sum().over("name")).group_by("country").agg(pl.sum("vote"))
    enough = pl.col("vote").round(6) >= pl.min_horizontal(_HOME * pl.sum("vote"), pl.max("vote")).round(6)
    return votes.filter(enough, pl.col("vote").round(6) > (pl.max("vote") / 2).clip(0.5, 1))["country"].sort().to_list()


def _stated(account: Account) -> tuple[pl.DataFrame, bool]:
    """The places that the profile's area may mean, and whether every entry was understood."""
    entries = normalise_all(pl.Series(account.profile.area, dtype=pl.String))
    # `Fresno, CA` arrives as two entries, and is one town.
    pairs = entries + " " + entries.shift(-1).fill_null("")
    paired = readings(pairs, account.language).filter("qualified", "last", start=0)["row"]
    paired = paired.filter(paired + 1 < len(entries)).unique().sort()
    entries = entries.scatter(paired, pairs.gather(paired))
    entries = entries.filter(~pl.int_range(len(entries), eager=True).is_in((paired.cast(pl.Int64) + 1).implode()))
    found = readings(entries, account.language).filter("last", start=0)
    codes = entries.str.to_uppercase().to_frame("country").with_row_index("row")
    found = pl.concat([found, codes.join(places().filter(level="country"), "country")], how="diagonal")
    unknown = entries.filter(~pl.int_range(len(entries), eager=True).is_in(found["row"].cast(pl.Int64).implode()))
    if len(unknown):
        account.note(
            f"The area has a place that cobid does not know: {', '.join(unknown)}. So no search counts as outside it.",
            "Name its towns, counties or regions instead.",
        )
    return found, unknown.is_empty()


def _likely(meant: pl.DataFrame, countries: list[str]) -> pl.DataFrame:
    """Of the places that an entry may mean, the larger ones. `Georgia` is the one in the account's own country."""
    own = pl.col("country").is_in(countries) & (pl.col("population") >= 20_000)
    meant = meant.filter(own | ~own.any().over("row"))
    return meant.filter(pl.col("population") >= 0.02 * pl.max("population").over("row"))


def _towns_in(ids: pl.Series) -> pl.DataFrame:
    countries = places().filter(pl.col("id").is_in(ids.implode()), level="country")["country"]
    within = pl.any_horizontal(pl.col("id", "county", "region").is_in(ids.implode()))
    return places().filter(within | pl.col("country").is_in(countries.implode()), level="town")


def _around(towns: pl.DataFrame) -> pl.DataFrame:
    """The towns in the same or a neighbouring square of the grid: all within about 35 km, and some up to 130 km."""
    squares = towns.select("north", "east").unique()
    steps = (-1, 0, 1)
    near = pl.concat(squares.select(pl.col("north") + up, pl.col("east") + right) for up in steps for right in steps)
    return places().join(near, ["north", "east"], "semi")


def _with_parents(towns: pl.DataFrame) -> pl.Series:
    countries = places().filter(pl.col("country").is_in(towns["country"].unique().implode()), level="country")
    return pl.concat([towns["id"], towns["county"], towns["region"], countries["id"]]).drop_nulls().unique()
