"""The sections that compare the samplers."""

from typing import Any

from airside.learning.splits import TEST, TRAIN, VALIDATION
from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, give_or_take, number
from airside.sampling.report import charts
from airside.sampling.report.words import METHOD_NAMES, in_sentence
from airside.sampling.tables.choice import Choice
from airside.sampling.tables.comparison import NONE, REPETITION, REWEIGHTING


def verdict(row: dict[str, Any]) -> str:
    """What a method's gain amounts to."""
    if abs(row["gain"]) <= 2 * row["gain_se"]:
        return "a change within chance"
    return "a gain beyond chance" if row["gain"] > 0 else "a loss beyond chance"


def _spread(row: dict[str, Any], name: str, layout: str = ".3f") -> str:
    return give_or_take(row[name], row[f"{name}_sd"], layout)


def gain_section(choice: Choice, origin: str) -> Section:
    facts, by_method = choice.trained_on, {row["method"]: row for row in choice.scores}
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
            f"{origin}LightGBM and the samplers learnt from {rows[TRAIN]:,} rows. Another {rows[VALIDATION]:,} rank "
            f"the methods, and {rows[TEST]:,} test them. Each seed has the same test rows, but other validation "
            f"rows. {parted}",
            f"The highest validation score is that of {in_sentence(leader)}.{advice.get(leader, '')}",
            Picture(
                "gain",
                "Bars are two standard errors, over the seeds and the draw of the test rows.",
                charts.gains(choice.scores),
            ),
            Grid(
                f"Means over the classes, ± a standard deviation over {counted(facts['seeds'], 'seed')}. Average "
                "precision needs no threshold, so it shows whether the classifier knows more or only calls rare "
                "classes more often.",
                [
                    {
                        "Method": METHOD_NAMES[method],
                        "Validation F1": _spread(row, "validation_f1"),
                        "Test F1": _spread(row, "f1"),
                        "Average precision": _spread(row, "average_precision"),
                        f"Recall of '{rarest}'": _spread(row, "rare_recall", ".2f"),
                        "Gain in test F1": "" if method == NONE else f"{number(row['gain'], '+.3f')}, {verdict(row)}",
                    }
                    for method, row in by_method.items()
                ],
            ),
        ],
    )


def fidelity_section(choice: Choice) -> Section:
    samplers = [row for row in choice.scores if "mmd" in row]
    makers = [row for row in samplers if row["method"] != REPETITION] or samplers
    closest, nearest = min(makers, key=lambda row: row["mmd"]), min(makers, key=lambda row: row["nearness"])
    return Section(
        "How the samplers' rows compare",
        [
            "MMD compares the whole distribution of new rows with that of held-out real rows, and MED only their "
            "means. Lower is closer. Real training rows do not score 0 either: repetition shows what they score. "
            f"The lowest MMD of new rows is that of {in_sentence(closest['method'])}, {closest['mmd']:.3f}.",
            "Nearness is the median distance from a new row to the nearest training row, over the same for held-out "
            "real rows. At 0 the rows are copies, and at 1 they are as new as real ones. "
            f"The nearest are those of {in_sentence(nearest['method'])}, at {number(nearest['nearness'])}.",
            Grid(
                "Means over the held-out classes that got new rows, ± a standard deviation over the seeds.",
                [
                    {
                        "Sampler": METHOD_NAMES[row["method"]],
                        "MMD": _spread(row, "mmd"),
                        "MED": _spread(row, "med"),
                        "Exact copies": f"{row['copies']:.1%}",
                        "Nearness": _spread(row, "nearness", ".2f"),
                    }
                    for row in samplers
                ],
            ),
            *pictures_of_rows(choice.pictures, ""),
            Picture(
                "nearness",
                f"Rows of '{choice.pictures['class']}': the median, the middle half, and all but 5% at each end.",
                charts.nearness(choice.pictures["methods"]),
            ),
        ],
    )


def pictures_of_rows(pictures: dict[str, Any], prefix: str) -> list[Picture]:
    """Density plots, and the loss curves of the samplers that have any."""
    drawn, methods = [], pictures.get("methods", {})
    if pictures.get("real"):
        caption = f"New rows of '{pictures['class']}' beside its real training rows, in the first columns."
        drawn.append(Picture(f"{prefix}densities", caption, charts.densities(pictures["real"], methods)))
    if curves := {method: each["losses"] for method, each in methods.items() if each["losses"]}:
        caption = "Adversarial training. A CTGAN critic's loss nears 0 where it cannot tell new rows from real."
        drawn.append(Picture(f"{prefix}losses", caption, charts.losses(curves)))
    return drawn
