"""The sections on shifted flights: the detector beside geometry, and the paper's experiment."""

from typing import Any

from airside.conflict.report import charts
from airside.conflict.report.charts import METHODS, PAPER_METHODS
from airside.conflict.samples import TRAIN
from airside.conflict.training import FEWEST_FLIGHTS
from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, give_or_take, number, short_name

_MOST_DRAWN = 2
_PUBLISHED = {"svm": 0.69, "rvm": 0.70, "genetic": 0.80, "swarm": 0.81, "bayesian": 0.89}


def model_sentence(facts: dict[str, Any]) -> str:
    if not facts["validation"]:
        return (
            f"There were too few encounters to learn from: that needs some {FEWEST_FLIGHTS[TRAIN] * 2} flights in "
            "one airspace. "
            "Alerts are by straight-line closest approach, and their probability only ranks them."
        )
    trained = ", ".join(f"{counted(count, 'flight')} of {dataset}" for dataset, count in facts["trained_on"].items())
    scores = "; ".join(
        f"{METHODS[name].lower() if name != 'steady' else 'geometry'}, {value:.3f}"
        for name, value in facts["validation"].items()
    )
    return (
        f"The model in use is: {METHODS[facts['method']].lower()}. It learnt from {trained}. Average precision "
        f"on validation flights: {scores}."
    )


def test_section(facts: dict[str, Any]) -> Section:
    tests, method = facts["tests"], facts["method"]
    parts: list[Any] = [model_sentence(facts)]
    for dataset, test in tests.items():
        ours, theirs, lost = test["at_threshold"][method], test["at_threshold"]["straight"], test["with_those_lost"]
        parts += [
            f"{short_name(dataset)}: {test['pairs']:,} screened pairs of "
            f"{counted(test['flights'], 'held-out flight')}, shifted in time. "
            f"Conflicts are {test['conflict_rate']:.2%} of them, and the model's mean chance is "
            f"{test['mean_probability']:.2%}. "
            f"At its threshold it catches {ours['recall']:.0%}, and {ours['precision']:.0%} of its alerts are "
            "right; for the straight line "
            f"these are {theirs['recall']:.0%} and {theirs['precision']:.0%}. Pairs that have already lost "
            "separation are left out. With them, average "
            f"precision is {lost[method]['average_precision']:.3f} against "
            f"{lost['straight']['average_precision']:.3f}.",
            Grid(
                "Misses are counted at the straight line's own rate of false alerts. ± is a standard error over "
                "flights.",
                [
                    {"Method": label}
                    | {
                        heading: give_or_take(scores[key], scores[f"{key}_se"], layout)
                        for heading, key, layout in (
                            ("Average precision", "average_precision", ".3f"),
                            ("Gain", "precision_gain", ".3f"),
                            ("Conflicts missed", "missed_share", ".1%"),
                            ("Share of the straight line's", "missed_ratio", ".2f"),
                        )
                    }
                    for name, label in METHODS.items()
                    if (scores := test["methods"].get(name))
                ],
            ),
        ]
    if tests:
        names = {dataset: short_name(dataset) for dataset in list(tests)[:_MOST_DRAWN]}
        parts.append(
            Picture(
                "precision_recall",
                "On held-out flights, shifted in time.",
                charts.precision_and_calibration(tests, names),
            )
        )
    return Section("Against geometry, on shifted flights", parts)


def paper_section(paper: dict[str, Any]) -> Section:
    if not paper:
        return Section("The paper's method", ["Too few shifted flights came within the paper's ellipsoid to run it."])
    methods = paper["methods"]
    rows = [
        {
            "Method": PAPER_METHODS[name],
            "Accuracy": f"{scores['accuracy']:.3f}",
            "Published": number(_PUBLISHED.get(name)),
            "Missed": f"{scores['missed']:.1%}",
            "False alarms": f"{scores['false_alarms']:.1%}",
            "Search (s)": number(scores.get("search_s"), ".1f"),
            "Prediction (µs a pair)": number(scores.get("prediction_us"), ".1f"),
            "Vectors": number(scores.get("vectors"), ",.0f"),
            "Unbalanced: average precision": f"{scores['average_precision']:.3f}",
            "Mean chance": number(scores.get("mean_probability"), ".3%"),
        }
        for name, scores in methods.items()
    ]
    parts: list[Any] = [
        f"Seven features and the ellipsoid. Each model trains on {paper['training_samples']:,} samples, in which "
        f"{paper['sampler'].upper()} fills out "
        f"{paper['real_conflicts']:,} conflicts. Accuracy is on as many test conflicts as safe screened pairs. "
        "Conflicts are really "
        f"{paper['conflict_rate']:.3%} of those pairs, so a few per cent of false alarms swamp them: see the last "
        "two columns.",
        Grid("The paper's table.", rows),
        Picture("confusion", "On the balanced test.", charts.confusion_matrices(methods)),
    ]
    if any("errors" in each for each in methods.values()):
        parts.append(Picture("convergence", "The searches for the kernel's widths.", charts.convergence(methods)))
    return Section("The paper's method", parts)
