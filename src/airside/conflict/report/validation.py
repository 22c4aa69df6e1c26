"""The validation page: the detector beside plain geometry, on shifted flights and as flown, and the paper."""

from dataclasses import asdict
from typing import Any

from airside.conflict.model import GEOMETRY, ConflictModel
from airside.conflict.report import score_charts
from airside.conflict.report.rates import rate_row
from airside.conflict.report.words import METHODS, delivered, threshold_words
from airside.conflict.thresholds import UPPER_AIRSPACE_FT
from airside.conflict.training.fitting import FLIGHTS_NEEDED
from airside.conflict.training.warnings import LATE_S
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
    "stronger is the one with fewer misses and false alerts together on these test flights.",
]


def compose_validation(
    model: ConflictModel,
    scores: dict[str, Any],
    rates: list[dict[str, Any]],
    paper: Chapter | None,
    simulated: bool,
) -> Report:
    """`scores` has the `threshold` and the `tests` by data set, and `rates` are of the traffic as flown."""
    tests, threshold = scores["tests"], threshold_words(model, scores["threshold"])
    sections = [Section("How the model is tested", [_TERMS, _model_sentence(model), *_own_thresholds(model, scores)])]
    if tests:
        drawn = dict(list(tests.items())[:_MOST_DRAWN])
        sections += [
            _at_threshold(tests, drawn),
            _by_encounter(tests),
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
        headline=_headline(model, tests),
        basis=(
            f"{' '.join(scores['tested_minima'])} Alerts look {model.look_ahead_s} s ahead. "
            "Figures after ± are standard errors over flights."
        ),
        simulated=simulated,
        key_figures={
            "Threshold": threshold,
            "Test flights": f"{sum(test['flights'] for test in tests.values()):,}",
            "Pairs judged": f"{sum(test['pairs'] for test in tests.values()):,}",
            "Conflicts among them": f"{sum(test['conflicts'] for test in tests.values()):,}",
        },
        sections=[*sections, Section("The traffic as flown", [as_flown]), *(paper.sections if paper else [])],
        metrics={
            **model.facts,
            **scores,
            "thresholds": [asdict(each) for each in model.thresholds],
            "by_dataset": rates,
            **(paper.metrics if paper else {}),
        },
        page="validation",
    )


def _headline(model: ConflictModel, tests: dict[str, Any]) -> str:
    if model.method == GEOMETRY:
        return "No model is in use, so alerts are by steady-flight geometry."
    if not tests:
        return "The test flights have too few conflicts to score the model."
    results = " ".join(delivered(dataset, test) for dataset, test in tests.items())
    return f"The model was tested on flights shifted in time. {results}"


def _model_sentence(model: ConflictModel) -> str:
    if not model.facts.get("validation"):
        return (
            f"There were too few encounters to learn from: that needs some {FLIGHTS_NEEDED} flights in one "
            "airspace. Alerts are by steady-flight geometry, and their probability only ranks them."
        )
    trained = [f"{counted(count, 'flight')} of {short_name(name)}" for name, count in model.facts["trained_on"].items()]
    scores = ", ".join(f"{METHODS[name].lower()} {value:.3f}" for name, value in model.facts["validation"].items())
    return (
        f"The method in use is {METHODS[model.method].lower()}. It learnt from {listed(trained)}. Average precision "
        f"in cross-validation, among the near pairs: {scores}."
    )


def _own_thresholds(model: ConflictModel, scores: dict[str, Any]) -> list[Grid]:
    rows = [
        {
            "Levels": f"{'From' if each.is_upper else 'Below'} FL{UPPER_AIRSPACE_FT / 100:.0f}",
            "Minimum (NM)": f"{each.minimum_nm:g}",
            "Threshold": f"{each.chance:g}",
        }
        for each in model.thresholds
    ]
    caption = "The model's own thresholds, chosen by cross-validation for fewer false alerts than either baseline."
    replaced = f" conflict.threshold replaces them with {scores['threshold']:g}." if scores["threshold"] else ""
    return [Grid(caption + replaced, rows, is_folded=True)] if rows else []


def _by_encounter(tests: dict[str, Any]) -> Section:
    measures = {
        "Mean warning (s)": "mean_warning_s",
        "Not warned of": "unwarned",
        "Late alerts": "late",
        "Nuisance alerts": "nuisances",
    }
    counts = [
        {"Flights": short_name(dataset), "Method": _method_name(name, test), "Losses": f"{its['losses']:,.0f}"}
        | {title: number(its[key], ",.0f") for title, key in measures.items()}
        for dataset, test in tests.items()
        for name, its in test["by_encounter"].items()
    ]
    ratios = [
        {"Flights": short_name(dataset)}
        | {
            title.removesuffix(" (s)"): _with_error(test["by_encounter"][test["method"]], f"{key}_ratio")
            for title, key in measures.items()
        }
        for dataset, test in tests.items()
    ]
    terms = (
        "The warning of a loss runs from the first alert within the look-ahead. With no alert before the loss it is "
        f"0 s, and the loss was not warned of. A late alert gives under {LATE_S:.0f} s. A nuisance alert is a run of "
        "alerts for one pair, none of which is followed by a loss."
    )
    return Section(
        "By encounter",
        [
            terms,
            Grid("The model as a multiple of the stronger baseline. Only for the warning is over 1 better.", ratios),
            Grid("Encounters of the test flights, shifted in time.", counts, 2),
        ],
    )


def _method_name(name: str, test: dict[str, Any]) -> str:
    return METHODS[name] + {test["baseline"]: " (stronger baseline)", test["method"]: " (in use)"}.get(name, "")


def _at_threshold(tests: dict[str, Any], drawn: dict[str, Any]) -> Section:
    counts = [
        {"Flights": short_name(dataset), "Method": _method_name(each, test), **_count_cells(its)}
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
        "At the threshold in use",
        [
            Grid("The model's errors as a multiple of the baseline's. Under 1 is better.", ratios, 2),
            Picture(
                "thresholds",
                "Lower and further left is better. conflict.threshold moves the model along its curve.",
                score_charts.misses_and_false_alerts(drawn),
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
