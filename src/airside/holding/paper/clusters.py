"""The paper's last steps: Shapley values of the periods labelled weather, their clusters, and the fuel of each."""

import warnings

import numpy as np
import pandas as pd
from sklearn.cluster import Birch
from sklearn.decomposition import PCA

from airside.arrays import Floats, Ints
from airside.holding.causes.classifier import weather_matrix
from airside.holding.causes.events import MILD
from airside.holding.causes.training import LABELS
from airside.holding.paper.labels import SelfTrained
from airside.weather.metar import FEATURES

SHAPLEY = [f"shap_{name}" for name in FEATURES]
COMPONENTS = ["first_component", "second_component"]
# A cluster is `mild` if no feature adds this share of what all features do in the usual period.
_LEAST_SHARE_OF_USUAL = 0.25


def with_shapley_values(model: SelfTrained, labelled: pd.DataFrame) -> pd.DataFrame:
    """The periods labelled weather, by a regulation or by self-training."""
    rows = labelled[labelled["label"] == "weather"].reset_index(drop=True)
    shapley = pd.DataFrame(model.shapley_values(weather_matrix(rows)), columns=SHAPLEY)
    return rows[["period_id"]].join([shapley, rows[[*FEATURES, "fuel_kg", "simulated"]]])


def with_clusters(explained: pd.DataFrame, count: int, threshold: float) -> pd.DataFrame:
    """Adds each period's `cluster` and its first two principal components.

    As in the paper, Birch runs on the Shapley values as they are, with a row for every period. It finds fewer than
    `count` clusters where the values lie too close together for its threshold.
    """
    if explained.empty:
        return explained.assign(cluster="", **dict.fromkeys(COMPONENTS, 0.0))
    shapley = explained[SHAPLEY].to_numpy()
    with warnings.catch_warnings(), np.errstate(invalid="ignore"):  # a model that never splits has no variance
        warnings.filterwarnings("ignore", "Number of subclusters found")
        members = pd.factorize(Birch(threshold=threshold, n_clusters=count).fit_predict(shapley))[0]
        components = pd.DataFrame(PCA(2).fit_transform(shapley), columns=COMPONENTS)
    clusters = pd.DataFrame({"cluster": np.array(_names(shapley, members))[members]})
    return explained[["period_id"]].join([clusters, components, explained.drop(columns="period_id")])


def explained_variance(clustered: pd.DataFrame) -> float:
    total = clustered[SHAPLEY].var().sum()
    return clustered[COMPONENTS].var().sum() / total if total else np.nan


def fuel_by_cause(labelled: dict[str, pd.DataFrame], clustered: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """For each model, a row for each `cause`, and then one for each `cluster` of weather. Shares are of all periods."""
    rows = []
    for name, table in labelled.items():
        parts = [(cause, None, table[table["label"] == cause]) for cause in LABELS if len(table)]
        by_size = sorted(clustered[name].groupby("cluster"), key=lambda pair: -len(pair[1]))
        parts += [("weather", cluster, its) for cluster, its in by_size]
        total_kg = table["fuel_kg"].sum() or np.nan
        for cause, cluster, its in parts:
            fuel_kg = its["fuel_kg"].sum()
            rows.append((name, cause, cluster, len(its), len(its) / len(table), fuel_kg, fuel_kg / total_kg))
    columns = ["model", "cause", "cluster", "periods", "period_share", "fuel_kg", "fuel_share"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(["model", "cause", "cluster"], "string"))


def _names(shapley: Floats, members: Ints) -> list[str]:
    """Each cluster is named from its strongest feature, and from its next too if that name is taken."""
    means = pd.DataFrame(shapley, columns=list(FEATURES)).groupby(members).mean()
    least = _LEAST_SHARE_OF_USUAL * np.sqrt((shapley**2).sum(axis=1).mean())
    names = [""] * len(means)
    for member in means.max(axis=1).sort_values(ascending=False).index:
        ranked = means.loc[member].sort_values(ascending=False)
        first = ranked.index[0] if ranked.iloc[0] > least else MILD
        choices = (first, *(f"{first}, {other}" for other in ranked.index if other != first), f"{first} {member}")
        names[member] = next(name for name in choices if name not in names)
    return names
