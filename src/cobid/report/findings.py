"""From the evidence on a sent row to its state, its verdict and the reason."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from math import sqrt

import numpy as np

from cobid.account.account import Account
from cobid.core.messages import count
from cobid.report.evidence import Evidence
from cobid.report.since import CLICKS, CONVERSIONS, COST, FIGURES, TELLING_CLICKS, Since, since

_DAYS_TO_POST = 7  # a keyword with no search in this time is taken not to be running
_LEAKED_CLICKS = 5  # fewer may be from the hours before the file was posted
_TRIAL = 2  # a new keyword may spend this many times the target CPA before it is taken back
_SURE = 1.64  # standard errors: a one-sided test at 5%
_ABSENT = "The later downloads do not show it."
_POST = "See that the file was posted, or send the row again."
_TOO_LITTLE = "There is too little data to judge it yet."


@dataclass(frozen=True)
class Finding:
    state: str
    verdict: str | None
    because: str
    figures: Since | None = None
    saving: float | None = None


def finding(account: Account, seen: Evidence) -> Finding:
    if seen.sent["standing"] == "lingering":
        because = "It was taken back, but the downloads still show it. If they are from since then, post the undo file."
        return Finding("undone", "check", because)
    if seen.sent["undone"]:
        return Finding("undone", None, "It was taken back.")
    rules: dict[str, Callable[[Account, Evidence], Finding]] = {"add": _added, "bid": _rebid}
    return rules.get(seen.sent["action"], _stopped)(account, seen)


def _added(account: Account, seen: Evidence) -> Finding:
    day, listed = seen.sent["sent_on"], seen.listed
    spans = [span for view in seen.views for span in view.spans]
    new = seen.names_keywords and not any(span.end < day for span in spans)
    figures = since(seen.views, day, new=new)
    shown = bool(spans or (seen.forecast and (seen.forecast["impressions"] or seen.forecast["clicks"])))
    ran = (new and shown) or (seen.names_keywords and figures.least[CLICKS] > 0)
    # The keyword report counts the searches that the search terms report hides. Like a lone search terms
    # report, it needs no dates, since all that a new keyword has is from after the upload.
    for own in (listed, seen.forecast if new and account.downloads.height == 1 else None):
        if own and own.get("clicks") is not None and (own["clicks"] > figures.least[CLICKS] or not seen.names_keywords):
            least = np.array([own.get(name) or 0.0 for name in FIGURES])
            figures, ran = replace(figures, least=least, exact=False, estimate=None), ran or own["clicks"] > 0
    if listed and listed["paused"] and not ran:
        return Finding("paused", "enable", "It is in the account, but paused, as keywords go out by default.")
    if listed or ran:
        # A list in which it is paused and has not run yet is older than the searches.
        state = "paused" if listed and listed["paused"] and listed["impressions"] != 0 else "live"
        verdict, reason = _by_forecast(account, seen, figures)
        whose = "" if seen.names_keywords or figures.estimate is None else " The estimate is for the search itself."
        return Finding(state, verdict, f"{_had(account, figures)} {reason}{whose}".strip(), figures)
    if seen.sent["standing"] == "missing":
        return Finding("not live", "check", f"{_ABSENT} {_POST}")
    if seen.sent["standing"] == "live":
        return Finding("posted", "check", "The report marks it Added, as it does a paused keyword. See that it is on.")
    if figures.days >= _DAYS_TO_POST and seen.names_keywords:
        because = f"No search has come through it in {figures.days} days, and no keyword list has it."
        return Finding("probably not live", "check", f"{because} See that the file was posted and the keyword enabled.")
    return _not_seen(account, figures, account.rules.keywords_download)


def _by_forecast(account: Account, seen: Evidence, figures: Since) -> tuple[str, str]:
    forecast = seen.forecast
    if forecast and forecast["verdict"] == "winner" and figures.least[CONVERSIONS] > 0:
        return "keep", "It pays its way."
    if forecast and forecast["verdict"] == "waste" and figures.least[COST] >= _TRIAL * (account.target_cpa or 0):
        return "undo", f"It is losing money: {forecast['because'].rstrip('.')}."
    if forecast and forecast["worth"] is None:
        return "wait", "Without conversions in the reports it cannot be judged."
    return "wait", _TOO_LITTLE if figures.least[CLICKS] < TELLING_CLICKS else "It is no clear winner or loser so far."


def _stopped(account: Account, seen: Evidence) -> Finding:
    """A negative or a pause. Either is live once its searches stop."""
    is_pause, standing = seen.sent["action"] == "pause", seen.sent["standing"]
    confirmed = standing == "live" or seen.excluded
    figures = since(seen.views, seen.sent["sent_on"], stopped=confirmed)
    expected, likely = figures.expected, figures.least if figures.estimate is None else figures.estimate
    # Where a whole ad group has stopped, its searches would have stopped anyway.
    knows = seen.place_runs and (figures.exact or figures.estimate is not None)
    telling = expected is not None and expected[CLICKS] >= (_LEAKED_CLICKS if figures.exact else TELLING_CLICKS)
    half = 0 if expected is None else expected[CLICKS] / 2
    download = account.rules.keywords_download if is_pause else account.rules.negatives_download
    if confirmed:
        found = Finding("live", "keep", "", figures)
    elif figures.least[CLICKS] >= max(half, _LEAKED_CLICKS):
        found = Finding("not live", "check", f"Its searches go on. {_POST}", figures)
    elif standing == "missing":
        found = Finding("not live", "check", f"{_ABSENT} {_POST}", figures)
    elif knows and telling and likely[CLICKS] < half and not _clicked_lately(seen, figures):
        found = Finding("probably live", "keep", "Its searches seem to have stopped.", figures)
    elif knows and telling:
        found = Finding(
            "probably not live", "check", f"Its searches seem to go on. To be sure, add {download}.", figures
        )
    else:
        found = _not_seen(account, figures, download)
    told = f"{_had(account, figures)} {found.because}".strip()
    if seen.stranded and found.verdict == "keep":
        because = "It blocks a search that sold, and the keyword that was to take it over is not in the account."
        return replace(found, verdict="undo", because=f"{because} Add that keyword, or undo this.")
    if seen.moved:
        return replace(found, because=f"{told} It sends the search to its new keyword, so it saves nothing.".strip())
    if is_pause and figures.days and seen.forecast and seen.forecast["verdict"] == "winner":
        return replace(found, verdict="undo", because="With the conversions that came late, it pays its way.")
    if not is_pause and seen.conversions:
        because = f"It blocks searches that have {count(seen.conversions, 'conversion')}."
        return replace(found, verdict="undo", because=because)
    if found.verdict != "keep" or expected is None or not figures.days or not expected[COST]:
        return replace(found, because=told or "It is in the account.")
    before = f"In the {figures.days_before} days before, its searches cost {account.money(figures.before[COST])}."
    return replace(found, because=f"{before} {told}".strip(), saving=max(expected[COST] - likely[COST], 0.0))


def _clicked_lately(seen: Evidence, figures: Since) -> bool:
    """Whether its searches were clicked in the later half of the days since, when the file should be posted."""
    middle = seen.sent["sent_on"] + timedelta(figures.days // 2)
    return any(span.start > middle and span.figures[CLICKS] > 0 for view in seen.views for span in view.spans)


def _rebid(account: Account, seen: Evidence) -> Finding:
    sent = seen.sent
    figures = since(seen.views, sent["sent_on"])
    if sent["standing"] == "missing":
        return Finding("not live", "check", f"The keyword list has another bid. {_POST}", figures)
    if sent["standing"] != "live":
        return replace(_not_seen(account, figures, account.rules.keywords_download), figures=figures)
    expected, target = figures.expected, account.target_cpa
    if not figures.exact or expected is None or not target:
        why = "It takes a report that tells the days since from those before to judge it."
        why = _TOO_LITTLE if figures.exact or not figures.days else why
        return Finding("live", "wait", f"{_had(account, figures)} {why}".strip(), figures)
    change = figures.least - expected
    gain = change[CONVERSIONS] * target - change[COST]
    # Conversions are Poisson counts. If the bid changed nothing, both stretches of days share one rate.
    pooled = (figures.least + figures.before)[CONVERSIONS] + 1
    error = target * sqrt(pooled * figures.days / figures.days_before)
    compared = (
        f"{_had(account, figures)} At the earlier pace it would have cost {account.money(expected[COST])} "
        f"for {count(round(expected[CONVERSIONS], 1), 'conversion')}."
    )
    if abs(gain) < _SURE * error:
        return Finding("live", "wait", f"{compared} That may be chance.", figures)
    return Finding(
        "live",
        "keep" if gain > 0 else "undo",
        f"{compared} That is clearly {'better' if gain > 0 else 'worse'}.",
        figures,
    )


def _not_seen(account: Account, figures: Since, download: str) -> Finding:
    if not figures.days and account.days:
        return Finding("not seen", "wait", "No report reaches the day of the upload yet.")
    return Finding("not seen", "wait", f"The reports do not show whether it is live. Add {download}, made since.")


def _had(account: Account, figures: Since) -> str:
    """The measured figures in a sentence, or nothing where there are none."""
    clicks, cost, conversions, _ = figures.least
    if not clicks:
        return f"No click in {count(figures.days, 'day')} since." if figures.exact else ""
    had = [count(clicks, "click")]
    had += [f"a cost of {account.money(cost)}"] * bool(cost)
    had += [count(conversions, "conversion")] * bool(account.searches["conversions"].count())
    return f"Since then{'' if figures.exact else ', at least'}: {', '.join(had)}."
