"""The paper's tables, with our figures beside its own."""

from dataclasses import dataclass

import numpy as np

from ballmark.reproduce.pidtc.experiment import SIZES, Experiment
from ballmark.reproduce.pidtc.metrics import (
    Estimate,
    classification_metrics,
    ground_errors,
    mean_of,
    prediction_metrics,
    ten_point_homography,
)

PREDICTION = ("MSE", "RMSE", "Bias", "PhyBias")
CLASSIFICATION = ("Accuracy", "Precision", "Recall")
GAP = "PhyBias less PIDTC's"

# Tables III to VI of Huang et al., "A prior information informed learning architecture for flying trajectory
# prediction", in the order of the metrics above.
PUBLISHED = {
    "cmn": (52.86, 52.85, 100.0),
    "cmp": (85.71, 81.40, 94.59),
    "pmn": (1183.39, 34.40, 23.06, 29.58),
    "pmp": (690.16, 26.27, 18.02, 23.16),
    "pmc": (372.39, 19.30, 13.35, 17.07),
    "rnn": (1064.99, 32.63, 26.71, 34.16),
    "gru": (3417.77, 58.46, 49.24, 63.98),
    "lstm": (866.72, 29.44, 23.96, 30.55),
    "transformer": (1170.42, 34.21, 22.48, 27.74),
    "pmc-20": (499.41, 22.35, 15.65, 19.98),
    "pmc-40": (547.52, 23.40, 17.10, 21.57),
    "pmc-60": (542.15, 23.28, 16.22, 20.65),
}
REFERENCES = {
    "mean": "Mean training landing",
    "last-pixel": "Last pixel on the ground",
    "ridge": "Ridge regression",
    "default-untrained": "Default, untrained",
    "default-window": "Default, trained, given 25 frames",
    "default": "Default, trained",
}
MODELS = {"rnn": "RNN", "gru": "GRU", "lstm": "LSTM", "transformer": "Transformer", "pmc": "PIDTC"}
MODELS_AND_MORE = MODELS | {"pmc-full": "PIDTC, full schedule"} | REFERENCES
CLASSIFIERS = {"cmn": "CMN", "cmp": "CMP"}
ABLATIONS = {"pmn": "PMN", "pmp": "PMP", "pmc": "PMC"}
TABLES = {
    "Classifiers (Table III)": CLASSIFIERS | {"cmp-full": "CMP, full schedule"},
    "Ablations (Table IV)": ABLATIONS,
    "Models (Table V)": MODELS_AND_MORE,
    "Training sizes (Table VI)": {f"pmc-{size}": f"{size}%" for size in SIZES[:-1]} | {"pmc": f"{SIZES[-1]}%"},
}


@dataclass(frozen=True)
class Row:
    table: str
    model: str
    metrics: dict[str, Estimate]
    published: dict[str, float]


def measure(experiment: Experiment, references: dict[str, np.ndarray]) -> list[Row]:
    """`references` holds pixels (n, 2) for the test windows, by the names in `REFERENCES`; NaN is no answer."""
    test, flight, study = experiment.test, experiment.flight_names, experiment.study
    homography = ten_point_homography(study.camera, study.sport.court, experiment.lesson.training.xy)
    answers = {name: run.test for name, run in experiment.runs.items()}
    answers |= {name: np.where(np.isnan(uv), references["mean"], uv) for name, uv in references.items()}
    errors = {name: ground_errors(uv, test.pixel, homography) for name, uv in answers.items() if uv.ndim == 2}

    def row(table: str, name: str, label: str) -> Row:
        if name in errors:
            metrics = prediction_metrics(answers[name], test.pixel, homography, flight)
            metrics[GAP] = mean_of(errors[name] - errors["pmc"], flight)
        else:
            metrics = classification_metrics(answers[name], test.inside, flight)
        published = PUBLISHED.get(name.removesuffix("-full"), ()) if experiment.paper_protocol else ()
        columns = PREDICTION if name in errors else CLASSIFICATION
        return Row(table, label, metrics, dict(zip(columns, published, strict=False)))

    rows = [row(table, *model) for table, models in TABLES.items() for model in models.items() if model[0] in answers]
    if not experiment.paper_protocol:
        lead, answered = study.leads[test.flight], np.isfinite(references["default"][:, 0])
        for name, label in MODELS_AND_MORE.items():
            if name in errors:
                by_lead = {f"{one:g} s": mean_of(errors[name], flight, lead == one) for one in np.unique(lead)[:8]}
                by_lead["Where the default answers"] = mean_of(errors[name], flight, answered)
                rows.append(Row("PhyBias by lead", label, by_lead, {}))
    return rows


def to_markdown(rows: list[Row]) -> str:
    lines = []
    for table in dict.fromkeys(row.table for row in rows):
        members = [row for row in rows if row.table == table]
        ours, theirs = list(members[0].metrics), list(members[0].published)
        header = ["Model", *ours, *(f"Paper's {name}" for name in theirs)]
        lines += [f"### {table}", "", _line(header), _line(["---"] * len(header))]
        for row in members:
            published = [f"{row.published[name]:g}" if row.published else "" for name in theirs]
            lines.append(_line([row.model, *(_cell(row.metrics[name]) for name in ours), *published]))
        lines.append("")
    return "\n".join(lines)


def to_columns(rows: dict[str, list[Row]]) -> dict[str, list]:
    """A line for each figure. `rows` is by protocol."""
    lines = [
        (protocol, row.table, row.model, metric, *vars(estimate).values(), row.published.get(metric))
        for protocol, members in rows.items()
        for row in members
        for metric, estimate in row.metrics.items()
    ]
    header = ("protocol", "table", "model", "metric", "value", "low", "high", "paper")
    return dict(zip(header, map(list, zip(*lines, strict=True)), strict=True))


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(estimate: Estimate) -> str:
    if np.isnan(estimate.value):
        return ""
    size = max(abs(estimate.low), abs(estimate.high))
    digits = 0 if size > 100 else 1 if size > 2 else 2
    return f"{estimate.value:.{digits}f} ({estimate.low:.{digits}f} to {estimate.high:.{digits}f})"
