"""Which phrases go in the plan, and why each of the others does not."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from cobid.account.account import Account
from cobid.account.accounts import Accounts
from cobid.core.messages import Fix
from cobid.core.progress import note
from cobid.options.profile import Profile
from cobid.planning.denials import ruled_out, without_denials
from cobid.planning.fit import FIT, fits
from cobid.planning.offers import business_of
from cobid.planning.wording import runs, words_in
from cobid.reports.tables import Tables
from cobid.terms.intents import intents_of
from cobid.terms.kinds.wanted import classes
from cobid.terms.meanings import meanings_of
from cobid.terms.places import places_of
from cobid.text import Language
from cobid.text.mentions import mentions
from cobid.text.tokenise import words

IN_DOUBT = "it may not be a search for"
_CLOSE, _NEAR = 0.25, 0.1  # the fit from which a phrase is in doubt, and one with the wrong intent might bring up an ad
_LIKELY_A_NAME, _SURE_OF_A_NAME = 0.5, 0.8
_MAY_BE_A_MAKER = 0.1  # where `terms` is in doubt of a name, the plan's own judgement must allow it
_ALSO_WHERE = ["from", "between", "serving", "aus", "zwischen", "uit", "tussen", "entre", "desde", "tra"]
_NOT_BUYERS = {
    "jobs": "it looks for a job",
    "support": "it looks for support",
    "free": "it wants something for nothing",
    "do-it-yourself": "it wants to do the work itself",
}


def as_account(texts: pl.Series, profile: Profile) -> Account:
    """The phrases as one ad group's searches, which is the form in which `terms` judges them."""
    searches = texts.to_frame("query").with_columns(ad_group=pl.lit("plan"))
    return next(iter(Accounts(Tables(searches=searches), profile)))


def with_intents_and_places(phrases: pl.DataFrame, profile: Profile, language: Language) -> pl.DataFrame:
    texts = phrases["keyword"]
    return phrases.hstack(intents_of(texts, language)).hstack(places_of(as_account(texts, profile), texts))


def chosen(
    phrases: pl.DataFrame, sentences: Mapping[str, float], seeds: Sequence[str], profile: Profile, language: Language
) -> pl.DataFrame:
    """Rows of `keyword, refused` with their intent, place, fit and name, and `left_out`: the reason, or null.

    `telling` has the words by which a negative could block one that is left out.
    """
    texts = phrases["keyword"]
    sentences, denied = without_denials(sentences, language)
    rows = with_intents_and_places(phrases, profile, language)
    rows = rows.with_columns(left_out=pl.lit(None, pl.String), telling=pl.lit(None, pl.String))
    if sentences or seeds:
        rows = _fitting(rows, sentences, seeds, profile, language)
    else:
        rows = rows.with_columns(pl.lit(None, kind).alias(name) for name, kind in FIT.items())
    asked = pl.lit(ruled_out(texts, denied, language))
    rows = _leave_out(rows, asked.is_not_null() & ~texts.is_in(list(seeds)), pl.format("you do not offer `{}`", asked))
    far = pl.format("it names {}, outside your area", "place")
    if profile.area:
        rows = _leave_out(rows, ~pl.col("served"), far, "place_words")
    if area := profile.area or _area_in(sentences, profile, language):
        outside = ~places_of(as_account(texts, replace(profile, area=area)), texts, likely=True)["served"]
        if not profile.area and (outside & rows["left_out"].is_null()).any():
            fix = Fix("If you serve more, give {area}.", "If you serve more, set the area in your profile.")
            note(f"The description names {'; '.join(area)}, so phrases that name other places are left out.", fix)
        rows = _leave_out(rows, pl.lit(outside), far)
    rows = rows.join(
        _names(rows.filter(pl.col("left_out").is_null())["keyword"], profile), "keyword", "left", maintain_order="left"
    )
    if sentences or seeds:
        rows = _without_firms(_with_makes(rows, [*sentences, *seeds], language), profile, language)
    rows = _leave_out(rows, pl.col("barred"), pl.lit("your profile leaves it out"), "barring")
    return _leave_out(rows, pl.col("refused").is_not_null(), pl.col("refused"))


def _leave_out(
    rows: pl.DataFrame, where: pl.Expr, reason: pl.Expr, telling: pl.Expr | str | None = None
) -> pl.DataFrame:
    """A phrase keeps the first reason that it was given."""
    newly = pl.col("left_out").is_null() & where
    return rows.with_columns(
        left_out=pl.when(newly).then(reason).otherwise("left_out"),
        telling=pl.when(newly).then(telling).otherwise("telling"),
    )


def _with_makes(rows: pl.DataFrame, said: Sequence[str], language: Language) -> pl.DataFrame:
    """A make that the business says it sells is no `rival`, and nor is that of a thing to be mended."""
    name, first = pl.col("name"), pl.col("name").str.split(" ").list.first()
    of_the_trade = (first != name) & pl.col("offer").str.contains(first, literal=True)  # `solar` in `solar city`
    own = {language.stem(word) for text in said for word in words(text)}
    given = [word for word in rows.select(first.drop_nulls().unique()).to_series() if language.stem(word) in own]
    sold = (first.is_in(given) & ~of_the_trade).fill_null(False)
    return rows.with_columns(
        name=pl.when(sold).then(first).otherwise(name), rival=~sold & ~pl.col("repair") & pl.col("rival")
    )


