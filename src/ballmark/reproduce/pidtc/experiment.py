"""All the paper's models trained under one protocol, and their answers on the test flights."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ballmark.reproduce.pidtc.data import Study
from ballmark.reproduce.pidtc.runs import Run, run_variant
from ballmark.train.pidtc.examples import Examples, Lesson, make_examples, prepare_lesson
from ballmark.train.pidtc.variants import VARIANTS

SIZES = (20, 40, 60, 80)
"""Training flights, in per cent of all flights; the last is all of them."""


@dataclass(frozen=True, eq=False)
class Experiment:
    study: Study
    paper_protocol: bool
    epochs: int
    seed: int
    lesson: Lesson
    test: Examples
    runs: dict[str, Run]
    """By variant; `pmc-20` for a smaller training set, `pmc-full` and `cmp-full` for the paper's schedule."""

    @property
    def flight_names(self) -> np.ndarray:
        return np.array([self.study.tests[index][0].name for index in self.test.flight])


def run_experiment(study: Study, paper_protocol: bool, epochs: int, full: bool, seed: int, folder: Path) -> Experiment:
    """Every model for `epochs`; if `full`, the cascade then goes on to the paper's schedule. Resumes from `folder`."""

    def lesson_of(share: float) -> Lesson:
        flights, landings = zip(*study.training, strict=True)
        return prepare_lesson(
            flights, landings, study.camera, study.sport, seed=seed, paper_protocol=paper_protocol, share=share
        )

    def cascade(lesson: Lesson, classifier_epochs: int, predictor_epochs: int) -> tuple[Run, Run]:
        classifier = run_variant("cmp", lesson, test, classifier_epochs, seed, folder)
        return classifier, run_variant("pmc", lesson, test, predictor_epochs, seed, folder, classifier)

    lesson = lesson_of(1.0)
    asked = [(index, *pair) for index, pair in enumerate(study.tests) if not (paper_protocol and study.leads[index])]
    test = make_examples(asked, study.camera, study.sport, lesson.interval)
    runs = dict(zip(("cmp", "pmc"), cascade(lesson, epochs, epochs), strict=True))
    runs |= {name: run_variant(name, lesson, test, epochs, seed, folder) for name in VARIANTS if name not in runs}
    for size in SIZES[:-1]:
        runs[f"pmc-{size}"] = cascade(lesson_of(size / SIZES[-1]), epochs, epochs)[1]
    if full:
        runs["cmp-full"], runs["pmc-full"] = cascade(lesson, VARIANTS["cmp"].epochs, VARIANTS["pmc"].epochs)
    return Experiment(study, paper_protocol, epochs, seed, lesson, test, runs)
