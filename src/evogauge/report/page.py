"""The self-contained HTML report."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from jinja2 import Environment, PackageLoader

from evogauge.report.content import Content, Rows
from evogauge.report.describing import describe
from evogauge.report.figures import svg

_MOST_ROWS = 200
_MOST_COLUMNS = 30


def _cell(value: Any) -> Any:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) and abs(value) < 1e4 else value


def _render(template: str, content: Content, figures: Mapping[str, bytes], **more: Any) -> str:
    environment = Environment(loader=PackageLoader("evogauge.report"), autoescape=True, trim_blocks=True)
    environment.filters["cell"] = _cell
    images = [(content.charts[name].caption, b64encode(image).decode()) for name, image in figures.items()]
    return environment.get_template(template).render(content=content, images=images, **more)


def report_html(
    content: Content, figures: Mapping[str, bytes], tables: Mapping[str, Rows], record: Mapping[str, Any]
) -> str:
    shown = [
        {
            "name": name,
            "caption": content.tables[name].caption,
            "columns": list(dict.fromkeys(key for row in rows[:_MOST_ROWS] for key in row))[:_MOST_COLUMNS],
            "rows": rows[:_MOST_ROWS],
            "total": len(rows),
        }
        for name, rows in tables.items()
        if rows
    ]
    return _render("report.html", content, figures, tables=shown, record=record)


def notebook_html(result: Any) -> str:
    content = describe(result)
    return _render("answer.html", content, {name: svg(chart) for name, chart in content.charts.items()})
