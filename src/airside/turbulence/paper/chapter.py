"""The paper's part of the validation page. Tables and figures go by their numbers in the paper."""

from typing import Any

import pandas as pd

from airside.reporting.page import Chapter, Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, give_or_take, number
from airside.turbulence.classes import PAPER_CLASSES
from airside.turbulence.paper.comparison import AUGMENTED, CONTROL, PLAIN, XGBOOST
from airside.turbulence.paper.evaluation import FOUR_CLASSIFIERS, REFERENCES
from airside.turbulence.paper.labelling import LABEL
from airside.turbulence.report.crews import confusion_grid, pilot_sentence
from airside.turbulence.results.pilot_check import MATCHED, pilot_metrics

_CAPTIONS = {
    "sampler_figure": "Figures 6 and 7. The sampler's training, and its rows against the training rows of their class.",
    "f1_figure": "Figure 8. Each classifier was trained on the augmented rows.",
    "scores_figure": "Figure 9. Precision, recall and F1 are means over the classes.",
    "block_figure": "Figure 10. Each sector's number and EDR, with any classifier that gives it another class.",
    "crew_figure": "Figure 11. The class that each crew reported, and that of the paper's XGBoost.",
    "shap_figure": "SHAP values of the paper's XGBoost on test sectors. The paper has no such figure.",
}


def paper_chapter(
    *,
    scores: pd.DataFrame,
    facts: dict[str, Any],
    control_facts: dict[str, Any],
    quality: pd.DataFrame,
    block: pd.DataFrame,
    crew_check: pd.DataFrame,
    figures: dict[str, bytes],
) -> Chapter:
    pictures = {
        name: Picture(f"paper_{name.removesuffix('_figure')}", _CAPTIONS[name], png) for name, png in figures.items()
    }
    samplers = {PLAIN: "none", AUGMENTED: facts["method"].upper(), CONTROL: control_facts["method"].upper()}
    by_class = quality.drop_duplicates(LABEL).set_index(LABEL)
    sections = [
        _sampler_section(facts, quality, by_class, pictures["sampler_figure"]),
        _classifiers_section(scores, samplers, pictures),
        _block_section(block, pictures["block_figure"]),
        _crew_section(crew_check, pictures["crew_figure"]),
    ]
    metrics = {
        "classifiers": scores.to_dict("records"),
        "augmentation": _counts(facts) | {"refit_share_by_class": by_class["refit_share"].to_dict()},
        "control_augmentation": _counts(control_facts),
        "block_errors": _block_errors(block),
        "pilot_reports": pilot_metrics(crew_check),
    }
    return Chapter(sections, {"paper": metrics})


def _counts(facts: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in facts.items() if name != "losses"}


def _sampler_section(facts: dict[str, Any], quality: pd.DataFrame, by_class: pd.DataFrame, picture: Picture) -> Section:
    sampler, before = facts["method"].upper(), facts["rows_before"]
    rows = [
        {
            "Class": name,
            "Before": f"{before.get(name, 0):,}",
            "Share": f"{before.get(name, 0) / sum(before.values()):.0%}",
            "After": f"{facts['rows_after'].get(name, 0):,}",
            "New rows that refit to it": number(by_class["refit_share"].get(name), ".1%"),
        }
        for name in PAPER_CLASSES
    ]
    caption = f"Figure 4 and Table 5. Training rows before and after the {sampler}. The paper has 72%, 19% and 9%."
    parts: list[Any] = [Grid(caption, rows)]
    parts += [f"Class {name} had too few rows to learn from, and was kept as it was." for name in facts["too_rare"]]
    if len(quality):
        mean, deviation = quality[["mean_error", "deviation_error"]].abs().max()
        parts.append(
            f"The means of the new rows are off by up to {number(mean, '.0%')}, and their standard deviations by up "
            f"to {number(deviation, '.0%')}. The paper's means are mostly within 6%."
        )
    return Section(f"The paper: {sampler}", [*parts, picture], simulated=True)


