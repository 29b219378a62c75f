import re
from html import unescape
from html.parser import HTMLParser

import polars as pl
import pytest

import cobid
from cobid.report.trend import trend_of
from cobid.review.folder import ReviewFolder

from ..acceptance.interfaces import command
from .simulation import FIRST_MONDAY, Row, Simulation, totals

MARKUP = '<img src=x onerror="alert(1)">&amp;'


def words(page):
    return " ".join(unescape(re.sub(r"<style.*?</style>|<[^>]+>", " ", page, flags=re.DOTALL)).split())


def tags(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.extend([name, *dict(attributes)])
    parser.feed(page)
    return set(found)


def searches(*texts, **more):
    return pl.DataFrame({"Search term": texts}).with_columns(
        pl.lit(value).alias(name)
        for name, value in ({"Campaign": "Camping", "Ad group": "Tents", "Clicks": 40, "Cost": 50.0} | more).items()
    )


def test_the_page_has_the_accounts_figures_and_its_uploads(tmp_path):
    account, folder = Simulation(), tmp_path / "downloads"
    account.search_terms(folder / "first.csv", 100, by_day=True)
    row = Row("add", "Camping", "Tents", "family tent", "exact")
    review = ReviewFolder(tmp_path / "review")
    review.record(cobid.build(folder).accounts, pl.DataFrame([row._asdict()]), platform="google", sent_on=FIRST_MONDAY)
    account.post(row)
    account.run(14)
    account.search_terms(folder / "second.csv", by_day=True)
    command("report", folder, "--decisions", review.path, "--title", "Acme", "-o", tmp_path / "acme.html")
    text = words((tmp_path / "acme.html").read_text(encoding="utf-8"))
    clicks, cost, conversions = totals(account.ledger)
    assert f"{cost:,.0f} USD spent {clicks:,} clicks on your ads {conversions:,} conversions" in text
    clicks, cost, conversions = account.truth(row, FIRST_MONDAY)
    assert f"1 new keyword “ family tent ” {clicks} clicks for {cost:.2f} USD, and {conversions} conversions" in text
    weeks = trend_of(cobid.build(folder).accounts.paid()[0]).points
    assert weeks.height == 114 // 7
    for start, end, cost in weeks.select("start", "end", "cost").rows():
        assert cost == totals(entry for entry in account.ledger if start <= entry.day <= end)[1]


def test_overlapping_totals_give_each_reports_average_week(tmp_path):
    account, expected = Simulation(), []
    for week in range(3):
        account.search_terms(tmp_path / f"{week}.csv", 28)
        expected.append(totals(account.last(28))[1] / 4)
        account.run(7)
    trend = trend_of(cobid.build(tmp_path).accounts.paid()[0])
    assert trend.points["cost"].to_list() == pytest.approx(expected)
    assert "overlap" in trend.about
    text = words(cobid.build(tmp_path).report())
    assert f"18 May 2026 to 14 June 2026 {expected[-1] * 4:,.0f} USD spent" in text


def test_text_stays_text_and_nobody_is_named():
    private = searches("tent jane.doe@example.com", "call 415 555 0134 tent", Conversions=30, Cost=900.0)
    rows = pl.concat(
        [private, searches(MARKUP, "rival tent", Conversions=2), searches("tent", Campaign=MARKUP, Conversions=1)]
    )
    page = cobid.build(rows).report(title=MARKUP, competitor=["rival"])
    assert not tags(page) & {"img", "script", "link", "a", "src", "href", "onerror"}
    assert words(page).count(MARKUP) >= 3
    assert "rival tent" in words(page)
    assert "Only the names that we are surest of" in words(page)
    assert not re.search("jane|example|0134|•", page)


def test_without_conversions_or_dates_the_page_says_so():
    text = words(cobid.build(searches("tent", "family tent")).report())
    assert "has no dates" in text
    assert "Count sales or enquiries as conversions" in text
    assert not re.search(r"\b(None|nan|null|inf)\b|Cost per conversion", text)


def test_each_currency_has_its_own_part():
    rows = pl.concat([searches("tent", Currency="USD"), searches("zelt", Currency="EUR", Campaign="Zelte")])
    text = words(cobid.build(rows).report())
    assert "50.00 USD spent" in text
    assert "50.00 EUR spent" in text


def test_mistakes_write_nothing(tmp_path):
    (tmp_path / "keywords.csv").write_text("ad,keyword\na,tent\n")
    with pytest.raises(cobid.CobidError, match=r"must end in \.html"):
        command("report", tmp_path / "keywords.csv", "-o", tmp_path / "keywords.csv")
    with pytest.raises(cobid.CobidError, match="no paid search terms"):
        command("report", tmp_path / "keywords.csv", "-o", tmp_path / "page.html")
    assert [path.name for path in tmp_path.iterdir()] == ["keywords.csv"]


@pytest.mark.parametrize(("blocked", "asked"), [("zorvex", True), ("rivals", False)])
def test_a_guessed_rival_is_not_said_to_be_the_clients_wish(tmp_path, blocked, asked):
    pl.concat([searches("tent", Conversions=9), searches("zorvex tent", Conversions=0)]).write_csv(tmp_path / "a.csv")
    (tmp_path / "cobid.toml").write_text(f'block = ["{blocked}"]')
    text = words(cobid.build(tmp_path).report())
    assert "Stop showing ads" in text
    assert ("You asked" in text) == asked
