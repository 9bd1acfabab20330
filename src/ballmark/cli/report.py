"""`ballmark report`."""

from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command()(report)


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Saved results, or a folder of several.")],
    zones: Annotated[
        Path | None, typer.Option("--zones", help="Targets to score: name,x_min,x_max,y_min,y_max,points.")
    ] = None,
) -> None:
    """Draw the report again from saved results, without reading the video."""
    from ballmark.formats.zones import read_zones
    from ballmark.report.redraw import redraw

    for page in redraw(folder, read_zones(zones) if zones else ()):
        typer.echo(typer.format_filename(page))
