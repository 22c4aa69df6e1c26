"""The paper's part of validation.html: our run of its experiments, beside its own figures."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from airside.learning.splits import TEST, TRAIN, VALIDATION
from airside.prediction.paper.charts import TARGET_NAMES, UNITS
from airside.prediction.paper.published import AXES, DUAL_ATTENTION, TABLE_3
from airside.prediction.paper.scores import DEAD_RECKONING
from airside.prediction.report.wording import caveats
from airside.prediction.settings import Hyperparameters
from airside.reporting.page import Chapter, Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, give_or_take, number, short_name

_TITLE = "The dual-attention paper"
_SECOND_TITLE = "The dual-attention paper on a second data set"
_RUNS = {"paper": "the paper's own", "": "ours"} | {kind: f"ours, {name}" for kind, name in TARGET_NAMES.items()}
_HEADINGS = {"latitude": "lat.", "longitude": "long.", "altitude": "alt."}


@dataclass(frozen=True)
class Experiment:
    """What sections 4.4 and 4.5 both have."""

    choice: dict[str, Any]  # as `choose_datasets` gives it
    windows: pd.DataFrame
    candidates: pd.DataFrame
    scores: pd.DataFrame
    epochs: int
    figures: dict[str, bytes]
    files: pd.DataFrame  # how each was read

    @property
    def left_out(self) -> str:
        if "left_out" in self.choice:
            return self.choice["left_out"]
        return "there are too few flights to train, tune and test its networks on" if self.scores.empty else ""

    @property
    def caveat(self) -> str:
        return caveats(self.files).get(self.choice["dataset"], "")

    @property
    def summary(self) -> str:
        if self.left_out:
            return f"It is left out, since {self.left_out}."
        test, best_m = self.labels(TEST), self.scores.groupby("targets")["distance_m"].min()
        words = {"published": "as published", "relative": "with relative targets"}
        misses = ", and ".join(f"{best_m[kind]:,.0f} m {words[kind]}" for kind in words if kind in best_m)
        return (
            f"The networks were trained for {counted(self.epochs, 'epoch')} on "
            f"{len(self.labels(TRAIN, VALIDATION)):,} windows of {short_name(self.choice['dataset'])}, and tested on "
            f"{len(test):,} windows of {counted(test['flight_id'].nunique(), 'later flight')}. "
            f"At {self.choice['step_s']:g} s ahead, the best misses on average by {misses}. "
            f"Dead reckoning misses by {best_m['']:,.0f} m."
        )

    def labels(self, *splits: str) -> pd.DataFrame:
        return self.windows[self.windows["split"].isin(splits)].drop_duplicates("window")

    def pictures(self, captions: dict[str, str], prefix: str = "") -> list[Picture]:
        return [
            Picture(prefix + name, text, self.figures[name]) for name, text in captions.items() if self.figures[name]
        ]

    def metrics(self) -> dict[str, Any]:
        if self.left_out:
            return {"left_out": self.left_out}
        is_reckoned = self.scores["network"] == DEAD_RECKONING
        return self.choice | {
            "training_windows": len(self.labels(TRAIN, VALIDATION)),
            "test_windows": len(self.labels(TEST)),
            "epochs": self.epochs,
            "dead_reckoning": self.scores[is_reckoned].select_dtypes("number").iloc[0].to_dict(),
            "networks": self.scores[~is_reckoned].to_dict("records"),
        }


def first_chapter(
    experiment: Experiment, chosen: dict[str, Any], improvements: pd.DataFrame, split_ratios: pd.DataFrame
) -> Chapter:
    """Its sections 4.1 to 4.4."""
    if experiment.left_out:
        return Chapter([Section(_TITLE, [experiment.summary])], experiment.metrics())
    paper = TABLE_3[TABLE_3["network"].isin(experiment.scores["network"])]
    parts: list[Any] = [
        "The paper predicts one step ahead from a window of splined points. As published, its networks give scaled "
        "absolute positions. With relative targets, which we add, they give departures from dead reckoning.",
        experiment.summary,
        "A spline looks ahead, so these errors flatter every method, and do not compare with those above. "
        + experiment.caveat,
        Grid(
            "Table 3: errors for each axis. The paper's are from other flights. ± is a standard error over flights.",
            error_rows(pd.concat([paper, experiment.scores])),
            text_columns=2,
        ),
    ]
    if len(improvements):
        caption = "Table 4: how much of the second network's RMSE the first removes."
        parts.append(Grid(caption, _improvement_rows(improvements), text_columns=2, is_folded=True))
    sizes = {name.replace("_", " ").capitalize(): f"{value:.4g}" for name, value in chosen["hyperparameters"].items()}
    parts.append(Grid("Table 2: the hyperparameters that all networks were trained with.", [sizes], text_columns=0))
    captions = {
        "flight_paths": "Figure 8: the flights.",
        "search": f"The search, on short trainings of {DUAL_ATTENTION}. {_verdict(chosen)}",
        "loss_curves": "Figure 10: the loss after each epoch. The test loss is only watched, and chooses nothing.",
        "split_ratios": f"Figure 11: {DUAL_ATTENTION} as published. Each split tests on other flights, "
        "so the points also differ by chance.",
        "predicted_tracks": "Figures 13 to 15: the end of one test flight, each point predicted from those before it. "
        "For relative targets, the first two panels show only its sharpest turn.",
        "network_errors": "Figures 16 to 18: the errors of each network.",
        "attention": f"Mean attention of {DUAL_ATTENTION} on test windows.",
    }
    section = Section(_TITLE, parts + experiment.pictures(captions), experiment.choice["simulated"])
    searched = {name: chosen[name] for name in ("found_m", "given_m") if name in chosen}
    metrics = experiment.metrics() | {
        "hyperparameters": chosen["hyperparameters"],
        "search": searched | {"losses": experiment.candidates["loss"].tolist()} if searched else None,
        "improvements": improvements.to_dict("records"),
        "split_ratios": split_ratios.to_dict("records"),
    }
    return Chapter([section], metrics)


def second_chapter(experiment: Experiment) -> Chapter:
    """Its section 4.5."""
    if experiment.left_out:
        return Chapter([Section(_SECOND_TITLE, [experiment.summary])], experiment.metrics())
    parts: list[Any] = [
        "Section 4.5 repeats the comparison on other flights, with a search of its own for each network. "
        f"{experiment.summary} {experiment.caveat}",
        Grid("Errors for each axis. ± is a standard error over flights.", error_rows(experiment.scores), 2),
    ]
    if len(experiment.candidates):
        best = experiment.candidates.sort_values("loss").drop_duplicates("network").sort_index()
        rows = [
            {"Network": row["network"]}
            | {
                name.replace("_", " ").capitalize(): number(row.get(name), ".3g")
                for name in Hyperparameters.model_fields
            }
            for row in best.to_dict("records")
        ]
        parts.append(Grid("The hyperparameters that each search found.", rows, is_folded=True))
    captions = {
        "search": "The searches, on short trainings.",
        "predicted_tracks": "Figure 19: the end of one test flight, each point predicted from those before it.",
        "network_errors": "Figure 20: the errors of each network.",
    }
    section = Section(_SECOND_TITLE, parts + experiment.pictures(captions, "second_"), experiment.choice["simulated"])
    return Chapter([section], experiment.metrics())


def joined(first: Chapter, second: Chapter) -> Chapter:
    """Where the first is left out, so is the second, and that is said once."""
    sections = first.sections if "left_out" in first.metrics else [*first.sections, *second.sections]
    return Chapter(sections, {"paper": first.metrics | {"second_dataset": second.metrics}})


def error_rows(scores: pd.DataFrame) -> list[dict[str, str]]:
    """Dead reckoning first, then each network's runs together."""
    order = {name: place for place, name in enumerate([DEAD_RECKONING, *TABLE_3["network"]])}
    return [
        {"Network": row["network"], "Run": _RUNS[row["targets"]]}
        | {
            f"{kind.upper()} {_HEADINGS[axis]} ({UNITS[axis]})": number(
                row[f"{kind}_{axis}"], ".1f" if axis == "altitude" else ".2g"
            )
            for kind in ("rmse", "mae")
            for axis in AXES
        }
        | {"Mean distance (m)": give_or_take(row["distance_m"], row["distance_se_m"], ",.0f")}
        for row in sorted(scores.to_dict("records"), key=lambda row: order[row["network"]])
    ]


def _improvement_rows(improvements: pd.DataFrame) -> list[dict[str, str]]:
    return [
        {"Comparison": f"{row['network']} against {row['baseline']}", "Run": _RUNS[row["targets"]]}
        | {axis.capitalize(): number(row[f"rmse_{axis}"], "+.0%") for axis in AXES}
        for row in improvements.to_dict("records")
    ]


def _verdict(chosen: dict[str, Any]) -> str:
    if "found_m" not in chosen:
        return ""
    return (
        f"Trained in full, its best candidate missed by {chosen['found_m']:,.0f} m on validation flights, and the "
        f"hyperparameters in conf/ by {chosen['given_m']:,.0f} m. The better of the two was used."
    )
