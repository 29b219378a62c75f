"""The section on what to do next. The reasons of `advise` are for specialists, so these are worded afresh."""

from typing import Any

import polars as pl

from cobid.account.account import Account
from cobid.account.safety import ENDS_A_MOVE
from cobid.core.messages import count
from cobid.platforms.limits import EVERY_TARGET, is_asin, is_target
from cobid.report.drawing import Html, joined, tag
from cobid.report.layout import explained, impersonal, money, quoted, table
from cobid.report.spending import outcome, tracks_conversions
from cobid.terms.meanings import meanings_of

_UNDO = {
    "add": ("Pause the new keyword ", ": it costs more than it brings."),
    "block": ("Stop blocking ", ": it has brought a conversion."),
    "bid": ("Restore the earlier bid on ", ": the new one does worse."),
    "pause": ("Restart the keyword ", ": it turned out to pay."),
}
_UNWANTED = {
    "rival": "It seems to name another firm.",
    "off topic": "It does not seem to be what you offer.",
    "intent": "These people do not seem to be buying.",
    "place": "It names a place that you do not seem to serve.",
    "profile": "You asked to leave it out.",
}
_STEPS, _UNDOS = 10, 5


def in_short(account: Account, advice: pl.DataFrame) -> str | None:
    if (steps := _steps(advice)).is_empty():
        return None
    worth = f", worth an estimated {money(account, gain)} a month" if (gain := float(steps["gain"].sum())) > 0 else ""
    return f"We suggest {count(steps.height, 'next step')}{worth}."


def what_next(account: Account, advice: pl.DataFrame, sent: pl.DataFrame) -> Html:
    wrong = impersonal(sent.filter(verdict="undo"), "text").select("action", "text").unique(maintain_order=True)
    first: list[str] = [
        joined([_UNDO[action][0], quoted(text), _UNDO[action][1]]) for action, text in wrong.head(_UNDOS).rows()
    ]
    if paused := sent.filter(verdict="enable").height:
        first.append(f"Switch on {count(paused, 'new keyword')}: added, but still paused.")
    if not tracks_conversions(account):
        first.append("Count sales or enquiries as conversions in the ad account, to learn which searches pay.")
    steps = _steps(advice)
    # Where the profile blocks a whole kind, it is still only cobid's guess that a search is of that kind.
    guessed = (pl.col("unwanted") == "profile") & pl.col("cause").is_in(["rival", "off topic"])
    unwanted = meanings_of(account, steps["text"]).select(unwanted=pl.when(guessed).then("cause").otherwise("unwanted"))
    target = is_target(pl.col("text"), account.platform)
    steps = steps.with_columns(*unwanted, asin=is_asin(steps["text"], account.platform), target=target)
    priced = bool(steps["gain"].sum())
    lines = [
        [explained(_step(account, row), _why(account, row)), *[money(account, row["gain"] or None)] * priced]
        for row in steps.iter_rows(named=True)
    ]
    return joined(
        [
            tag("h2", "What to do next"),
            tag("ul", *(tag("li", item) for item in first)) if first else None,
            table(["Step", *["Estimated gain a month"] * priced], lines) if lines else None,
            None if first or lines else tag("p", "Nothing in these figures calls for a change."),
        ]
    )


def _steps(advice: pl.DataFrame) -> pl.DataFrame:
    """Without the negatives that only send a search to its new keyword."""
    return impersonal(advice.filter(~ENDS_A_MOVE), "text").head(_STEPS)


def _step(account: Account, row: dict[str, Any]) -> Html:
    text, action, bid = quoted(row["text"]), row["action"], row["bid"]
    if row["asin"]:
        text = joined([f"the page of product {row['text'].upper()}"])
    elif row["target"]:
        text = joined(["Amazon's automatic targets"] if row["text"] == EVERY_TARGET else ["Amazon's target ", text])
    if action == "add":
        return joined(["Start bidding on ", text])
    if action == "block":
        return joined(["Stop showing ads for ", "searches with " * (row["match_type"] != "exact"), text])
    if action == "pause":
        return joined(["Stop bidding on ", text])
    now = row["previous_bid"] or (row["cost"] and row["clicks"] and row["cost"] / row["clicks"])
    return joined(
        [f"Bid {'less ' if bid < now else 'more '}on " if now else "Bid on ", text, f": {money(account, bid)} a click"]
    )


def _why(account: Account, row: dict[str, Any]) -> str:
    told = [_UNWANTED[row["unwanted"]]] if row["action"] == "block" and row["unwanted"] else []
    if row["clicks"]:
        told.append(f"So far: {outcome(account, row)}.")
    elif row["impressions"]:
        told.append(f"Shown {count(row['impressions'], 'time')} so far.")
    place = " › ".join(filter(None, (row["campaign"], row["ad_group"])))
    return " ".join([*told, *[f"In {place}."] * bool(place)])
