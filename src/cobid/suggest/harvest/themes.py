"""What each ad group is about, and which ad groups advertise the same product."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from cobid.account.account import Account, per_account
from cobid.account.places import revealed_keywords
from cobid.core.threads import spans
from cobid.platforms.limits import is_asin
from cobid.reports.tables import IN_ACCOUNT
from cobid.terms.forecast import forecasts
from cobid.terms.meanings import meanings_of
from cobid.terms.stems import with_stems
from cobid.text import normalise_all

_ALIKE = 0.5  # the cosine of two ad groups' searches from which they may advertise one product
_NEARLY_AS_ALIKE = 0.9
_FEW_SALES = 8
_SELLS_AS_WELL = 0.5  # of the conversions that an ad group would have had at the rate of another
_OTHER_PRICE = 1.5  # an ad group whose usual sale is this many times another's sells another product
_MANY_NAMES = 3  # an ad group that bids on this many rivals is for any rival


def numbered(account: Account, rows: pl.DataFrame, name: str = "group") -> pl.DataFrame:
    """`rows` with the place of their ad group in `account.groups`."""
    groups = account.groups.select(IN_ACCOUNT).with_row_index(name).unique(IN_ACCOUNT, keep="first")
    return rows.join(groups, IN_ACCOUNT, "left", nulls_equal=True, maintain_order="left")


@per_account
def group_keywords(account: Account) -> pl.DataFrame:
    """`group, text, match_type, kind, name, place` for each keyword. Its searches may tell its match type."""
    keyword = [*IN_ACCOUNT, "text"]
    seen = revealed_keywords(account.related, "match_type").drop_nulls("match_type")
    seen = seen.select(*IN_ACCOUNT, text="keyword", seen="match_type")
    keywords = account.all_keywords.join(seen, keyword, "left", nulls_equal=True)
    keywords = keywords.with_columns(pl.coalesce("match_type", "seen")).drop("seen").unique().sort(pl.all())
    keywords = numbered(account, keywords).drop_nulls("group")
    meant = meanings_of(account, keywords["text"].unique().sort()).select("text", "kind", "name", "place")
    return keywords.join(meant, "text", maintain_order="left")


@per_account
def groups_of(account: Account) -> pl.DataFrame:
    """`account.groups`, numbered, with what its keywords say of each.

    `holds` is `brand` or `rival` where most of them have such a name, and else `generic`. `names` are those names, or
    null where any rival is welcome. `exact` is true where most are exact match, and `local` where most name a place.
    """
    kind, names = pl.col("kind"), pl.col("name").drop_nulls().unique()
    holds = pl.coalesce(pl.when((kind == name).mean() > 0.5).then(pl.lit(name)) for name in ("brand", "rival"))
    facts = group_keywords(account).group_by("group")
    exact, local = (pl.col("match_type") == "exact").mean() > 0.5, pl.col("place").is_not_null().mean() > 0.5
    found = facts.agg(holds=holds.first(), names=names, exact=exact, local=local)
    groups = account.groups.with_row_index("group").join(found, "group", "left", maintain_order="left")
    return groups.with_columns(
        pl.col("holds").fill_null("generic"),
        pl.col("exact", "local").fill_null(False),
        names=pl.when(pl.col("names").list.len() < _MANY_NAMES).then("names"),
    )


def _shares(rows: pl.DataFrame, account: Account) -> pl.DataFrame:
    """From `group, text, weight`, the share of each ad group's weight that has each stem."""
    rows = rows.with_columns(pl.col("weight") / pl.sum("weight").over("group"))
    return with_stems(rows, account).select("group", "stem", "weight")


def _unit_vectors(shares: pl.DataFrame) -> pl.DataFrame:
    """TF-IDF: a stem counts by the root of its share, and for less the more ad groups have it."""
    sums = shares.group_by("group", "stem").agg(pl.sum("weight").round(9).sqrt()).sort("group", "stem")
    spread = pl.col("weight").clip(0, 0.5).sum().over("stem") * 2
    rarity = ((pl.col("group").n_unique() + 1) / spread.clip(1)).log()
    weighted = sums.with_columns(pl.col("weight") * rarity)
    return weighted.with_columns(pl.col("weight") / (pl.col("weight") ** 2).sum().over("group").sqrt())


@per_account
def _searched(account: Account) -> pl.DataFrame:
    weight = (pl.col("clicks").fill_null(0) + 5 * pl.col("conversions").fill_null(0) + 0.1).sqrt()
    return _shares(numbered(account, forecasts(account)).select("group", "text", weight=weight), account)


