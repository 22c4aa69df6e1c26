"""The validation of the correction for storms: what the echo tops gain, and what each way of augmenting does."""

from typing import Any

import pandas as pd

from airside.prediction.report.storms.charts import METHOD_NAMES, STATISTIC_NAMES, method_changes
from airside.prediction.report.wording import aligned
from airside.prediction.storms.training.scores import scores_by_weather
from airside.reporting.page import Chapter, Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, number
from airside.weather.severity import SEVERE

_TITLE = "Does the weather help?"
_SPLITS = ("validation", "test")


def storm_chapter(study: dict[str, Any], errors: pd.DataFrame) -> Chapter:
    """`study` is empty if there were no echo tops. `errors` are those of the predictions for held-out flights."""
    if not study:
        return Chapter([], {})
    if "left_out" in study:
        return Chapter([Section(_TITLE, storm_log_lines(study))], {"weather": {"study": study}})
    scores = scores_by_weather(errors)
    sections = [_weather_section(study, scores), _methods_section(study)]
    return Chapter(sections, {"weather": {"scores": scores, "study": study}})


def storm_log_lines(study: dict[str, Any]) -> list[str]:
    if "left_out" in study:
        return [f"The echo tops change no prediction: {study['left_out']}."]
    split = "test" if SEVERE in study["test"] else "validation"
    rows = _method_rows(study, split, SEVERE)
    flights = f"{'simulated ' if study['simulated'] else ''}severe {split} flights"
    return [f"Error at {study['horizon_s']} s on {flights}:", *aligned(rows)] if rows else []


def rejections(synthetic: dict[str, dict[str, int]]) -> Grid:
    return Grid(
        "Synthetic segments that were rejected: those that break the limits of the training flights or of openap, and "
        "others whose path and weather lie too far from every training window.",
        [
            {"Sampler": METHOD_NAMES[name], "Made": f"{counts['made']:,}"}
            | {
                kind.capitalize(): number(counts[kind] / counts["made"] if counts["made"] else None, ".1%")
                for kind in ("unflyable", "unmatched")
            }
            for name, counts in synthetic.items()
        ],
    )


def with_interval(change: float | None, low: float | None, high: float | None) -> str:
    change_text, low_text, high_text = (number(each, "+z.0%") for each in (change, low, high))
    return f"{change_text} ({low_text} to {high_text})".removesuffix(" (– to –)")


def _changes(score: dict[str, Any], baseline: str) -> dict[str, str]:
    return {title: with_interval(*score["against"][baseline][name]) for name, title in STATISTIC_NAMES.items()}


def _method_name(study: dict[str, Any], method: str) -> str:
    return f"{METHOD_NAMES[method]} (used)" if method == study["method"] else METHOD_NAMES[method]


def _method_rows(study: dict[str, Any], split: str, weather: str) -> list[dict[str, str]]:
    return [
        {"Method": _method_name(study, method)}
        | {f"{title} (m)": number(score[f"{name}_m"], ",.0f") for name, title in STATISTIC_NAMES.items()}
        for method, score in study[split].get(weather, {}).items()
    ]


def _weather_section(study: dict[str, Any], scores: list[dict[str, Any]]) -> Section:
    used = study["method"]
    gains = [
        {"Flights": f"{group[used]['flights']:,} {weather}, {split}", "Against": METHOD_NAMES[baseline]}
        | _changes(group[used], baseline)
        for split in _SPLITS
        for weather, group in study[split].items()
        for baseline in ("no_weather", "unaided")
        if baseline in group and baseline != used
    ]
    by_horizon = [
        {"Flights": f"{row['flights']:,} {row['weather']}", "Horizon": f"{row['horizon_s']} s"}
        | {"Mean (m)": f"{row['mean_m']:,.0f}", "Median (m)": f"{row['median_m']:,.0f}"}
        | _changes(row, "unaided")
        | {"90% bounds cover": number(row["radius_covers"])}
        for row in scores
    ]
    parts: list[Any] = [
        "The unaided predictor knows nothing of storms. The weather-blind control adds the same correction as the one "
        "in use, trained on the same stormy flights, but is never shown the echo tops. So the change against that "
        "control is what the radar is worth. Validation flights are training flights, each scored by a network that "
        "left it out; they chose the method. Test flights came later. Brackets hold 90% intervals over flights.",
        Grid(f"Change of the horizontal error at {study['horizon_s']} s, with the correction in use.", gains, 2),
        Grid("Horizontal error on test flights at each horizon, and its change from the unaided one.", by_horizon),
    ]
    return Section(_TITLE, parts, study["simulated"])


def _methods_section(study: dict[str, Any]) -> Section:
    parts: list[Any] = [
        f"Each method trained {counted(study['seeds'], 'network')} with seeds of their own. All but 'no augmentation' "
        f"raised windows near severe weather to {study['severe_share']:.0%} of the training; the weather-blind "
        "control did so by repetition. No synthetic window is ever scored."
    ]
    for split in _SPLITS:
        for weather, group in study[split].items():
            rows = _method_rows(study, split, weather)
            for row, (method, score) in zip(rows, group.items(), strict=True):
                if by_seed := score.get("mean_m_by_seed"):
                    row["Mean of single networks (m)"] = f"{min(by_seed):,.0f} to {max(by_seed):,.0f}"
                elif split == "test":
                    row["Mean of single networks (m)"] = "–"
                if "none" in group:
                    change = with_interval(*score["against"]["none"]["mean"]) if method != "none" else "–"
                    row["Mean against no augmentation"] = change
            flights = counted(group["unaided"]["flights"], f"{weather} {split} flight")
            caption = f"Horizontal error at {study['horizon_s']} s on {flights}."
            parts.append(Grid(caption, rows, is_folded=weather != SEVERE))
    if study["test"]:
        caption = "Change from the unaided predictor's error on test flights, with 90% intervals over flights."
        parts.append(Picture("storm_methods", caption, method_changes(study)))
    return Section("Does augmentation help?", [*parts, rejections(study["synthetic"])], study["simulated"])
