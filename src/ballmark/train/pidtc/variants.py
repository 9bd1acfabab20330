"""Each model of the paper by name: its network, and what it is told beside the track."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from torch import nn

from ballmark.predict.paper_window import label_context
from ballmark.train.pidtc.examples import Examples, Lesson
from ballmark.train.pidtc.fitting import Fitted, Inputs, answer, fit
from ballmark.train.pidtc.networks import CELLS, Classifier, PlainTransformer, Predictor, Recurrent


@dataclass(frozen=True)
class Variant:
    name: str
    build: Callable[[], nn.Module]
    told: str
    """`corners`, `label` or `nothing`."""

    @property
    def classifies(self) -> bool:
        return self.build is Classifier

    @property
    def epochs(self) -> int:
        """The paper's schedule."""
        return 500 if self.classifies else 1000

    def inputs(self, lesson: Lesson, examples: Examples, label: np.ndarray | None) -> Inputs:
        """`label` (n,) is needed only by the variant that is told it."""
        count, scaling = len(examples.windows), lesson.scaling
        if self.told == "label":
            assert label is not None
            context = label_context(label)
        elif self.told == "corners":
            context = np.tile(scaling.track(lesson.corners), (count, 1, 1))
        else:
            context = np.zeros((count, 2 if self.classifies else 1, 2), np.float32)
        target = examples.inside[:, None].astype(np.float32) if self.classifies else scaling.target(examples.pixel)
        return scaling.track(examples.windows), context, target

    def train(self, lesson: Lesson, epochs: int, seed: int, checkpoint: Path, label: np.ndarray | None) -> Fitted:
        """Learns from the true labels, as in the paper. `label` is the classifier's for the validation windows."""
        training = self.inputs(lesson, lesson.training, lesson.training.inside)
        validation = self.inputs(lesson, lesson.validation, label)
        return fit(
            self.build,
            training,
            lesson.training.flight,
            validation,
            epochs=epochs,
            seed=seed,
            checkpoint=checkpoint,
            name=f"Training {self.name.upper()}",
        )

    def answer(self, network: nn.Module, lesson: Lesson, examples: Examples, label: np.ndarray | None) -> np.ndarray:
        """A classifier's logits (n,), or a predictor's pixels (n, 2)."""
        output = answer(network, *self.inputs(lesson, examples, label)[:2])
        return output[:, 0] if self.classifies else lesson.scaling.pixel(output)


VARIANTS = {
    variant.name: variant
    for variant in (
        Variant("cmn", Classifier, "nothing"),
        Variant("cmp", Classifier, "corners"),
        Variant("pmn", Predictor, "nothing"),
        Variant("pmp", Predictor, "corners"),
        Variant("pmc", Predictor, "label"),
        Variant("transformer", PlainTransformer, "nothing"),
        *(Variant(cell, partial(Recurrent, cell), "nothing") for cell in CELLS),
    )
}