@per_account
def keyword_stems(account: Account) -> pl.DataFrame:
    return _shares(group_keywords(account).select("group", "text", weight=1.0), account)


@per_account
def themes(account: Account) -> pl.DataFrame:
    """`group, stem, weight`: a unit vector for each ad group that takes keywords, from its name and its keywords.

    Where the files give fewer than three keywords, its searches stand in. Of a name, only searched words count.
    """
    groups = groups_of(account).filter("takes_keywords")
    names = groups.drop_nulls("ad_group").select("group", text="ad_group", weight=1.0)
    named = _shares(names.with_columns(text=normalise_all(names["text"])), account)
    named = named.filter(pl.col("stem").str.contains(r"\D")).join(_searched(account), ["group", "stem"], "semi")
    described = group_keywords(account).filter(pl.len().over("group") >= 3)
    shares = pl.concat([named, keyword_stems(account), _searched(account).join(described, "group", "anti")])
    return _unit_vectors(shares.join(groups, "group", "semi"))


@per_account
def mixed_groups(account: Account) -> pl.Series:
    """The ad groups that seem to sell unrelated products: no word is in two fifths of the searches that converted."""
    rows = numbered(account, forecasts(account)).filter(pl.col("conversions") > 0)
    rows = rows.filter(~is_asin(rows["text"], account.platform)).filter(pl.len().over("group") >= _FEW_SALES)
    shares = _shares(rows.select("group", "text", weight=1.0), account).group_by("group", "stem").sum()
    return shares.filter(pl.max("weight").over("group") < 0.4)["group"].unique()


@per_account
def same_products(account: Account) -> pl.DataFrame:
    """`source, group, sure, likely`: the ad groups that may advertise the product of each source ad group.

    `sure` is where the files name the product. Without that, ad groups with much the same searches may share one. It is
    `likely` unless another source of the same sort resembles `group` clearly more, or `group` sells far less for its
    clicks, or at another price.
    """
    groups = groups_of(account)
    products = pl.concat(
        [
            account.related.select(*IN_ACCOUNT, "product"),
            account.products.unpivot(["sku", "asin"], index=IN_ACCOUNT, value_name="product").drop("variable"),
        ]
    )
    products = numbered(account, products.drop_nulls("product").unique()).select("group", "product").drop_nulls()
    sure = products.rename({"group": "source"}).join(products, "product").select("source", "group").unique()

    vectors = _unit_vectors(pl.concat([_searched(account), keyword_stems(account)]))
    cells = vectors["group"].to_numpy(), vectors["stem"].rank("dense").to_numpy()
    matrix = csr_array((vectors["weight"].to_numpy(), cells), shape=(groups.height, vectors.height + 1))
    pairs = [pl.DataFrame(schema={"source": pl.UInt32, "group": pl.UInt32, "likeness": pl.Float64})]
    for first, last in spans(groups.height, 256):
        cosines = (matrix[first:last] @ matrix.T).toarray().round(6)
        source, group = np.nonzero(cosines >= _ALIKE)
        pairs.append(pl.DataFrame([source + first, group, cosines[source, group]], pairs[0].schema))
    both_known = pl.all_horizontal(pl.col("source", "group").is_in(products["group"].implode()))
    guessed = pl.concat(pairs).filter(pl.col("source") != pl.col("group"), ~both_known)
    closest = pl.max("likeness").over("group", pl.lit(groups["automatic"]).gather("source"))
    price = (pl.col("value") / pl.col("conversions")).filter(pl.col("conversions") > 0, pl.col("value") > 0)
    by_group = numbered(account, forecasts(account)).group_by("group")
    figures = by_group.agg(pl.sum("clicks", "conversions"), price=pl.when(price.len() > 1).then(price.median()))
    figures = groups.select("group").join(figures, "group", "left", maintain_order="left")
    clicks, sales = (pl.lit(figures[name].fill_null(0)) for name in ("clicks", "conversions"))
    dearer = pl.lit(figures["price"]).gather("group") / pl.lit(figures["price"]).gather("source")
    surely = (sales - sales.sqrt()).clip(0) / clicks.clip(1)  # the rate, less its standard error
    expected = clicks.gather("group") * surely.gather("source")
    sells = sales.gather("group") + 1 >= _SELLS_AS_WELL * (expected + 1)
    likely = (pl.col("likeness") >= _NEARLY_AS_ALIKE * closest) & sells
    likely &= dearer.is_between(1 / _OTHER_PRICE, _OTHER_PRICE).fill_null(True)
    guessed = guessed.select("source", "group", sure=False, likely=likely)
    return pl.concat([sure.with_columns(sure=True, likely=True), guessed])
