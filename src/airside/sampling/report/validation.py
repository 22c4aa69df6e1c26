"""How the samplers compare on held-out rows."""

from typing import Any

from airside.learning.splits import TEST, TRAIN, VALIDATION
from airside.readers.sources import InputFiles
from airside.reporting.page import Chapter, Grid, Report, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, give_or_take, number
from airside.sampling.report.words import METHOD_NAMES, in_sentence
from airside.sampling.settings import NONE, REPETITION, REWEIGHTING
from airside.sampling.tables.choice import Choice
from airside.sampling.tables.plan import Plan
from airside.sampling.tables.result import is_simulated


def validation_page(
    files: InputFiles, plan: Plan, choice: Choice, gain_figure: bytes, nearness_figure: bytes, paper: Chapter | None
) -> Report:
    sections = [_gain_section(choice, gain_figure)] if choice.scores else []
    sections += [_copies_section(choice, plan.shown_class, nearness_figure)] if nearness_figure else []
    not_run = Section("The paper", ["Its measures were not taken for this table. A run with no --tags adds them."])
    f1 = {row["method"]: row["f1"] for row in choice.scores}
    return Report(
        title="Augmentation: validation",
        headline=" ".join(filter(None, [gain_sentence(choice, choice.method), *choice.left_out])),
        basis=f"This rests on {files.name}, classed by '{plan.table.label}'."
        + (f" Data: {files.credit}." if files.credit else ""),
        simulated=files.simulated or is_simulated(plan),
        key_figures={
            f"Macro F1: {in_sentence(method)}": f"{f1[method]:.3f}"
            for method in (choice.method, NONE, REWEIGHTING)
            if method in f1
        },
        sections=[*sections, *(paper.sections if paper else [not_run])],
        metrics={"compared_on": choice.trained_on, "scores": choice.scores} | (paper.metrics if paper else {}),
        page="validation",
    )


def gain_sentence(choice: Choice, method: str) -> str:
    """Empty if the method was not scored."""
    scores = {row["method"]: row for row in choice.scores}
    if method not in scores:
        return ""
    return (
        f"With {in_sentence(method)}, a classifier's macro F1 on held-out rows goes from {scores[NONE]['f1']:.3f} to "
        f"{scores[method]['f1']:.3f}, {verdict(scores[method])}; reweighting gives {scores[REWEIGHTING]['f1']:.3f}."
    )


def is_within_chance(row: dict[str, Any]) -> bool:
    return abs(row["gain"]) <= 2 * row["gain_se"]


def verdict(row: dict[str, Any]) -> str:
    """What a method's gain amounts to."""
    if is_within_chance(row):
        return "a change within chance"
    return "a gain beyond chance" if row["gain"] > 0 else "a loss beyond chance"


def spread(row: dict[Any, Any], name: str, layout: str = ".3f") -> str:
    return give_or_take(row[name], row[f"{name}_sd"], layout)


def _gain_section(choice: Choice, figure: bytes) -> Section:
    facts = choice.trained_on
    rows, rarest = facts["rows"], facts["scored_classes"][0]
    parted = (
        f"Rows of one '{facts['group']}' are never parted."
        if facts["group"]
        else (
            "Rows were dealt out at random. If several come from one flight or day, name that column in "
            "augmentation.group, or these scores will flatter every method."
        )
    )
    leader = max(choice.scores, key=lambda row: row["validation_f1"])["method"]
    advice = {
        NONE: " No sampler beats the table as it is, so this classifier has no use for new rows.",
        REPETITION: " No sampler beats plain copies, which augmentation.method=repetition gives.",
        REWEIGHTING: " No sampler beats it, so weights on the classes serve this classifier without any new rows.",
    }
    return Section(
        "Does it help a classifier?",
        [
            f"LightGBM and the samplers learnt from {rows[TRAIN]:,} rows. Another {rows[VALIDATION]:,} rank "
            f"the methods, and {rows[TEST]:,} test them. Each seed has the same test rows, but other validation "
            f"rows. {parted}",
            f"The highest validation score is that of {in_sentence(leader)}.{advice.get(leader, '')}",
            Picture(
                "gain",
                "Bars are two standard errors, over the seeds and the draw of the test rows.",
                figure,
            ),
            Grid(
                f"Means over the classes, ± a standard deviation over {counted(facts['seeds'], 'seed')}. Average "
                "precision needs no threshold, so it shows whether the classifier knows more or only calls rare "
                "classes more often.",
                [gain_cells(row, rarest) for row in choice.scores],
            ),
        ],
    )


def gain_cells(row: dict[Any, Any], rarest_class: str) -> dict[str, str]:
    return {
        "Method": METHOD_NAMES[row["method"]],
        "Validation F1": spread(row, "validation_f1"),
        "Test F1": spread(row, "f1"),
        "Average precision": spread(row, "average_precision"),
        f"Recall of '{rarest_class}'": spread(row, "rare_recall", ".2f"),
        "Gain in test F1": "" if row["method"] == NONE else f"{number(row['gain'], '+.3f')}, {verdict(row)}",
    }


def copies_cells(row: dict[Any, Any]) -> dict[str, str]:
    return {"Exact copies": f"{row['copies']:.1%}", "Nearness": spread(row, "nearness", ".2f")}


def _copies_section(choice: Choice, shown_class: str, figure: bytes) -> Section:
    samplers = [row for row in choice.scores if "nearness" in row]
    caption = f"Rows of '{shown_class}': the median, the middle half, and all but 5% at each end."
    return Section(
        "Are the new rows copies?",
        [
            "Nearness is the median distance from a new row to the nearest training row, over the same for held-out "
            "real rows. At 0 the rows are copies, and at 1 they are as new as real ones. Well above 1, they are "
            "unlike the real rows.",
            Grid(
                "Means over the held-out classes that got new rows, ± a standard deviation over the seeds.",
                [{"Sampler": METHOD_NAMES[row["method"]]} | copies_cells(row) for row in samplers],
            ),
            Picture("nearness", caption, figure),
        ],
    )