def _classifiers_section(scores: pd.DataFrame, samplers: dict[str, str], pictures: dict[str, Picture]) -> Section:
    on_label, on_truth = (scores[scores["reference"] == reference] for reference in REFERENCES)
    xgboost = on_truth[on_truth["classifier"] == XGBOOST].set_index("training_set")
    plain, augmented = xgboost.loc[PLAIN], xgboost.loc[AUGMENTED]
    helps = augmented["accuracy"] - plain["accuracy"] > augmented["accuracy_se"]
    accuracies = [
        _names(label, samplers)
        | {
            "Training rows": f"{label['training_rows']:,}" if label["training_rows"] else "–",
            "Against the label": give_or_take(label["accuracy"], label["accuracy_se"], ".3f"),
            "Against true EDR": give_or_take(truth["accuracy"], truth["accuracy_se"], ".3f"),
            "On the scans": number(label["agreement_on_scans"], ".3f"),
        }
        for label, truth in zip(on_label.to_dict("records"), on_truth.to_dict("records"), strict=True)
    ]
    parts: list[Any] = [
        "The paper labels each sector by a Kolmogorov fit to its ten lags, and teaches a classifier that label from "
        "those lags. Agreement with the label is therefore high, and says little. Against the true class, its "
        f"XGBoost scores {plain['accuracy']:.3f} without augmentation and {augmented['accuracy']:.3f} with the "
        f"{samplers[AUGMENTED]}, which {'helps' if helps else 'does not help by more than chance'}. "
        "The paper reports 0.74 and 0.89 against its label.",
        Grid(
            f"Accuracy on {plain['test_sectors']:,} test sectors, ± a standard error over fields. The last column is "
            f"agreement with the fit on {plain['scan_sectors']:,} sectors of the scans given at training.",
            accuracies,
            text_columns=2,
        ),
        *(_per_class(scores, reference, samplers) for reference in REFERENCES),
        *(pictures[name] for name in ("f1_figure", "scores_figure", "shap_figure")),
    ]
    return Section("The paper: classifiers", parts, simulated=True)


def _names(row: dict[Any, Any], samplers: dict[str, str]) -> dict[str, str]:
    return {"Classifier": row["classifier"], "Augmentation": samplers[row["training_set"]]}


def _per_class(scores: pd.DataFrame, reference: str, samplers: dict[str, str]) -> Grid:
    rows = [
        _names(row, samplers)
        | {
            name.capitalize(): " / ".join(number(row[f"{name}_{score}"]) for score in ("precision", "recall", "f1"))
            for name in PAPER_CLASSES
        }
        for row in scores[scores["reference"] == reference].to_dict("records")
    ]
    caption = f"Table 7. Precision / recall / F1 of each class, against {REFERENCES[reference]}."
    return Grid(caption, rows, text_columns=2, is_folded=True)


def _block_errors(block: pd.DataFrame) -> dict[str, int]:
    return {name: int((block[name] != block[LABEL]).sum()) for name in FOUR_CLASSIFIERS.values()}


def _block_section(block: pd.DataFrame, picture: Picture) -> Section:
    title = "The paper: one block of sectors"
    if block.empty:
        return Section(title, ["Left out, because no sector of the scans has enough signal."])
    errors = ", ".join(f"{name} in {count}" for name, count in _block_errors(block).items())
    rows = [
        {"Sector": str(row["number"]), "EDR": f"{row['edr_paper_fit']:.3f}", "The fit": row[LABEL]}
        | {name: row[name] for name in FOUR_CLASSIFIERS.values()}
        for row in block.to_dict("records")
    ]
    parts: list[Any] = [
        f"In the roughest block of {counted(len(block), 'sector')}, of scan {block['scan_id'].iloc[0]}, the "
        f"classifiers differ from the fit as follows: {errors}. Of its 36 sectors, the paper reports 6, 8, 9 and 11."
        + (" All of these sectors are of one class, so this is an easy test." if block[LABEL].nunique() == 1 else ""),
        picture,
        Grid("Table 8. The class of each sector by the fit and by each classifier.", rows, is_folded=True),
    ]
    return Section(title, parts, bool(block["simulated"].any()))


def _crew_section(checked: pd.DataFrame, picture: Picture) -> Section:
    matched = checked[checked["outcome"] == MATCHED]
    parts: list[Any] = [f"Here the class is that of the paper's XGBoost. {pilot_sentence(checked)}"]
    if len(matched):
        parts += [
            "Of its 18 reports, the paper agrees with 78%, with 3 misses and 1 false alarm.",
            picture,
            confusion_grid(matched, "Figure 12. Matched reports by class.", PAPER_CLASSES),
        ]
    return Section("The paper: crew reports", parts, bool(checked["simulated"].any()))
