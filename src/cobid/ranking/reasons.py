"""`because`: why a keyword is suggested, in an advertiser's words. It names only the ad's own keywords and figures."""

from collections.abc import Sequence

TOGETHER = "goes with {} in other ad groups"
SAME_INTENT = "same intent as {}"
WORDED = "worded like {}"
IN_TEXT = "matches words of the text"
SEARCHED = "searched for in this ad group"
NO_DESTINATION = "searched for in a campaign that takes no keywords"
UNRELATED = "little in common with this ad"


def quoted(keyword: str) -> str:
    return f"“{keyword}”"


def cobid_reason(method: str, leaders: Sequence[str], count: int) -> str:
    names = ", ".join(map(quoted, leaders)) + (f" and {count - len(leaders):,} more" if count > len(leaders) else "")
    return SAME_INTENT.format(names) if method == "idbs" else f"appears together with {names}"


def conversion_reason(conversions: float, clicks: float) -> str:
    text = f"{round(conversions, 2):,g} conversion{'' if conversions == 1 else 's'}"
    if clicks == 1:
        return f"{text}, but from only one click"
    return f"{text} from {clicks:,.0f} clicks" if clicks > 1 else text
