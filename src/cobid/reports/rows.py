"""A recognised sheet to keyword, negative and search rows."""

import re
from collections.abc import Mapping

import polars as pl

from cobid.core.errors import CobidError
from cobid.core.progress import note
from cobid.reports import layouts
from cobid.reports.cells import check_length, drop, role_cells, set_apart, with_figures
from cobid.reports.events import count_searches, is_bare_url
from cobid.reports.layouts import AMOUNTS, Layout
from cobid.reports.periods import periods, spanning, title_period
from cobid.reports.report import FIGURES, PLACES, Report
from cobid.reports.sheet import Sheet, as_text
from cobid.reports.tables import MATCH_TYPE, PLATFORM, STATUS, VOLUME_KIND
from cobid.text.normalise import normalise_all

_STATES = ("status", "campaign_status", "ad_group_status", "action")
_SYNTAX = {"exact": r"^\[.*\]$", "phrase": r'^["“].*["”]$', "broad": r"^\+\w"}


def read_report(sheet: Sheet, layout: Layout, roles: Mapping[str, int]) -> Report:
    report = Report(sheet.file, sheet.name, layout, period=title_period(sheet.titles))
    if layout.holds == "events":
        _add_searches(report, _event_counts(sheet, roles, report))
        return report
    roles = _used(roles, layout)
    cells, totals = set_apart(role_cells(sheet, roles), sheet, roles, report)
    _check_row_count(sheet, cells)
    cells = _with_ids(cells, sheet)
    if layout.platform:
        cells = cells.with_columns(platform=pl.lit(layout.platform, PLATFORM))
    if layout.holds == "keywords":
        cells = _add_keywords(report, cells, sheet, roles)
    else:
        cells = _with_text(cells, report, "query")
        cells = _with_volume(with_figures(cells, sheet, roles))
        _add_searches(report, _with_dates(_with_trigger(cells, layout), report))
    _compare_totals(report, cells, _with_volume(with_figures(totals, sheet, roles, strict=False)), sheet)
    return report


def _used(roles: Mapping[str, int], layout: Layout) -> dict[str, int]:
    unused = {"user", "time"}
    if layout.holds == "keywords":
        unused |= {"clicks", "date", "end_date", "currency", "volume", *AMOUNTS}
    else:
        unused |= {"entity", "id", "parent_id", "list", "negative", *_STATES}
    if not layout.paid:
        unused |= {"clicks", "currency", *AMOUNTS}
    if "impressions" in roles and layout.holds != "keywords":
        unused.add("volume" if "impressions" in layout.volume_kind else "impressions")
    names = {"keyword": "query"} if layout.holds == "ideas" else {}
    return {names.get(role, role): position for role, position in roles.items() if role not in unused}


def _says(cells: pl.DataFrame, pattern: str, *roles: str) -> pl.Expr:
    """Whether any of those roles' cells, where the table has them, matches."""
    found = [pl.col(role).str.contains(f"(?i){pattern}").fill_null(False) for role in roles if role in cells]
    return pl.any_horizontal(found) if found else pl.lit(False)


def _match_type(cells: pl.DataFrame, text: str, *roles: str) -> pl.Expr:
    """From the roles' cells, or else from brackets and quotes around the text."""
    options = [(kind, _says(cells, pattern, *roles)) for kind, pattern in layouts.MATCH_TYPES.items()]
    if cells[text].str.contains(r'^["“\[+]').any():
        options += [(kind, _says(cells, pattern, text)) for kind, pattern in _SYNTAX.items()]
    return pl.coalesce(pl.when(found).then(pl.lit(kind, MATCH_TYPE)) for kind, found in options)


def _with_text(cells: pl.DataFrame, report: Report, role: str) -> pl.DataFrame:
    cells = cells.with_columns(normalise_all(cells[role]))
    return drop(cells, report, f"no {role}", pl.col(role).is_null() | pl.col(role).is_in(layouts.NO_TEXT))


def _with_volume(cells: pl.DataFrame) -> pl.DataFrame:
    return cells.rename({"impressions": "volume"}, strict=False)


