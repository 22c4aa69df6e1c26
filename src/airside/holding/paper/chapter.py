"""The paper's part of validation.html."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from airside.holding.causes.training import LABELS, labels_of
from airside.holding.paper.clusters import explained_variance
from airside.holding.report.scores import METHODS, score_grids
from airside.reporting.page import Chapter, Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import number
from airside.weather.metar import AMOUNTS, FLAGS

_CAPTIONS = {
    "example_holdings": "Figures 1 to 4. Arrivals at one airport and one time of day. Holdings are in colour.",
    "self_training": "Figure 7. Labels after each round of self-training.",
    "shap_values": "Figure 10. What each feature adds in a sample of the periods labelled weather: red where its value "
    "is high, and blue where low.",
    "paper_calibration": "Figures 11 and 12. Calibration on the held-out periods, after the last round.",
    "birch_clusters": "Figure 19. The clusters of Shapley values, each named from its strongest feature.",
    "cluster_weather": "Figures 24 to 39. The weather in each cluster.",
    "sankey": "Figure 40. Periods that both models label weather, from one's cluster to the other's.",
    "fuel_by_cause": "Figures 16 and 43. Fuel by cause, and below it weather's fuel by cluster.",
}


def write_chapter(
    table: pd.DataFrame,
    scores: pd.DataFrame,
    clustered: dict[str, pd.DataFrame],
    fuel: pd.DataFrame,
    figures: dict[str, bytes],
) -> Chapter:
    if table.empty:
        return Chapter([], {})

    def pictures(*names: str) -> list[Picture]:
        return [Picture(name, _CAPTIONS[name], figures[name]) for name in names if figures[name]]

    counts = {cause: int((labels_of(table) == label).sum()) for cause, label in LABELS.items()}
    examples: Sequence[Picture | str] = pictures("example_holdings")
    causes: list[str | Picture | Grid] = [
        "Dalmau, Very and Jarry (2023) find weather behind about 25% of the half hours with holding, and 40% of their "
        f"fuel, at 45 European airports. This is their method on this run's {len(table):,} periods: "
        f"{counts['weather']:,} regulated for weather, {counts['other']:,} for another cause and {counts['unknown']:,} "
        "not regulated. Tables and figures have the paper's numbers.",
        *(examples or ["Figures 1 to 4 show tracks, which this run does not have."]),
        *_overview(table),
        *pictures("self_training"),
        Grid("Table 2. Labels after self-training.", _share_rows(fuel[fuel["cluster"].isna()], "cause"), 2),
        *score_grids(scores, "Table 3. "),
        *pictures("shap_values", "paper_calibration"),
    ]
    events: list[str | Picture | Grid] = [
        "Birch runs on the Shapley values of every period labelled weather, whether by a regulation or by "
        "self-training. They are not scaled: LightGBM's are log odds and the tree's are chances, so one threshold may "
        "give the tree fewer clusters. The principal components are only for the picture.",
        *pictures("birch_clusters", "cluster_weather", "sankey", "fuel_by_cause"),
        Grid("The clusters of weather.", _share_rows(fuel[fuel["cluster"].notna()], "cluster"), 2),
    ]
    simulated = bool(table["simulated"].any())
    sections = [
        Section("The paper: causes", causes, simulated),
        Section("The paper: kinds of weather", events, simulated),
    ]
    models = {name: _metrics(fuel[fuel["model"] == name], its) for name, its in clustered.items()}
    return Chapter(sections, {"models": models, "scores": scores.to_dict("records")})


def _overview(table: pd.DataFrame) -> list[Grid]:
    amounts = [
        {"Feature": name, "Mean": f"{table[name].mean():,.1f}"}
        | {f"{share:.0%}": f"{table[name].quantile(share):,.1f}" for share in (0.25, 0.5, 0.75)}
        for name in AMOUNTS
    ]
    return [
        Grid("Table 1. Wind is in m/s, visibility and ceiling in metres, and cover from 0 to 10.", amounts),
        Grid(
            "Table 1. The share of periods with each flag.", [{name: f"{table[name].mean():.1%}" for name in FLAGS}], 0
        ),
    ]


def _share_rows(fuel: pd.DataFrame, kind: str) -> list[dict[str, str]]:
    return [
        {
            "Model": METHODS[row["model"]],
            kind.capitalize(): row[kind],
            "Periods": f"{row['periods']:,}",
            "Share of periods": number(row["period_share"], ".1%"),
            "Share of fuel": number(row["fuel_share"], ".1%"),
        }
        for row in fuel.to_dict("records")
    ]


def _metrics(fuel: pd.DataFrame, clustered: pd.DataFrame) -> dict[str, Any]:
    causes, clusters = (
        fuel[fuel["cluster"].isna()].set_index("cause"),
        fuel.dropna(subset="cluster").set_index("cluster"),
    )
    return {
        "period_shares": causes["period_share"].to_dict(),
        "fuel_shares": causes["fuel_share"].to_dict(),
        "clusters": clusters[["periods", "fuel_share"]].to_dict("index"),
        "explained_variance": explained_variance(clustered),
    }
