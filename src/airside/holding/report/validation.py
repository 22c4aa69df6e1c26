"""validation.html: how far the results can be trusted, by held-out scores, known truth and the paper's method."""

from typing import Any

import pandas as pd

from airside.holding.causes.attribution import Attribution
from airside.holding.causes.model import CauseModel
from airside.holding.causes.shares import MEASURES, weather_shares
from airside.holding.detection.scores import score_detections
from airside.holding.report.scores import calibration, score_grids
from airside.holding.simulator.airport import TRUE_CAUSES, TRUE_HOLDINGS
from airside.readers.sources import InputFiles
from airside.reporting.page import Chapter, Grid, Report, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, listed, number

_CHECKED = ["fuel", "minutes"]


def compose_validation(
    inputs: dict[str, InputFiles],
    holdings: pd.DataFrame,
    attribution: Attribution,
    model: CauseModel,
    chances: pd.DataFrame | None,
    scores: pd.DataFrame | None,
    chapter: Chapter | None,
    record: dict[str, Any],
) -> Report:
    sections, sentences, key_figures = [], [], {}
    metrics: dict[str, Any] = {}
    if chances is None or scores is None or scores.empty:
        sentences.append("Too few periods were regulated to learn the causes, so no model is scored.")
    else:
        ours = scores[scores["method"] == "calibrated"]
        sentences.append(_score_sentence(scores))
        key_figures = {"Accuracy": number(ours["accuracy"].mean(), ".0%"), "AUC": number(ours["auc"].mean())}
        sections.append(_score_section(chances, scores, model))
        metrics["scores"] = scores.to_dict("records")
    if truth := against_truth(inputs["flights"], holdings, attribution.periods):
        sentences.append(f"Against {truth['holdings']:,} true holdings, the detector's F1 is {truth['f1']:.3f}.")
        key_figures["Detection F1"] = number(truth["f1"], ".3f")
        sections.append(_truth_section(truth, attribution, model))
        metrics["truth"] = truth
    if chapter and chapter.sections:
        sections += chapter.sections
        metrics["paper"] = chapter.metrics
    simulated = bool(model.facts["simulated"] or truth)
    given = "; ".join(f"{name.replace('_', ' ')}: {files.name}" for name, files in inputs.items() if files.paths)
    credits = "; ".join(dict.fromkeys(files.credit for files in inputs.values() if files.credit))
    basis = (
        f"This rests on {given}." + (f" Real data: {credits}." if credits else "") + " The answer is in report.html."
    )
    headline = ("Simulated: " if simulated else "") + " ".join(sentences)
    return Report(
        "Holding: validation", headline, basis, simulated, key_figures, sections, metrics, record, page="validation"
    )


def against_truth(flights: InputFiles, holdings: pd.DataFrame, periods: pd.DataFrame) -> dict[str, Any]:
    """The simulator leaves its truth beside its files. For other flights, this is empty."""
    folders = [path.parent for path in flights.paths if (path.parent / TRUE_HOLDINGS).exists()]
    if not folders or not periods["simulated"].any():
        return {}
    truth = pd.read_csv(folders[0] / TRUE_HOLDINGS, parse_dates=["start", "stop"], dtype={"icao24": str})
    causes = pd.read_csv(folders[0] / TRUE_CAUSES, parse_dates=["start"]).set_index("start")["cause"]
    held = periods[periods["simulated"] & periods["has_holding"]]
    is_weather = held["start"].map(causes) == "weather"
    amounts = held[[MEASURES[name] for name in _CHECKED]].set_axis(_CHECKED, axis=1)
    shares = (amounts[is_weather].sum() / amounts.sum()).to_dict()
    detection = score_detections(holdings[holdings["simulated"]], truth)
    return {"holdings": len(truth), **detection, "weather_shares": {"periods": is_weather.mean(), **shares}}


def _score_sentence(scores: pd.DataFrame) -> str:
    mean, splits = scores.groupby("method").mean(), scores["split"].nunique()
    ours, plain, base = (mean.loc[name] for name in ("calibrated", "plain", "base_rate"))
    return (
        f"On {ours['periods']:,.0f} held-out periods{f', in each of {splits} splits' if splits > 1 else ''}, the "
        f"model names the right cause of {ours['accuracy']:.0%}. Its Brier score is {ours['brier']:.3f}, against "
        f"{plain['brier']:.3f} for LightGBM alone and {base['brier']:.3f} for the base rate; lower is better."
    )


def _score_section(chances: pd.DataFrame, scores: pd.DataFrame, model: CauseModel) -> Section:
    simulated, labelled = model.facts["simulated"], sum(model.facts["labelled"].values())
    text = (
        f"There are {counted(labelled, 'regulated period')} with holding in {listed(model.facts['sources'])}. "
        "The latest days are held out or, with no dates, a random draw. These scores are of the weather alone: a "
        "period's fuel and minutes count only towards the shares."
    )
    picture = Picture("calibration", "Calibration on the held-out periods.", calibration(chances, simulated))
    return Section("The model of causes", [text, *score_grids(scores), picture], simulated)


def _truth_section(truth: dict[str, Any], attribution: Attribution, model: CauseModel) -> Section:
    detection = (
        f"Of the holdings found, {truth['precision']:.1%} are true. Of the true ones, {truth['recall']:.1%} are found, "
        f"and {truth['orbit_recall']:.1%} of the orbits. Their total duration is {truth['duration_ratio']:.3f} of the "
        f"truth, and each is off by {truth['duration_error']:.1%} on average."
    )
    its = attribution.periods["simulated"].to_numpy(bool)
    shares = weather_shares(attribution.periods[its], attribution.chances[:, its], model.prior, model.threshold > 0.5)
    rows = [
        {
            "Weather's share of": name,
            "True": f"{true_share:.1%}",
            "Estimated": f"{shares[name]['weather']:.1%}",
            "90% interval": f"{shares[name]['low']:.1%} to {shares[name]['high']:.1%}",
            "Cause unknown": f"{shares[name]['unknown']:.1%}",
        }
        for name, true_share in truth["weather_shares"].items()
        if name in shares and shares[name]["inferred"] > 0
    ]
    grid = Grid("The simulator knows the cause of the unregulated periods too.", rows)
    return Section("Against the simulator's truth", [detection, grid], simulated=True)
