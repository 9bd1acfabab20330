"""Training the compression paper's MLP."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from ballmark.aim.network import Network
from ballmark.errors import InputError
from ballmark.formats.atomic import write_bytes
from ballmark.weights import LARGEST_MODEL, Weights, read_weights

try:
    import torch
    from torch import nn
except ImportError as error:
    raise InputError('Training the MLP needs PyTorch. In a checkout, run: pip install ".[train]"') from error

REPEATS = 6
Draw = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]
"""Gives that many random training inputs (n, features) and outputs (n,)."""


@dataclass(frozen=True)
class Schedule:
    widths: tuple[int, ...] = (32, 32)
    """The first layer's, then one for each group of six blocks."""
    batch: int = 1024
    steps: int = 250
    """Batches to an epoch: a whole pass over 20 million points would leave the schedule nothing to act on."""
    epochs: int = 100
    """At most; early stopping may end it sooner."""
    rate: float = 0.05
    momentum: float = 0.9
    patience: int = 3
    """Epochs without gain before the rate is cut. Three times as many end the training."""
    seed: int = 0


@dataclass(frozen=True)
class Trained:
    network: Network
    epochs: int
    seconds: float
    """Of CPU, over all the runs that it took."""


def full_widths(density: int) -> tuple[int, ...]:
    """The paper's end at 4096, or 8192 for a denser grid. Our copy lacks the rest, so we assume that they double."""
    return (128, 256, 512, 1024, 2048, 4096) + ((8192,) if density > 4096 else ())


def build(inputs: int, widths: tuple[int, ...]) -> nn.Sequential:
    sizes = [inputs, widths[0], *(width for width in widths[1:] for _ in range(REPEATS))]
    blocks = [(nn.BatchNorm1d(a), nn.Linear(a, b), nn.SiLU()) for a, b in pairwise(sizes)]
    return nn.Sequential(*(layer for block in blocks for layer in block), nn.Linear(sizes[-1], 1))


def fold(model: nn.Sequential, scale: float = 1.0, offset: float = 0.0) -> Network:
    """The network that gives `scale * model + offset`, as the model is in evaluation mode."""
    layers = []
    with torch.no_grad():
        for norm, dense in zip(model[:-1:3], model[1::3], strict=True):
            gain = norm.weight / (norm.running_var + norm.eps).sqrt()
            shift = norm.bias - gain * norm.running_mean
            layers.append(torch.vstack([(dense.weight * gain).T, dense(shift)]))
        layers.append(torch.vstack([model[-1].weight.T * scale, model[-1].bias * scale + offset]))
    return Network(tuple(layer.numpy() for layer in layers))


def train(
    draw: Draw,
    schedule: Schedule,
    checkpoint: Path | None = None,
    progress: Callable[[int, float], None] = lambda epoch, error: None,
) -> Trained:
    """Mean squared error by SGD with momentum, a plateau schedule and early stopping.

    Each epoch is saved to `checkpoint`, if it is within the limit on a model's size, and a later call with the same
    data and schedule goes on from there.
    `progress` gets the epoch and the root mean square error on held-out draws.
    """
    torch.manual_seed(schedule.seed)
    held_inputs, held_outputs = draw(np.random.default_rng([schedule.seed, 0]), 16_384)
    offset, scale = float(held_outputs.mean()), float(held_outputs.std())
    model = build(held_inputs.shape[1], schedule.widths)
    optimiser = torch.optim.SGD(model.parameters(), schedule.rate, schedule.momentum, fused=True)
    best = fold(model, scale, offset)
    recipe = json.dumps({**asdict(schedule), "data": f"{offset:.6g} {scale:.6g}"})
    run = {"epoch": 0, "stale": 0, "error": 1e30, "rate": schedule.rate, "seconds": 0.0}
    if checkpoint and checkpoint.exists() and (saved := read_weights(checkpoint)).settings.get("recipe") == recipe:
        run, best = saved.settings["run"], Network.from_arrays(saved.arrays)
        model.load_state_dict({name: torch.from_numpy(saved.arrays[name]) for name in model.state_dict()})

    while run["epoch"] < schedule.epochs and run["stale"] < 3 * schedule.patience:
        started = time.process_time()
        run["epoch"] += 1
        rng = np.random.default_rng([schedule.seed, int(run["epoch"])])
        optimiser.param_groups[0]["lr"] = run["rate"]
        optimiser.state.clear()  # so that a resumed run is the same as an unbroken one
        # Batch statistics are noisier than the precision sought, so they are frozen once the rate has been cut twice.
        model.train(run["rate"] > schedule.rate / 5)
        for _ in range(schedule.steps):
            inputs, outputs = draw(rng, schedule.batch)
            optimiser.zero_grad()
            answers = model(torch.from_numpy(inputs).float())[:, 0]
            nn.functional.mse_loss(answers, torch.from_numpy((outputs - offset) / scale).float()).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
            optimiser.step()
        network = fold(model, scale, offset)
        error = float(np.sqrt(np.mean((network(held_inputs) - held_outputs) ** 2)))
        if error < 0.99 * run["error"]:
            best, run["error"], run["stale"] = network, error, 0
        else:
            run["stale"] += 1
            if run["stale"] % schedule.patience == 0:
                run["rate"] /= 3
        run["seconds"] += time.process_time() - started
        arrays = best.arrays | {name: value.numpy() for name, value in model.state_dict().items()}
        if checkpoint and sum(array.nbytes for array in arrays.values()) < LARGEST_MODEL:
            write_bytes(checkpoint, Weights("inverse-mlp", {"recipe": recipe, "run": run}, arrays).to_bytes())
        progress(int(run["epoch"]), error)
    return Trained(best, int(run["epoch"]), run["seconds"])


def learn(inputs: np.ndarray, outputs: np.ndarray, epochs: int = 100) -> Network:
    """A network for `aim.compress`, from samples that fit in memory."""

    def draw(rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        rows = rng.integers(len(inputs), size=count)
        return inputs[rows], outputs[rows]

    return train(draw, Schedule(epochs=epochs)).network
