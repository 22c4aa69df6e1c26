"""The sections that say how far the results can be trusted: held-out scores, the paper's method, and known truth."""

from pathlib import Path
from typing import Any

import pandas as pd

from airside.holding.detection.scores import score_detections
from airside.holding.report import paper_charts
from airside.holding.report.paper_charts import METHODS
from airside.holding.report.summary import Body
from airside.holding.simulator.airport import TRUE_CAUSES, TRUE_HOLDINGS
from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, give_or_take, number

_SCORES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "auc": "AUC",
    "average_precision": "Average precision",
    "brier": "Brier score",
}


def score_section(facts: dict[str, Any]) -> Section:
    scores = pd.DataFrame(facts["scores"])
    splits, by_method = scores["split"].nunique(), scores.groupby("method")
    mean, spread = by_method.mean(), by_method.std()
    first = scores[scores["split"] == 0].set_index("method")

    def rows(values: pd.DataFrame, errors: pd.DataFrame) -> list[dict[str, str]]:
        return [
            {"Method": label}
            | {
                heading: give_or_take(values.at[name, score], errors.loc[name].get(score), ".3f")
                for score, heading in _SCORES.items()
            }
            for name, label in METHODS.items()
        ]

    change = mean.at["calibrated", "brier"] / max(mean.at["lightgbm", "brier"], 1e-12) - 1
    return Section(
        "The model of causes",
        [
            f"It learnt from {sum(facts['labelled'].values()):,} regulated periods of "
            f"{', '.join(facts['sources'])}, less the "
            f"{facts['tested_on']:,} held out. Over {counted(splits, 'split')}, the calibrated model's Brier score is "
            f"{abs(change):.0%} {'lower' if change < 0 else 'higher'} than that of the paper's method. Lower is "
            "better.",
            Grid(
                "On the held-out periods, with weather as the positive class. ± is a standard error.",
                rows(first, first[["brier_se"]].set_axis(["brier"], axis=1)),
            ),
            Grid(f"Mean and standard deviation over {splits} splits.", rows(mean, spread) if splits > 1 else []),
            Picture(
                "self_training",
                "Labels after each round of self-training, and calibration.",
                paper_charts.training_and_calibration(facts),
            ),
        ],
        facts["simulated"],
    )


def paper_section(facts: dict[str, Any]) -> Section:
    models = facts["paper"]["models"]
    shares = [
        {"Model": METHODS[name]}
        | {
            f"{cause.capitalize()}: {of}": number(share, ".1%")
            for of, key in (("periods", "period_shares"), ("fuel", "fuel_shares"))
            for cause, share in model[key].items()
        }
        for name, model in models.items()
    ]
    clusters = [
        {
            "Model": METHODS[name],
            "Cluster": cluster,
            "Periods": f"{its['periods']:,}",
            "Share of all fuel": number(its["fuel_share"], ".1%"),
        }
        for name, model in models.items()
        for cluster, its in sorted(model["clusters"].items(), key=lambda pair: -pair[1]["periods"])
    ]
    return Section(
        "The paper's method",
        [
            "On the training data. The paper finds weather behind about 25% of periods and 40% of fuel at 45 "
            "European airports.",
            Grid("Labels after self-training.", shares),
            Picture(
                "shapley",
                "A sample of the periods labelled weather. Above: what each feature adds, red where its value is "
                "high and "
                "blue where low. Below: the clusters, named from their strongest feature.",
                paper_charts.shapley_and_clusters(facts),
            ),
            Grid("Fuel by cluster.", clusters, text_columns=2),
            *(
                Picture(
                    f"clusters_{name}",
                    f"The weather in each cluster. {METHODS[name]}.",
                    paper_charts.cluster_distributions(facts, name),
                )
                for name in models
            ),
            Picture(
                "sankey",
                "Periods that both models label weather, from one's cluster to the other's.",
                paper_charts.sankey(facts),
            ),
        ],
        facts["simulated"],
    )


def against_truth(body: Body, folder: Path) -> dict[str, Any]:
    """The simulator leaves its truth beside its files."""
    truth = pd.read_csv(folder / TRUE_HOLDINGS, parse_dates=["start", "stop"], dtype={"icao24": str})
    causes = pd.read_csv(folder / TRUE_CAUSES, parse_dates=["start"]).set_index("start")["cause"]
    periods = body.periods[body.periods["has_holding"]]
    is_weather = periods["start"].map(causes) == "weather"
    shares = {"periods": is_weather.mean(), "fuel": periods["fuel_kg"][is_weather].sum() / periods["fuel_kg"].sum()}
    return {"holdings": len(truth), **score_detections(body.holdings, truth), "weather_shares": shares}


def truth_section(truth: dict[str, Any], body: Body) -> Section:
    lines = [
        f"Against {truth['holdings']:,} true holdings, F1 is {truth['f1']:.3f}, and {truth['orbit_recall']:.0%} "
        "of the orbits are "
        f"found. Their total duration is {truth['duration_ratio']:.3f} of the truth; each is off by "
        f"{truth['duration_error']:.1%} on average."
    ]
    for name, true_share in truth["weather_shares"].items() if body.has_causes else []:
        share = body.shares[name]
        side = "inside" if share["low"] <= true_share <= share["high"] else "outside"
        lines.append(
            f"Weather's true share of the {name} is {true_share:.1%}, {side} the interval of {share['low']:.1%} "
            f"to {share['high']:.1%}."
        )
    return Section("Against the simulator's truth", [lines], simulated=True)
