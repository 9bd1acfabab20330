"""Training one of the paper's models and keeping its answers, so that no finished run is made twice."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ballmark.formats.atomic import write_bytes
from ballmark.train.pidtc.examples import Examples, Lesson
from ballmark.train.pidtc.fitting import VERSION, digest
from ballmark.train.pidtc.variants import VARIANTS
from ballmark.weights import Weights, read_weights


@dataclass(frozen=True, eq=False)
class Run:
    validation: np.ndarray
    """Logits (n,) or pixels (n, 2); so is `test`."""
    test: np.ndarray
    curves: np.ndarray
    """(epochs, 3) as `fitting.CURVES`: BCE for a classifier, and in pixels for a predictor."""


def run_variant(
    name: str, lesson: Lesson, test: Examples, epochs: int, seed: int, folder: Path, classifier: Run | None = None
) -> Run:
    """The variant that is told a label gets `classifier`'s, on validation and test windows alike."""
    variant = VARIANTS[name]
    validation_label, test_label = (classifier.validation > 0, classifier.test > 0) if classifier else (None, None)
    taught = digest(lesson.training.windows, lesson.training.pixel, lesson.training.inside, np.array([VERSION, seed]))
    asked = digest(test.windows, np.array(epochs), *([classifier.test > 0] if classifier else []))
    kept = folder / f"{name}-{taught}-{asked}.npz"
    if kept.exists():
        return Run(**read_weights(kept).arrays)

    fitted = variant.train(lesson, epochs, seed, folder / f"{name}-{taught}.checkpoint.npz", validation_label)
    run = Run(
        variant.answer(fitted.network, lesson, lesson.validation, validation_label),
        variant.answer(fitted.network, lesson, test, test_label),
        fitted.curves * (1 if variant.classifies else lesson.scaling.landing_sd ** np.array([2, 1, 2])),
    )
    write_bytes(kept, Weights("pidtc-run", {"epochs": epochs}, vars(run)).to_bytes())
    return run
