"""An evaluation as one HTML page, with its charts as inline SVG."""

from html import escape
from typing import Any

import pygal  # type: ignore[import-untyped]

from cobid.evaluation.result import Bars, Curves, Evaluation

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#666666")
_FONT = "system-ui, sans-serif"
_TITLES = {"ndcg": "nDCG", "f1": "F1", "ms_per_seed": "ms per seed"}
_STYLE = f"""
body {{ font: 16px/1.5 {_FONT}; color: #1c2430; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }}
h2 {{ font-size: 1.1rem; margin: 2rem 0 0 }}
li {{ overflow-wrap: anywhere }}
.scroll {{ overflow-x: auto }}
table {{ border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }}
th, td {{ text-align: left; padding: .35rem .6rem; border-bottom: 1px solid #d8dde4 }}
td {{ white-space: nowrap }}
svg {{ width: 100%; min-width: 34rem; break-inside: avoid }}
svg .guide.line {{ stroke: #d8dde4 !important; stroke-dasharray: none !important }}
svg .series path.line {{ stroke-width: 2.5 !important }}
"""


def render(evaluation: Evaluation) -> str:
    table = evaluation.readable()
    header = "".join(f'<th scope="col">{escape(_title(name))}</th>' for name in table.columns)
    rows = ("".join(f"<td>{_cell(cell)}</td>" for cell in row) for row in table.rows())
    findings = "".join(f"<li>{escape(finding)}</li>" for finding in evaluation.findings)
    charts = "\n".join(
        f'<h2>{escape(chart.title)}</h2><div class="scroll">{_svg(chart)}</div>' for chart in evaluation.charts
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>cobid: {escape(evaluation.title)}</title>
<style>{_STYLE}</style>
<h1>{escape(evaluation.title)}</h1>
<p>{escape(evaluation.about)} ± marks a 95% confidence interval.</p>
<ul>{findings}</ul>
<div class="scroll"><table><tr>{header}</tr>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>
{charts}
</html>
"""


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if value <= 1 else f"{value:,}"
    return "–" if value is None else escape(str(value))


def _title(column: str) -> str:
    return _TITLES.get(column, column.replace("_", " ").capitalize())


def _svg(chart: Bars | Curves) -> str:
    sizes = {f"{part}_font_size": 14 for part in ("label", "major_label", "legend", "title", "no_data")}
    style = pygal.style.Style(
        background="#fff", plot_background="#fff", colors=_COLOURS, font_family=_FONT, opacity=0.9, **sizes
    )
    # Without `js=[]` pygal links to a script on the web.
    config = pygal.Config(style=style, js=[], width=860, height=340, disable_xml_declaration=True, truncate_legend=-1)
    drawing = _bars(chart, config) if isinstance(chart, Bars) else _curves(chart, config)
    tree = drawing.render_tree()
    for parent in tree.iter():
        for child in [child for child in parent if child.tag == "script"]:
            parent.remove(child)
    return str(pygal.etree.etree.tostring(tree, encoding="unicode"))


def _bars(chart: Bars, config: Any) -> Any:
    drawing = pygal.Bar(config, x_labels=[_title(name) for name in chart.measures], formatter="{:.3f}".format)
    highest = 0.001  # pygal's own range would cut off the intervals
    for row in chart.rows.iter_rows(named=True):
        bars = [{"value": row[name]} for name in chart.measures]
        for bar, name in zip(bars, chart.measures, strict=True):
            if margin := row.get(f"{name}_ci"):
                bar["ci"] = {"low": max(row[name] - margin, 0), "high": min(row[name] + margin, 1)}
            highest = max(highest, bar["ci"]["high"] if margin else row[name] or 0)
        drawing.add(row["method"], bars)
    drawing.range = 0, highest
    return drawing


def _curves(chart: Curves, config: Any) -> Any:
    widest = max((points[-1][0] for points in chart.points.values() if points), default=1)
    drawing = pygal.XY(config, x_title=chart.across, y_title="Precision", range=(0, 1), xrange=(0, widest))
    for method, points in chart.points.items():
        # A staircase: each precision holds for all the coverage since the point before.
        starts = [0, *(coverage for coverage, _ in points)]
        steps = [(x, y) for start, (end, y) in zip(starts, points, strict=False) for x in (start, end)]
        drawing.add(method, steps, show_dots=False)
    return drawing
