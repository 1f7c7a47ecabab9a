"""Writing a result's tables, figures and report."""

from evogauge.core.output import tsv_bytes
from evogauge.core.result_folder import ResultFolder
from evogauge.report.content import Content


def save(content: Content, folder: ResultFolder, with_report: bool) -> None:
    tables = {name: table.rows() for name, table in content.tables.items()}
    for name, rows in tables.items():
        folder.write(f"{name}.tsv", tsv_bytes(rows, content.tables[name].columns))
    if with_report:
        from evogauge.report.figures import svg
        from evogauge.report.page import report_html

        figures = {name: svg(chart) for name, chart in content.charts.items()}
        for name, image in figures.items():
            folder.write(f"{name}.svg", image)
        page = report_html(content, figures, tables, folder.provenance)
        folder.write("report.html", page.encode(errors="replace"))
