"""Made-up reports of different days, and the figures that they support together."""

import os
import random
import re
from datetime import date, timedelta

import pytest

import cobid

HEADER = "Search term,Match type,Added/Excluded,Campaign,Ad group,Keyword,Impr.,Clicks,Cost,Conversions"
START = date(2026, 1, 1)


def line(term, clicks, conversions):
    return f"{term},Broad match,None,Tents,Tents,tent,{clicks * 10},{clicks},{clicks}.00,{conversions}"


def totals_report(path, clicks, days=None):
    """`used tent` has these clicks, at a cost of 1 each. Only the title has dates, if anything does."""
    dates = " - ".join(f"{day:%B} {day.day}, {day.year}" for day in days or [])
    titles = ["Search terms report", f'"{dates}"'] if days else []
    path.write_text("\n".join([*titles, HEADER, line("tent", clicks * 5, clicks // 2), line("used tent", clicks, 0)]))
    return path


def daily_report(path, clicks_by_day):
    lines = [f"Day,{HEADER}"]
    for day, clicks in clicks_by_day.items():
        lines += [f"{day},{line('tent', 500, 50)}", f"{day},{line('used tent', clicks, 0)}"]
    path.write_text("\n".join(lines))
    return path


def wasted(files):
    """What `used tent` cost, as the list of negatives gives it."""
    negatives = cobid.build(files).negatives()
    assert negatives["negative"].to_list() == ["used tent"]
    assert negatives["clicks"].item() == pytest.approx(negatives["cost"].item(), abs=1)
    return negatives["cost"].item()


def weekly_downloads(seed):
    """The true clicks of each day, and thirteen weekly downloads of the last 90 days."""
    rng = random.Random(seed)
    truth = {START + timedelta(day): rng.choice([1, 2, 5, 40]) for day in range(12 * 7 + 90)}
    return truth, [dict(list(truth.items())[week * 7 : week * 7 + 90]) for week in range(13)]


def test_undated_months_keep_all_their_spend_with_a_note(tmp_path, caplog):
    files = [totals_report(tmp_path / f"{name}.csv", n) for name, n in {"jan": 200, "feb": 210, "mar": 190}.items()]
    assert wasted(files) == 600
    assert re.search(r"\b(un)?date[sd]?\b", caplog.text)


def test_a_second_copy_of_an_undated_report_counts_once(tmp_path):
    assert wasted([totals_report(tmp_path / name, 200) for name in ("terms.csv", "terms (1).csv")]) == 200


def test_months_that_do_not_overlap_add_up(tmp_path):
    months = [(date(2026, month, 1), date(2026, month + 1, 1) - timedelta(1)) for month in (1, 2, 3)]
    assert wasted([totals_report(tmp_path / f"{days[0]}.csv", 200, days) for days in months]) == 600


@pytest.mark.parametrize("seed", range(3))
def test_weekly_downloads_with_daily_rows_give_the_true_total(seed, tmp_path):
    truth, downloads = weekly_downloads(seed)
    files = [daily_report(tmp_path / f"week{week}.csv", days) for week, days in enumerate(downloads)]
    random.Random(seed).shuffle(files)
    assert wasted(files) == sum(truth.values())


@pytest.mark.parametrize("seed", range(3))
def test_weekly_downloads_with_title_dates_give_at_least_any_one_and_at_most_the_truth(seed, tmp_path):
    truth, downloads = weekly_downloads(seed)
    files = [
        totals_report(tmp_path / f"week{week}.csv", sum(days.values()), (min(days), max(days)))
        for week, days in enumerate(downloads)
    ]
    random.Random(seed).shuffle(files)
    assert max(sum(days.values()) for days in downloads) <= wasted(files) <= sum(truth.values())


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("revised", [90, 110])
def test_the_download_that_reaches_further_wins_on_the_days_that_both_have(revised, order, tmp_path):
    earlier = daily_report(tmp_path / "b.csv", {"2026-03-01": 200, "2026-03-02": 100})
    later = daily_report(tmp_path / "a.csv", {"2026-03-02": revised, "2026-03-03": 50})
    assert wasted([earlier, later][::order]) == 200 + revised + 50


@pytest.mark.parametrize("revised", [190, 210])
def test_the_later_download_of_the_same_period_wins(revised, tmp_path):
    march = date(2026, 3, 1), date(2026, 3, 31)
    files = [totals_report(tmp_path / "1.csv", 200, march), totals_report(tmp_path / "2.csv", revised, march)]
    os.utime(files[0], (1_775_000_000, 1_775_000_000))
    os.utime(files[1], (1_776_000_000, 1_776_000_000))
    assert wasted(files) == revised


@pytest.mark.parametrize(("last_day", "noted"), [("05/04/2026", True), ("25/04/2026", False)])
def test_dates_that_may_be_day_first_or_month_first_get_a_note_and_lose_no_spend(last_day, noted, tmp_path, caplog):
    march = daily_report(tmp_path / "1.csv", {"01/03/2026": 100, last_day.replace("/04/", "/03/"): 110})
    april = daily_report(tmp_path / "2.csv", {"01/04/2026": 120, last_day: 130})
    assert wasted([march, april]) == 460
    assert any(re.search(r"\bday\b", note) and re.search(r"\bmonth\b", note) for note in caplog.messages) == noted


def test_overlapping_daily_reports_give_the_gains_of_one_report_of_those_days(tmp_path):
    truth, downloads = weekly_downloads(0)
    files = [daily_report(tmp_path / f"{week}.csv", days) for week, days in enumerate(downloads)]
    expected = cobid.build(daily_report(tmp_path / "all.csv", truth)).advise()["text", "gain"]
    assert expected["gain"].sum() > 0
    assert cobid.build(files).advise()["text", "gain"].equals(expected)
