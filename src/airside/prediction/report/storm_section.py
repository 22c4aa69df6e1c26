"""The section on severe weather: what the echo tops and each way of augmenting gain."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from airside.prediction.model import TrajectoryModel
from airside.prediction.report.charts import example_maps, examples_of
from airside.prediction.report.paper_section import aligned
from airside.prediction.report.storm_charts import METHOD_NAMES, method_changes
from airside.prediction.storms.paper.experiments import PUBLISHED_FALL
from airside.prediction.storms.scores import compared
from airside.readers.echo_tops.frames import EchoTops
from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, number
from airside.storage.tables import ChunkedTable
from airside.weather.severity import NO_DATA, NORMAL, SEVERE

_EXAMPLES = 6


@dataclass(frozen=True)
class StormReport:
    """What the weather adds to each part of the report."""

    headline: str = ""
    basis: str = ""
    sections: list[Section] = field(default_factory=list)
    metrics: dict[str, Any] = field(default_factory=dict)


def storm_report(
    flights: pd.DataFrame,
    errors: pd.DataFrame,
    points: ChunkedTable,
    predictions: ChunkedTable,
    model: TrajectoryModel,
    tops: EchoTops | None,
) -> StormReport:
    study = model.storms.results
    if tops is None:
        return StormReport(basis="This model can use echo tops, but none were given." if model.storms.predictor else "")
    simulated = bool(flights["simulated"][flights["covered"]].all())
    met = flights["weather"][flights["simulated"] == simulated].value_counts()
    errors = errors[errors["weather"] != NO_DATA] if len(errors) else errors
    scores = _by_weather(errors)
    parts: list[Any] = [
        f"Of {counted(met.sum(), 'simulated flight' if simulated else 'flight')}, {met.get(SEVERE, 0):,} "
        f"({met.get(SEVERE, 0) / met.sum():.1%}) had severe weather ahead for two minutes or more. "
        + f"For {met.get(NO_DATA, 0):,}, too little of the weather is known to tell. " * (NO_DATA in met)
        + "The unaided predictor is the one that uses no weather. Where the weather is unknown, its answer stands.",
        tops.notes,
    ]
    metrics = {"weather": {"simulated": simulated, "flights": met.to_dict(), "scores": scores, "study": study}}
    metrics["storm_paper"] = model.storm_paper
    if reason := model.why_weather_is_unused(flights["dataset"][flights["covered"]].iloc[0]):
        basis = f"The echo tops change no prediction: {reason}."
        return StormReport("", basis, [Section("Severe weather", [basis, *parts], simulated)], metrics)

    parts.append(
        Grid(
            "Horizontal RMSE in metres on held-out flights, by the weather that they met. "
            "Brackets hold 90% intervals over flights.",
            [
                {"Flights": f"{row['flights']:,} {row['weather']}", "Horizon": f"{row['horizon_s']} s"}
                | {"Unaided": f"{row['unaided_m']:,.0f}", "Corrected": f"{row['rmse_m']:,.0f}"}
                | {"Change": _change(row), "90% bounds cover": number(row["radius_covers"])}
                for row in scores
            ],
        )
    )
    headline = ""
    if severe := [row for row in scores if row["weather"] == SEVERE]:
        last = severe[-1]
        headline = (
            f"In {'simulated storms' if simulated else 'severe weather'}, the RMSE at {last['horizon_s']} s is "
            f"{last['rmse_m']:,.0f} m, against {last['unaided_m']:,.0f} m unaided: {_change(last)}."
        )
        stormy = errors[(errors["flight_weather"] == SEVERE) & (errors["horizon_s"] == last["horizon_s"])]
        hardest = stormy[stormy["weather"] == SEVERE].sort_values("unaided_m", ascending=False)
        if len(chosen := hardest.drop_duplicates("flight_id").head(_EXAMPLES).assign(kind="Severe")):
            caption = "The moments of severe weather that the unaided predictor misses most, with the frame then known."
            parts.append(
                Picture("storms", caption, example_maps(examples_of(chosen, points, predictions), simulated, tops))
            )
    basis = (
        f"The correction for storms learnt from {counted(study['training_flights'], 'flight')}"
        f"{' that are simulated' * study['simulated']}, {study['severe_training_flights']:,} of them severe."
        + " It ignores the echo tops, which did not help on validation flights."
        * (study["method"] == "no_weather")
    )
    sections = [Section("Severe weather", parts, simulated), _study_section(study)]
    return StormReport(headline, basis, sections, metrics)


def _by_weather(errors: pd.DataFrame) -> list[dict[str, Any]]:
    scores = []
    for kind in (SEVERE, NORMAL) if len(errors) else ():
        for horizon_s, rows in errors[errors["flight_weather"] == kind].groupby("horizon_s"):
            both = pd.DataFrame({"unaided": rows["unaided_m"], "ours": rows["airside_m"]})
            score = compared(both, rows["flight_id"], pd.Series(1.0, rows.index))
            facts = {"weather": kind, "horizon_s": horizon_s, "unaided_m": score["unaided"]["rmse_m"]}
            scores.append(facts | score["ours"] | {"radius_covers": (rows["airside_m"] <= rows["radius_m"]).mean()})
    return scores


def _change(score: dict[str, Any], key: str = "change") -> str:
    change, low, high = (number(score.get(key + end), "+.0%") for end in ("", "_low", "_high"))
    return "–" if score.get(key) == 0 else f"{change} ({low} to {high})".removesuffix(" (– to –)")


def _method_rows(study: dict[str, Any]) -> list[dict[str, str]]:
    rows = []
    for method in next(iter(study["validation"].values()), {}):
        severe, normal = (study["test"].get(kind, {}).get(method, {}) for kind in (SEVERE, NORMAL))
        validated = [study["validation"].get(kind, {}).get(method, {}).get("change") for kind in (SEVERE, NORMAL)]
        by_seed = severe.get("rmse_m_by_seed", [])
        row = {
            "Method": METHOD_NAMES[method] + " (used)" * (method == study["method"]),
            "Validation: severe / normal": " / ".join(number(each or None, "+.0%") for each in validated),
            "Severe (m)": number(severe.get("rmse_m"), ",.0f"),
            "Single seeds": f"{min(by_seed):,.0f} to {max(by_seed):,.0f}" if by_seed else "–",
            "Severe, change": _change(severe),
            "Normal (m)": number(normal.get("rmse_m"), ",.0f"),
            "Normal, change": _change(normal),
        }
        rows.append(row)
    return rows


def storm_log_lines(study: dict[str, Any]) -> list[str]:
    if "left_out" in study:
        return [f"The echo tops will change no prediction: {study['left_out']}."]
    rows = _method_rows(study)
    return [f"RMSE at {study['horizon_s']} s{', simulated' * study['simulated']}:", *aligned(rows)] if rows else []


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


def _study_section(study: dict[str, Any]) -> Section:
    severe = study["test"].get(SEVERE, {})
    parts: list[Any] = [
        f"When the model was trained, each method had {study['seeds']} networks with their own seeds. All but 'no "
        f"augmentation' raised windows near severe weather to {study['severe_share']:.0%} of the training. "
        "The control without echo tops used repetition, and knows the route that a flight left, as the others do. "
        "The method used is the best on validation flights. No synthetic window is ever scored.",
        Grid(
            f"Horizontal RMSE at {study['horizon_s']} s, and its change from the unaided predictor's, which learnt "
            "from the same flights. But for the first column of figures, these are test flights.",
            _method_rows(study),
        ),
    ]
    if "none" in severe and (raised := [name for name in severe if name not in {"unaided", "no_weather", "none"}]):
        parts.append(
            "Augmentation's own effect on severe flights, against the same networks without it: "
            + "; ".join(f"{METHOD_NAMES[name]} {_change(severe[name], 'own_change')}" for name in raised)
            + f". The paper reports {number(-PUBLISHED_FALL['mean'], '+.0%')} for its CTGAN."
        )
    if study["test"]:
        caption = "Change of RMSE on test flights, with 90% intervals over flights."
        parts.append(Picture("storm_methods", caption, method_changes(study)))
    return Section("Does augmentation help?", [*parts, rejections(study["synthetic"])], study["simulated"])