def _with_ids(cells: pl.DataFrame, sheet: Sheet) -> pl.DataFrame:
    if "parent_id" in cells and "entity" in cells:
        cells = _with_parents(cells)
    if "advertiser_id" in cells:
        cells = cells.with_columns(pl.col("advertiser_id").str.replace(r"^(\d{3})-(\d{3})-(\d{4})$", "$1$2$3"))
    for name in ("campaign", "ad_group"):
        role = f"{name}_id"
        if role in cells and (rounded := cells[role].str.contains(r"^\d[.,]\d+[eE]\+\d+$")).any():
            problem = f"{sheet.label}: a spreadsheet has rounded its ids, as in {cells[role].filter(rounded)[0]}"
            if name not in cells:
                raise CobidError(f"{problem}, and it has no names to go by. Use the file as it was downloaded.")
            note(f"{problem}. Going by the names.")
            cells = cells.with_columns(cells[role].set(rounded, None))
    return cells


def _with_parents(cells: pl.DataFrame) -> pl.DataFrame:
    """Microsoft's `Id` and `Parent Id` are those of a campaign, an ad group or a list, depending on the row's type."""
    entity, parent = pl.col("entity").str.to_lowercase(), pl.col("parent_id")
    own = pl.col("id") if "id" in cells else pl.lit(None, pl.String)
    in_campaign = (entity == "ad group") | entity.str.starts_with("campaign negative keyword")
    in_ad_group = entity.is_in(["keyword", "ad group negative keyword"])
    return cells.with_columns(
        campaign_id=pl.when(entity == "campaign").then(own).when(in_campaign).then(parent),
        ad_group_id=pl.when(entity == "ad group").then(own).when(in_ad_group).then(parent),
        list=pl.when(entity == "shared negative keyword")
        .then(parent)
        .when(entity.str.contains("list assoc"))
        .then(own),
    )


def _add_keywords(report: Report, cells: pl.DataFrame, sheet: Sheet, roles: Mapping[str, int]) -> pl.DataFrame:
    """Fill the report's keywords and negatives, and return the cells of both."""
    places = [name for name in PLACES if name in cells]
    if "entity" in cells:
        report.tables["places"] = cells.select(places).unique()
    cells = _with_polarity(cells)
    if "list" in cells:
        linked = pl.col("keyword").is_null() & ~_says(cells, layouts.REMOVED, *_STATES)
        campaigns = [name for name in ("campaign", "campaign_id") if name in cells]
        lists = cells.filter(linked).select("list", *campaigns).drop_nulls("list").unique()
    if "entity" in cells and (report.layout.platform or cells.select(_says(cells, "keyword", "entity").any()).item()):
        # Under `Type`, Google's web upload and people's own tables have the match type.
        wanted = "|".join([layouts.KEYWORD_ENTITY, "^negative$", *(rf"^(?:neg\w+ )?{k}" for k in layouts.MATCH_TYPES)])
        other = pl.col("entity").is_not_null() & ~_says(cells, wanted, "entity")
        cells = drop(cells, report, "not a keyword", other)
    if report.layout.platform == "amazon":
        cells = drop(cells, report, "not a keyword", _says(cells, layouts.TARGETING, "keyword"))
    cells = cells.with_columns(
        match_type=_match_type(cells, "keyword", "keyword_match_type", "match_type", "entity"),
        paused=_says(cells, layouts.PAUSED, *_STATES),
        campaign_wide=_says(cells, layouts.CAMPAIGN_LEVEL, "match_type", "entity"),
    )
    cells = _with_text(cells, report, "keyword")
    cells = drop(cells, report, "removed", _says(cells, layouts.REMOVED, *_STATES))
    negative = pl.col("negative")
    cells = drop(cells, report, "paused negative", negative & _says(cells, layouts.PAUSED, "status"))
    if groups := [name for name in ("ad_group", "ad_group_id") if name in cells]:
        homeless = pl.all_horizontal(pl.col(name).is_null() for name in places if name != "platform")
        cells = drop(cells, report, "no ad group", ~negative & homeless)
    cells = _with_volume(with_figures(cells, sheet, roles))
    keywords = cells.filter(~negative) if cells["negative"].any() else cells
    negatives = cells.filter(negative).with_columns(
        *(pl.when(~pl.col("campaign_wide")).then(name).alias(name) for name in groups),
        negative="keyword",
        match_type=pl.col("match_type").fill_null("broad"),
    )
    report.counts = {"keywords": keywords.height, "negatives": negatives.height}
    if "list" in cells and campaigns:  # a list's negatives apply to its campaigns, or if none is known, to all
        negatives = negatives.join(lists, on="list", how="left", maintain_order="left").with_columns(
            pl.coalesce(name, f"{name}_right") for name in campaigns
        )
    report.tables["keywords"] = keywords.select(*places, "keyword", "match_type", "paused")
    report.tables["negatives"] = negatives.select(*places, "negative", "match_type")
    report.volume = float(keywords["volume"].sum()) if "volume" in cells and keywords.height else None
    return cells


