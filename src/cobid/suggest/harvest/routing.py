"""The ad group in which a search belongs."""

import polars as pl

from cobid.account.account import Account
from cobid.account.places import RUNNING
from cobid.reports.tables import IN_ACCOUNT
from cobid.suggest.harvest.activity import activity
from cobid.suggest.harvest.naming import theme_names
from cobid.suggest.harvest.themes import groups_of, keyword_stems, mixed_groups, same_products, themes
from cobid.terms.stems import stems_of

_FITS = 0.3  # the fit that an ad group needs to take a search from elsewhere
_FITS_WELL = 0.6
_HEAD_START = 0.2  # of the ad group that got the search: it has shown that its ad suits it
_SAME_CAMPAIGN = 0.1
_NAMED = pl.col("kind").is_in(["brand", "rival"])


def routed(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    """Rows (`source, text, kind, name`) with their `campaign` and `ad_group`, its `group` if it exists, and `fit`.

    `fit` is how much of the ad group's theme the search has, from 0 to 1. A search that suits no ad group gets a new
    one, unless its source was stopped. Then it is not `placed`. It `waits` if its new ad group was made, and
    is not known to run.
    """
    groups = groups_of(account).join(activity(account), IN_ACCOUNT, "left", nulls_equal=True, maintain_order="left")
    groups = groups.with_columns(pl.col("stopped", "quiet").fill_null(False))
    groups = groups.with_columns(pl.col("takes_keywords") & ~pl.col("stopped"))
    sources = groups.select(
        source="group",
        source_campaign="campaign",
        source_ad_group="ad_group",
        source_takes="takes_keywords",
        source_exact="exact",
        source_stopped="stopped",
        source_runs=(RUNNING | (pl.col("state") == "unsupported")) & ~pl.col("stopped"),
    )
    rows = rows.drop(IN_ACCOUNT).join(sources, "source", maintain_order="left").with_row_index("row")
    open_groups = groups.filter("takes_keywords").select(
        "group", *IN_ACCOUNT, "holds", "names", "exact", "local", "quiet"
    )
    choose = _by_product if account.rules.targets_products else _by_theme
    choices = choose(account, rows, open_groups).filter(_welcome(open_groups))
    # A search that is moved to an ad group that turns out to be paused would get no ad at all.
    choices = choices.filter(~pl.col("quiet") | (pl.col("group") == pl.col("source")))
    best = choices.sort("row", pl.col("claim").round(6), "group", descending=[False, True, False])
    best = best.unique("row", keep="first").select("row", "group", *IN_ACCOUNT, "fit", "sure")
    return _with_new_groups(account, rows.join(best, "row", "left", maintain_order="left"), groups).drop("row")


def _welcome(groups: pl.DataFrame) -> pl.Expr:
    """A rival's name goes only to an ad group for that rival, and the brand to its own if there is one."""
    kind, holds = pl.col("kind"), pl.col("holds")
    for_this_rival = (holds == "rival") & pl.col("names").list.contains(pl.col("name")).fill_null(True)
    return (
        pl.when(kind == "rival")
        .then(for_this_rival)
        .when(kind == "brand")
        .then((holds == "brand") | ((holds == "generic") & ("brand" not in groups["holds"])))
        .otherwise(holds == "generic")
    )


def _with_fit(account: Account, rows: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    shared = pairs.select("row", "group").join(stems_of(rows["text"], account), "row")
    weights = shared.join(themes(account), ["group", "stem"]).sort("row", "group", "stem")
    fits = weights.group_by("row", "group").agg(fit=(pl.col("weight") ** 2).sum().sqrt())
    return pairs.join(fits, ["row", "group"], "left").with_columns(pl.col("fit").fill_null(0.0))


def _worded(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    """`row, group` for the ad groups of whose theme a search has a main word."""
    telling = themes(account).filter(pl.col("weight") >= _FITS / 2)
    return stems_of(rows["text"], account).join(telling, "stem").select("row", "group").unique()


def _by_theme(account: Account, rows: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    """A search stays in its campaign, which may stand for a region or a budget. It changes ad group only for one that
    fits clearly better. One from a campaign without keywords, or with a name, may go to any."""
    asking = rows.select("row", "source", "source_campaign", "source_takes", "kind", "name", "place")
    for_names = asking.filter(_NAMED).join(groups.filter(pl.col("holds") != "generic"), how="cross")
    pairs = pl.concat([_worded(account, rows), for_names.select("row", "group"), asking.select("row", group="source")])
    pairs = pairs.unique().join(asking, "row").join(groups, "group")
    stays, same_campaign = pl.col("group") == pl.col("source"), pl.col("campaign").eq_missing(pl.col("source_campaign"))
    by_name = _NAMED & (pl.col("holds") != "generic")
    among_names = pl.col("source").is_in(groups.filter(pl.col("holds") != "generic")["group"].implode())
    pairs = pairs.filter(same_campaign | ~pl.col("source_takes") | by_name | among_names)
    # A town goes to the ad group that is named for it, and a suburb stays with its city.
    town = pl.col("place").str.split(",").list.first().str.to_lowercase()
    names_it = pl.col("ad_group").str.to_lowercase().str.contains(town, literal=True)
    at_home = (pl.col("local") & pl.col("place").is_not_null()) * (stays + 2 * names_it.fill_null(False))
    # A last word names the product: `pillow top mattress` does not leave the mattresses for the pillows.
    last = stems_of(rows["text"], account).unique("row", keep="last")
    has_last = pl.struct("row", "group").is_in(
        last.join(keyword_stems(account), "stem").select(pl.struct("row", "group")).to_series().implode()
    )
    pairs = pairs.filter(has_last | by_name | among_names | ~(has_last & stays).any().over("row"))
    claim = pl.col("fit") + _HEAD_START * stays + at_home + _SAME_CAMPAIGN * same_campaign
    return (
        _with_fit(account, rows, pairs)
        .filter(stays | by_name | (pl.col("fit") >= _FITS))
        .with_columns(claim=claim, sure=True)
    )


def _by_product(account: Account, rows: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    """A search stays with the product that it sold. It goes to that product's ad group of exact keywords if any.

    Where an automatic ad group sells unrelated products and the files do not name them, only a search's words say
    which it sold. It then goes to an ad group that has them all, and that they fit well.
    """
    asking = rows.select("row", "source", "source_takes", "source_exact", "kind", "name")
    itself = groups.select(source="group", group="group", sure=True)
    others = same_products(account).filter("likely", pl.col("source") != pl.col("group")).drop("likely")
    mixed = mixed_groups(account).implode()
    unnamed = ~pl.col("source").is_in(same_products(account).filter("sure")["source"].implode())
    by_words = asking.filter(pl.col("source").is_in(mixed), unnamed, ~pl.col("source_takes"))
    by_words = by_words.join(_worded(account, rows), "row").filter(~pl.col("group").is_in(mixed))
    lacking = by_words.join(stems_of(rows["text"], account), "row").join(themes(account), ["group", "stem"], "anti")
    by_words = _with_fit(account, rows, by_words.join(lacking, ["row", "group"], "anti"))
    by_words = by_words.filter(pl.col("fit") >= _FITS_WELL).drop("fit")
    pairs = pl.concat([asking.join(pl.concat([itself, others]), "source"), by_words.with_columns(sure=False)])
    pairs = pairs.join(groups, "group")
    stays = pl.col("group") == pl.col("source")
    pairs = pairs.filter(stays | ~pl.col("source_takes") | (pl.col("exact") & ~pl.col("source_exact")) | _NAMED)
    pairs = _with_fit(account, rows, pairs).filter(pl.col("sure") | (pl.col("fit") >= _FITS))
    return pairs.with_columns(claim=2 * pl.col("exact") + pl.col("sure") + pl.col("fit"))


def _with_new_groups(account: Account, rows: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    """Name an ad group for each row that has none. One of that name may exist since an earlier upload."""
    needs_one = pl.col("group").is_null() & pl.col("source_runs")
    by_product = account.rules.targets_products
    source_campaign = pl.col("source_campaign").fill_null("New")
    new_campaign = source_campaign + (" - exact" if by_product else " - keywords")
    campaign = pl.when("source_takes").then(source_campaign).otherwise(new_campaign)
    by_kind = pl.col("kind").replace_strict({"rival": "Rivals", "brand": "Brand"}, default=None)
    from_mixed = pl.col("source").is_in(mixed_groups(account).implode()) if by_product else pl.lit(True)
    generic = rows.filter(needs_one, by_kind.is_null(), from_mixed)
    names = pl.col("row").replace_strict(generic["row"], theme_names(account, generic["text"]), default=None)
    ad_group = pl.coalesce(by_kind, names.cast(pl.String))
    if by_product:
        source = pl.coalesce("source_ad_group", source_campaign)
        ad_group = pl.format("{} - {}", source, ad_group.str.to_lowercase().fill_null("exact"))
    rows = rows.with_columns(
        campaign=pl.when(needs_one).then(campaign).otherwise("campaign"),
        ad_group=pl.when(needs_one).then(ad_group).otherwise("ad_group"),
        proposed=needs_one,
    )
    existing = groups.select(*IN_ACCOUNT, made="group", usable=pl.col("takes_keywords") & ~pl.col("quiet"))
    rows = rows.join(existing.unique(IN_ACCOUNT), IN_ACCOUNT, "left", maintain_order="left")
    sent = account.memory.keywords.select(*IN_ACCOUNT, sent=True).unique()
    rows = rows.join(sent, IN_ACCOUNT, "left", maintain_order="left")
    stopped = pl.col("proposed") & pl.col("usable").eq_missing(False)
    return rows.with_columns(
        group=pl.when(~stopped).then(pl.coalesce("group", "made")),
        # An upload cannot reach an ad group that goes by its id until a download has given that.
        waits=stopped | (pl.col("made").is_null() & pl.col("sent").is_not_null() & (account.rules.parents_by == "id")),
        new_ad_group=pl.col("proposed") & pl.col("made").is_null() & pl.col("sent").is_null(),
        sure=pl.col("sure").fill_null(True),
        mixed=from_mixed,
        placed=(pl.col("group").is_not_null() | pl.col("proposed")) & ~stopped,
    ).drop("made", "usable", "sent", "proposed")
