"""The public functions: they accept paths and other sources, fill in defaults, and call an analysis."""

from typing import Any

from evogauge.core.display import Displayable


def _draw(result: Any) -> str:
    from evogauge.report.page import notebook_html

    return notebook_html(result)


Displayable.renderer = _draw
