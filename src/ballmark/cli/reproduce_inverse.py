"""`ballmark reproduce inverse`."""

from typing import Annotated

import typer

from ballmark.cli.options import OutputFolder


def inverse(
    output: OutputFolder,
    quick: Annotated[bool, typer.Option("--quick", help="Train briefly, and leave out mlp-plain.")] = False,
    density: Annotated[
        list[int] | None, typer.Option(help="Elevations in the grid; repeat it. [default: 2000 4000 6000 8000]")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="For mlp; mlp-plain gets three times as many. [default: 60; quick 25]")
    ] = None,
    full_widths: Annotated[
        bool, typer.Option("--full-widths", help="The paper's widths and batch, which take weeks on a CPU.")
    ] = False,
) -> None:
    """The trajectory compression paper: a stored grid, its MLP and a compact series. Run it again to resume."""
    from ballmark.reproduce.inverse import PAPER, reproduce

    epochs = epochs or (25 if quick else 60)
    typer.echo(
        reproduce(output, density or list(PAPER), epochs, full_widths, not quick, lambda s: typer.echo(s, err=True))
    )


def register(app: typer.Typer) -> None:
    app.command()(inverse)
