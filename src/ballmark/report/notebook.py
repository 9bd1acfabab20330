"""The report inside a notebook cell."""

from html import escape

from ballmark.records import Analysis
from ballmark.report.page import render_report


def notebook_html(analysis: Analysis) -> str:
    """In a frame of its own, so that its styles and the notebook's stay apart."""
    page = escape(render_report(analysis, None))
    style = "width:100%;height:760px;border:0"
    return f'<iframe title="ballmark report" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