def _with_polarity(cells: pl.DataFrame) -> pl.DataFrame:
    """`keyword` as the text of every row, and `negative` as a flag."""
    marked = _says(cells, layouts.NEGATIVE, "match_type", "keyword_match_type", "entity")
    if "keyword" not in cells:
        return cells.with_columns(keyword="negative", negative=pl.lit(True))
    if "negative" in cells:
        flag = pl.col("negative").str.to_lowercase()
        if cells.select(flag.is_in(layouts.YES + layouts.NO).all()).item():
            marked |= flag.is_in(layouts.YES).fill_null(False)
        else:  # two lists side by side
            listed = cells.filter(flag.is_not_null()).with_columns(keyword="negative", negative=pl.lit(True))
            rest = cells.filter(pl.col("keyword").is_not_null() | flag.is_null()).with_columns(negative=marked)
            return pl.concat([rest, listed])
    return cells.with_columns(negative=marked)


def _with_trigger(cells: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    """What a search terms report says of the keyword behind each search."""
    automatic = _says(cells, layouts.AUTOMATIC, "match_type", "campaign_type") | _says(cells, ".", "product_target")
    if "keyword" in cells:
        automatic |= _says(cells, layouts.TARGETING, "keyword")
        # Google's and Microsoft's `Match type` says how the query matched, not how the keyword is set.
        own = ["match_type"] if layout.platform not in ("google", "microsoft") else []
        match_type = _match_type(cells, "keyword", "keyword_match_type", *own)
        if layout.platform == "google" and cells.select(_says(cells, r'^["\[]', "keyword").any()).item():
            match_type = match_type.fill_null("broad")
        keyword = pl.lit(normalise_all(cells["keyword"]))
        real = ~keyword.is_in(layouts.NO_TEXT) & ~automatic
        trigger = {"keyword": pl.when(real).then(keyword), "match_type": pl.when(real).then(match_type)}
    else:
        trigger = {"match_type": pl.lit(None, MATCH_TYPE)}
    status = (
        pl.when(_says(cells, layouts.EXCLUDED, "added")).then(pl.lit("excluded", STATUS))
        .when(_says(cells, layouts.ADDED, "added")).then(pl.lit("added", STATUS))
    )  # fmt: skip
    return cells.with_columns(**trigger, automatic=automatic, status=status)


def _with_dates(cells: pl.DataFrame, report: Report) -> pl.DataFrame:
    if "date" not in cells:
        return cells
    last = "end_date" if "end_date" in cells else "date"
    spans = periods(pl.concat([cells["date"], cells[last]]).drop_nulls().unique().head(100_000))
    report.period = report.period or spanning(spans.values())
    return cells.with_columns(
        pl.col(role)
        .replace_strict({text: span[side] for text, span in spans.items()}, default=None, return_dtype=pl.Date)
        .alias(name)
        for side, (name, role) in enumerate([("start", "date"), ("end", last)])
    )


def _event_counts(sheet: Sheet, roles: Mapping[str, int], report: Report) -> pl.DataFrame:
    def plan(rows: pl.LazyFrame) -> pl.LazyFrame:
        events = rows.select(pl.col(str(roles[role])).alias(role) for role in ("user", "query", "time"))
        return count_searches(events.with_columns(as_text("query", events.collect_schema()["query"])))

    counts = sheet.stream(plan)
    check_length(sheet, counts["query"])
    query = pl.col("query")
    again = query.eq_missing(sheet.header[roles["query"]]) & (pl.col("volume") == 1) & query.str.contains("[A-Z]")
    counts = counts.with_columns(normalise_all(counts["query"]), again=again)
    for reason, where in {"repeated header": pl.col("again"), "no query": query.is_in(layouts.NO_TEXT)}.items():
        unwanted = counts.select(where.fill_null(True)).to_series()
        report.skip(reason, int(counts["rows"].filter(unwanted).sum()))
        counts = counts.filter(~unwanted) if unwanted.any() else counts
    return counts.with_columns(pl.col("volume").cast(pl.Float64))


def _add_searches(report: Report, cells: pl.DataFrame) -> None:
    def rows(part: pl.DataFrame) -> int:
        return int(part["rows"].sum()) if "rows" in part else part.height

    layout = report.layout
    report.counts["searches"] = rows(cells)
    report.volume = float(cells["volume"].sum()) if "volume" in cells and cells.height else None
    if layout.holds == "lines":
        cells = cells.with_columns(volume=pl.lit(1.0))
    if "volume" in cells:
        cells = cells.with_columns(volume_kind=pl.lit(layout.volume_kind, VOLUME_KIND))
    if not layout.paid and (urls := cells.select(is_bare_url(pl.col("query"))).to_series()).any():
        report.urls, cells = rows(cells.filter(urls)), cells.filter(~urls)
    wanted = (*PLACES, "query", "keyword", "match_type", "status", "automatic", *FIGURES, "volume_kind", "currency")
    report.tables["searches"] = cells.select(name for name in (*wanted, "start", "end") if name in cells)


def _check_row_count(sheet: Sheet, cells: pl.DataFrame) -> None:
    stated = next((found[1] for title in sheet.titles if (found := re.fullmatch(r"Rows: (\d{1,12})", title))), None)
    if stated and cells.height < int(stated):
        note(f"{sheet.label} says it has {int(stated):,} rows, but has fewer. Unless you deleted some, it is cut off.")


def _compare_totals(report: Report, cells: pl.DataFrame, totals: pl.DataFrame, sheet: Sheet) -> None:
    if totals.is_empty():
        if (
            report.layout.kind == "Google search terms"
            and cells.height
            and re.match(layouts.TITLES, "".join(sheet.titles))
        ):
            note(f"{sheet.label} has no totals rows. Unless you deleted them, the download is cut off.")
        return
    hidden = totals["label"].str.contains(f"(?i){layouts.HIDDEN_TERMS}")
    figure = next((name for name in FIGURES if name in totals and totals[name].count()), None)
    if figure and not hidden.all():
        ours, stated = float(cells[figure].sum()), totals.filter(~hidden)
        # A report split by device or day may have its totals split too.
        scopes = stated.group_by("label").agg(pl.col(figure).sum())[figure]
        report.total_agrees = bool(((pl.concat([stated[figure], scopes]) - ours).abs() < 0.5).any())
        if not report.total_agrees and "removed" not in report.skipped:
            note(f"{sheet.label}: its rows add up to {ours:,.0f}, which is none of its totals. Were rows deleted?")
    if "cost" in cells and hidden.any() and cells["currency"].drop_nulls().n_unique() <= 1:
        # Split by a segment, the hidden terms have a row for the whole and rows for the parts.
        other = totals.filter(hidden)["cost"]
        largest, together = float(other.fill_null(0).sort()[-1]), float(other.sum())
        spend = largest if abs(together - 2 * largest) < 0.05 else together
        if spend + (shown := float(cells["cost"].sum())) > 0:
            report.hidden_spend_share = round(spend / (spend + shown), 4)
