"""`ballmark reproduce pidtc`."""

from pathlib import Path
from typing import Annotated

import typer

from ballmark.cli.options import OutputFolder, Seed, SportName
from ballmark.errors import InputError


def register(app: typer.Typer) -> None:
    app.command()(pidtc)


def pidtc(
    output: OutputFolder,
    quick: Annotated[bool, typer.Option("--quick", help="A few epochs of each model: under five minutes.")] = False,
    data: Annotated[Path | None, typer.Option(help="A folder from `ballmark dataset`; else a simulated rig.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="The schedule at which all models are compared.")] = None,
    full: Annotated[bool, typer.Option(help="Train the cascade on to the paper's schedule, unless --quick.")] = True,
    sport: SportName = "tennis",
    seed: Seed = 0,
) -> None:
    """The tables and loss curves of the PIDTC paper, beside the default predictor and trivial baselines."""
    from ballmark.train.toolchain import require

    require("torch")
    from ballmark.reproduce.pidtc.data import read_study, simulate_study
    from ballmark.reproduce.pidtc.document import EQUAL_EPOCHS, QUICK_EPOCHS, reproduce, thinned
    from ballmark.sports import get_sport

    if data is None and sport != "tennis":
        raise InputError(f"The simulated rig is for tennis. Give --data with flights of {sport}.")
    study = read_study(data, get_sport(sport), seed) if data else simulate_study(seed)
    if quick:
        print(reproduce(thinned(study), output, epochs or QUICK_EPOCHS, full=False, seed=seed))
    else:
        print(reproduce(study, output, epochs or EQUAL_EPOCHS, full, seed))
