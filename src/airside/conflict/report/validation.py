"""The validation page: the detector beside plain geometry, on shifted flights and as flown, and the paper."""

from typing import Any

from airside.conflict.model import GEOMETRY, ConflictModel
from airside.conflict.report import score_charts
from airside.conflict.report.rates import rate_row
from airside.conflict.report.words import METHODS, delivered, zone_words
from airside.conflict.training.encounters import FEWEST_FLIGHTS
from airside.learning.splits import TRAIN
from airside.reporting.page import Chapter, Grid, Report, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, give_or_take, listed, number, short_name

_MOST_DRAWN = 2
_TERMS = [
    "Controllers keep real traffic apart, so the test flights are shifted in time until they meet. Each nearby pair "
    "is judged at each tick. It is a conflict if the two tracks then enter the zone within the look-ahead.",
    "A miss is a conflict with no alert, and a false alert is an alert with no conflict. Pairs that have already lost "
    "separation leave nothing to predict, and are left out.",
    "There are two plain baselines. Straight line alerts if the present velocities lead into the zone. Steady flight "
    "does the same, but takes a slow climb for level flight, and passes over aircraft that keep to levels apart. The "
    "stronger is the one with the higher average precision on these test flights.",
]


def compose_validation(
    model: ConflictModel,
    scores: dict[str, Any],
    rates: list[dict[str, Any]],
    paper: Chapter | None,
    simulated: bool,
) -> Report:
    """`scores` has the `threshold` and the `tests` by data set, and `rates` are of the traffic as flown."""
    tests, threshold = scores["tests"], scores["threshold"]
    sections = [Section("How the model is tested", [_TERMS, _model_sentence(model)])]
    if tests:
        drawn = dict(list(tests.items())[:_MOST_DRAWN])
        sections += [
            _at_threshold(tests, drawn, model.method, threshold),
            _at_any_threshold(tests, drawn, model.method),
        ]
    as_flown = Grid(
        "Every flight of the run, training flights included, with nothing shifted. Events near a runway are only "
        "counted in the last column.",
        [rate_row(each, with_method=True) for each in rates],
        2,
    )
    return Report(
        title="Conflict detection: validation",
        headline=_headline(model, tests, threshold),
        basis=(
            f"{zone_words(model.zone)} Alerts look {model.look_ahead_s} s ahead. "
            "Figures after ± are standard errors over flights."
        ),
        simulated=simulated,
        key_figures={
            "Threshold": f"{threshold:g}",
            "Test flights": f"{sum(test['flights'] for test in tests.values()):,}",
            "Pairs judged": f"{sum(test['pairs'] for test in tests.values()):,}",
            "Conflicts among them": f"{sum(test['conflicts'] for test in tests.values()):,}",
        },
        sections=[*sections, Section("The traffic as flown", [as_flown]), *(paper.sections if paper else [])],
        metrics={**model.facts, **scores, "by_dataset": rates, **(paper.metrics if paper else {})},
        page="validation",
    )


def _headline(model: ConflictModel, tests: dict[str, Any], threshold: float) -> str:
    if model.method == GEOMETRY:
        return "No model is in use, so alerts are by steady-flight geometry."
    if not tests:
        return "The test flights have too few conflicts to score the model."
    results = " ".join(delivered(dataset, test) for dataset, test in tests.items())
    return f"The model was tested at a threshold of {threshold:g}, on flights shifted in time. {results}"


def _model_sentence(model: ConflictModel) -> str:
    if not model.facts.get("validation"):
        return (
            f"There were too few encounters to learn from: that needs some {FEWEST_FLIGHTS[TRAIN] * 2} flights in one "
            "airspace. Alerts are by steady-flight geometry, and their probability only ranks them."
        )
    trained = [f"{counted(count, 'flight')} of {short_name(name)}" for name, count in model.facts["trained_on"].items()]
    scores = ", ".join(f"{METHODS[name].lower()} {value:.3f}" for name, value in model.facts["validation"].items())
    return (
        f"The method in use is {METHODS[model.method].lower()}. It learnt from {listed(trained)}. Average precision "
        f"on the validation flights: {scores}."
    )


def _at_threshold(tests: dict[str, Any], drawn: dict[str, Any], method: str, threshold: float) -> Section:
    def name_of(each: str, test: dict[str, Any]) -> str:
        note = " (in use)" if each == method else " (stronger baseline)" if each == test["baseline"] else ""
        return METHODS[each] + note

    counts = [
        {"Flights": short_name(dataset), "Method": name_of(each, test), **_count_cells(its)}
        for dataset, test in tests.items()
        for each, its in test["at_threshold"].items()
    ]
    ratios = [
        {
            "Flights": short_name(dataset),
            "Stronger baseline": METHODS[test["baseline"]],
            "Misses": _with_error(test["against_baseline"], "missed_ratio"),
            "False alerts": _with_error(test["against_baseline"], "false_alert_ratio"),
        }
        for dataset, test in tests.items()
    ]
    others = [
        {"Flights": short_name(dataset), "Threshold": f"{each['threshold']:g}", **_count_cells(each)}
        for dataset, test in tests.items()
        for each in test["by_threshold"]
    ]
    return Section(
        f"At the threshold of {threshold:g}",
        [
            Grid("The model's errors as a multiple of the baseline's. Under 1 is better.", ratios, 2),
            Picture(
                "thresholds",
                "Lower and further left is better. conflict.threshold moves the model along its curve.",
                score_charts.misses_and_false_alerts(drawn, threshold),
            ),
            Grid("Errors on the test flights, by pair and tick.", counts, 2),
            Grid("The model in use, at other thresholds.", others, is_folded=True),
        ],
    )


def _at_any_threshold(tests: dict[str, Any], drawn: dict[str, Any], method: str) -> Section:
    notes = [
        f"{short_name(dataset)}: {test['conflict_rate']:.2%} of the {test['pairs']:,} pairs of "
        f"{counted(test['flights'], 'test flight')} are conflicts, and the model's mean chance is "
        f"{test['mean_probability']:.2%}. Counting the pairs that have already lost separation, average precision is "
        f"{test['with_those_lost'][method]['average_precision']:.3f}, against "
        f"{test['with_those_lost'][test['baseline']]['average_precision']:.3f} for the stronger baseline."
        for dataset, test in tests.items()
    ]
    rows = [
        {
            "Flights": short_name(dataset),
            "Method": METHODS[name],
            "Average precision": _with_error(scores, "average_precision", ".3f"),
            "Misses at equal false alerts": _with_error(scores, "missed_ratio_to_baseline"),
        }
        for dataset, test in tests.items()
        for name, scores in test["methods"].items()
    ]
    caption = (
        "The last column is a multiple of the stronger baseline's misses. It sets each method's threshold in "
        "hindsight, so it is not what the threshold in use delivers."
    )
    curves = score_charts.precision_and_calibration(drawn)
    return Section(
        "Over all thresholds",
        [Grid(caption, rows, 2), Picture("precision_recall", "On the test flights, shifted in time.", curves), notes],
    )


def _count_cells(counts: dict[str, Any]) -> dict[str, str]:
    return {
        "Misses": f"{counts['missed']:,}",
        "False alerts": f"{counts['false_alerts']:,}",
        "Conflicts alerted": number(counts["recall"], ".1%"),
        "Alerts that were right": number(counts["precision"], ".1%"),
    }


def _with_error(scores: dict[str, Any], name: str, layout: str = ".2f") -> str:
    return give_or_take(scores[name], scores[f"{name}_se"], layout)
