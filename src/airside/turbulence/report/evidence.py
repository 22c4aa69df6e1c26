"""The sections about how well the methods do on simulated fields."""

from typing import Any

from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import number
from airside.turbulence.classes import CLASSES
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.paper.comparison import NO_AUGMENTATION
from airside.turbulence.report.charts import METHOD_NAMES, against_truth, gan_training, shap_by_lag

_LEAST_COVERAGE = 0.82
_PAPERS_SETTINGS = "XGBoost, paper's settings"


def accuracy_sentence(evaluation: dict[str, Any], method: str, pulse: str) -> str:
    """How the method did on the test fields whose pulse was known, or withheld."""
    rows = {(row["method"], row["kind"]): row for row in evaluation["scores"] if row["pulse"] == pulse}
    clauses = [
        f"{rows[method, kind]['median_error']:.1%} in {kind} turbulence (the paper's fit: "
        f"{rows['paper', kind]['median_error']:.0%})"
        for kind in ("uniform", "patchy")
        if (method, kind) in rows
    ]
    return (
        f"On simulated fields that training never saw, with the pulse {pulse}, "
        f"the median error of EDR is {' and '.join(clauses)}."
    )


def caveat(evaluation: dict[str, Any], method: str, pulse: str) -> str:
    """A sentence for the headline, if the intervals fell well short on the test fields."""
    covered = [row["coverage"] for row in evaluation["scores"] if (row["method"], row["pulse"]) == (method, pulse)]
    if not covered or max(covered) >= _LEAST_COVERAGE:
        return ""
    return (
        f" Treat the intervals as too narrow: on simulated fields they held at most {max(covered):.0%} of true values."
    )


def accuracy_section(model: TurbulenceModel, method: str, pulse: str) -> Section:
    evaluation = model.evaluation
    rows = [
        {"Fields": f"{row['kind']}, pulse {row['pulse']}", "Method": METHOD_NAMES[row["method"]]} | _score_cells(row)
        for row in evaluation["scores"]
    ]
    parts: list[Any] = [
        "Real scans come with no true EDR, so the methods are scored on a simulator set to the same instruments. "
        + accuracy_sentence(evaluation, method, pulse),
        Picture("against_truth", "Test sectors with the pulse known.", against_truth(evaluation["examples"])),
        Grid(
            "Against true EDR, where the signal is good; no_data there counts as a miss. Brackets hold 80% of the "
            "fields, and ± is a standard error over fields.",
            rows,
            text_columns=2,
        ),
    ]
    if len(model.instruments) > 1:
        by_instrument = [
            {"Instrument": str(instrument)} | _score_cells(row)
            for instrument, row in zip(model.instruments, evaluation["by_instrument"], strict=True)
            if row
        ]
        parts.append(Grid("The pooled method on each instrument, over all kinds of field.", by_instrument))
    return Section("Accuracy", parts, simulated=True)


def _score_cells(row: dict[str, Any]) -> dict[str, str]:
    return {
        "Median error": f"{number(row['median_error'], '.1%')} "
        f"({number(row['median_error_field_p10'], '.0%')} to {number(row['median_error_field_p90'], '.0%')})",
        "Bias": number(row["bias"], "+.1%"),
        "Accuracy": _accuracy(row),
        "Severe recall": number(row["severe_recall"]),
        "Interval covers": number(row["coverage"]),
        "Interval width": number(row["relative_width"], ".0%"),
    }


def _accuracy(scores: dict[str, float]) -> str:
    return f"{scores['accuracy']:.3f} ± {scores['accuracy_se']:.3f}"


def paper_section(evaluation: dict[str, Any]) -> Section:
    paper = evaluation["paper"]
    made, classifiers = paper["augmentation"], paper["classifiers"]
    sampler = made["method"].upper()
    plain, augmented = [row["against_truth"] for row in classifiers if row["classifier"] == _PAPERS_SETTINGS][:2]
    gain = augmented["accuracy"] - plain["accuracy"]
    verdict = "helps" if gain > augmented["accuracy_se"] else "does not help by more than chance"
    counts = ", ".join(
        f"{name} {made['rows_after'].get(name, 0):,} (from {made['rows_before'].get(name, 0):,})" for name in CLASSES
    )
    parts: list[Any] = [
        "The paper labels each sector by a Kolmogorov fit to its ten lags, and teaches a classifier that label from "
        "those lags. Agreement with the label is therefore high, and says little. Against the true class, its "
        f"XGBoost scores {plain['accuracy']:.3f} without augmentation and {augmented['accuracy']:.3f} with the "
        f"{sampler}, which {verdict}. The paper reports 0.74 and 0.89 against its label.",
        Grid(
            f"Accuracy on {paper['test_sectors']:,} test sectors. The last column is agreement with the plain fit on "
            f"{paper['measured_sectors']:,} sectors of the scans given at training ({paper['measured_input']}).",
            [
                _names(row)
                | {
                    "Training rows": f"{row['training_rows']:,}" if row["training_rows"] else "–",
                    "Against the label": _accuracy(row["against_label"]),
                    "Against true EDR": _accuracy(row["against_truth"]),
                    "On the scans": number(row["agreement_on_scans"], ".3f"),
                }
                for row in classifiers
            ],
            text_columns=2,
        ),
        _per_class(classifiers, "against_label", "the paper's label"),
        _per_class(classifiers, "against_truth", "true EDR"),
        f"After the {sampler}, the training rows are {counts}. "
        + f"{number(made['refit_share'], '.1%')} of its rows refit to the class that was asked for."
        + _moments_sentence(made["moment_errors"])
        + "".join(
            f" Class {name} had too few rows to learn from, and was kept as it was." for name in made["too_rare"]
        ),
        Picture(
            "augmentation",
            f"The {sampler}'s rows against the training rows of the same class.",
            gan_training(made["losses"], made["moment_errors"]),
        ),
        Picture("shap", "SHAP values of the paper's classifier on test sectors.", shap_by_lag(paper["shap"])),
    ]
    return Section("The paper's method", parts, simulated=True)


def _moments_sentence(errors: list[dict[str, Any]]) -> str:
    if not errors:
        return ""
    mean, deviation = (max(abs(row[name]) for row in errors) for name in ("mean_error", "deviation_error"))
    return f" Their means are off by up to {mean:.0%}, and their standard deviations by up to {deviation:.0%}."


def _names(row: dict[str, Any]) -> dict[str, str]:
    augmentation = row["augmentation"]
    return {
        "Classifier": row["classifier"],
        "Augmentation": augmentation if augmentation == NO_AUGMENTATION else augmentation.upper(),
    }


def _per_class(classifiers: list[dict[str, Any]], key: str, reference: str) -> Grid:
    rows = [
        _names(row)
        | {
            name.capitalize(): " / ".join(
                number(row[key][f"{name}_{score}"]) for score in ("precision", "recall", "f1")
            )
            for name in CLASSES
        }
        for row in classifiers
    ]
    return Grid(f"Precision / recall / F1 of each class, against {reference}.", rows, text_columns=2, is_folded=True)