def _without_firms(rows: pl.DataFrame, profile: Profile, language: Language) -> pl.DataFrame:
    rival = (pl.col("rival") | pl.Series(mentions(rows["keyword"], profile.rivals, language))) & ~pl.col("excused")
    firm = pl.when(rival | (pl.col("makers") >= _MAY_BE_A_MAKER)).then("firm")
    found = pl.when(pl.col("left_out").is_null()).then(pl.coalesce(firm, pl.when(~pl.col("fits")).then("maker")))
    if named := rows.select(found).to_series().drop_nulls().to_list():
        some = list(dict.fromkeys(named))
        listed = ", ".join(some[:10]) + ", and more" * (len(some) > 10)
        keep = "To keep any that you sell, name them in the description, or under `keep` in your profile."
        note(f"{len(named):,} left out because they seem to name another firm: {listed}.", Fix(keep, keep))
    return _leave_out(rows, found.is_not_null(), pl.format("it seems to look for another firm, {}", found))


def _fitting(
    rows: pl.DataFrame, sentences: Mapping[str, float], seeds: Sequence[str], profile: Profile, language: Language
) -> pl.DataFrame:
    built = [runs(text, language) for text in rows["keyword"]]
    business = business_of(sentences, seeds, [*map(words_in, built)], language)
    # A business that sells courses wants `courses near me`, which would otherwise look like a search for a career.
    own = business.offered_among(rows["intent_words"].drop_nulls().unique().sort(), language).implode()
    intent = pl.when(pl.col("intent_words").is_in(own)).then(pl.lit("buying")).otherwise("intent")
    unwanted = intent.replace_strict(_NOT_BUYERS, default=None)
    wanted = mentions(rows["keyword"], (*profile.brand, *profile.keep, *profile.sells, *profile.generic), language)
    rows = rows.with_columns(excused=pl.Series(wanted) | ("rival" in classes(profile.keep)))
    barred = unwanted.is_not_null() | pl.col("refused").is_not_null()
    rows = rows.hstack(fits(rows.with_columns(barred=barred), built, business, language))
    branded = pl.lit(pl.Series(mentions(rows["keyword"], profile.brand, language))) & ~pl.col("fits")
    rows = rows.with_columns(
        intent=intent,
        fits=pl.col("fits") | branded,
        offer=pl.when(branded).then(pl.lit(", ".join(profile.brand).lower())).otherwise("offer"),
    )
    near = (pl.col("fit") >= _NEAR) | ~pl.col("lacks_key")
    close = pl.col("fits") | (near & (pl.col("intent") != "support"))
    rows = _leave_out(rows, pl.col("offer").is_null(), pl.lit("it shares no word with what you offer"))
    rows = _leave_out(rows, unwanted.is_not_null(), unwanted, pl.when(close).then("intent_words"))
    # The right thing from another firm is left out later, with the others that name one.
    unfit = ~pl.col("fits") & (pl.min_horizontal("product", "makers") < _LIKELY_A_NAME)
    rows = _leave_out(rows, unfit & (pl.col("fit") >= _CLOSE), pl.format(IN_DOUBT + " `{}`", "offer"))
    return _leave_out(rows, unfit, pl.format("it is something other than `{}`", "offer"), "stray")


def _names(texts: pl.Series, profile: Profile) -> pl.DataFrame:
    """The `name` that each text surely has, whether that is a `rival`, any other `firm` that it is likely to name, and
    whether the profile bars the text."""
    name = pl.when(pl.col("kind").is_in(["brand", "rival"]), pl.col("confidence") >= _SURE_OF_A_NAME).then("name")
    return meanings_of(as_account(texts, profile), texts).select(
        keyword="text",
        name=name,
        rival=name.is_not_null() & (pl.col("kind") == "rival"),
        firm=pl.when(pl.col("kind") == "rival", pl.col("confidence") >= _LIKELY_A_NAME).then("name"),
        barred=pl.col("unwanted") == "profile",
        barring="telling",
    )


def _area_in(sentences: Mapping[str, float], profile: Profile, language: Language) -> list[str]:
    """Where the description says that the business is: `classes in chicago` does, and `alaska cruises` does not.

    `from leeds` may say where the goods come from, so it only adds to an area that is named in another way.
    """
    locatives = language.grammar.locatives.split()

    def after(leads: list[str]) -> list[str]:
        wheres = [found for text in sentences for found in re.findall(rf"\b(?:{'|'.join(leads)}) ([^.;:!?]+)", text)]
        # Each item of a list such as `in tampa, orlando and miami` is read alone, as a text yields one place.
        items = [item.strip() for where in wheres for item in re.split(r",|&| (?:and|or|und|et|y|e) ", where)]
        texts = pl.Series([f"{locatives[0]} {item}" for item in items], dtype=pl.String)
        return places_of(as_account(texts, profile), texts)["place"].drop_nulls().to_list() if items else []

    area = after(locatives) if locatives else []
    return sorted({*area, *after(_ALSO_WHERE)}) if area else []
