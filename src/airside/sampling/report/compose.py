"""Put the report together, opening with the answer."""

from typing import Any

from airside.learning.splits import TRAIN
from airside.readers.sources import InputFiles
from airside.reporting.page import Grid, Report, Section
from airside.reporting.style import Picture
from airside.reporting.viewer import Cases
from airside.reporting.words import counted, listed, number
from airside.sampling.report import charts
from airside.sampling.report.validation import gain_sentence, is_within_chance
from airside.sampling.report.words import METHOD_NAMES
from airside.sampling.settings import NONE
from airside.sampling.tables.choice import Choice
from airside.sampling.tables.plan import Plan
from airside.sampling.tables.result import Made

_TREATMENTS = {
    "number": "Numbers",
    "integer": "Whole numbers",
    "time": "Dates, times and durations",
    "category": "Categories",
    "identifier": "Identifiers or free text, taken from the nearest real row of the class",
    "constant": "Constants",
}


def compose_report(
    files: InputFiles,
    plan: Plan,
    choice: Choice,
    made: Made,
    cases: Cases,
    record: dict[str, Any],
    is_compared_now: bool,
) -> Report:
    scores = {row["method"]: row for row in choice.scores} if is_compared_now and plan.new_rows else {}
    score = scores.get(made.method)
    figures = _figures(plan, made, score)
    tiles = {
        "Rarest class, as given": f"{min(plan.counts.values()) / len(plan.labels):.1%}",
        "With the new rows": f"{figures['Rarest class with the new rows (%)']:.1f}%",
        **({"Macro F1, without and with": f"{scores[NONE]['f1']:.3f} → {score['f1']:.3f}"} if score else {}),
        **({"Sampler": METHOD_NAMES[made.method]} if plan.new_rows else {}),
    }
    sections = [
        _rows_section(plan, made),
        *([Section("New rows against real ones", [cases], made.simulated)] if len(cases.rows) else []),
        _columns_section(plan, made, choice.left_out if is_compared_now else []),
    ]
    return Report(
        title="Augmentation",
        headline=_headline(plan, score),
        basis=_basis(files, plan, made),
        simulated=made.simulated,
        key_figures=tiles,
        sections=sections,
        notices=[*([gain_sentence(choice, made.method)] if score else []), *_notices(plan, figures)],
        headline_metrics=figures,
        tables={"augmentation/augmented.csv": "the given rows, and then the new ones, marked as synthetic"},
        metrics={
            "method": made.method,
            "label": plan.table.label,
            "rows_before": plan.counts,
            "rows_after": {name: count + plan.new_rows.get(name, 0) for name, count in plan.counts.items()},
            "too_rare": plan.too_rare,
            "columns": made.kinds,
            "new_rows": made.measures,
            "compared_on": choice.trained_on,
            "scores": choice.scores,
            "left_out": choice.left_out,
        },
        record=record,
    )


def _figures(plan: Plan, made: Made, score: dict[str, Any] | None) -> dict[str, Any]:
    after = [count + plan.new_rows.get(name, 0) for name, count in plan.counts.items()]
    new = sum(plan.new_rows.values())
    copies = sum(row["copies"] * plan.new_rows[row["class"]] for row in made.measures)
    return {
        "Rarest class with the new rows (%)": 100 * min(after) / sum(after),
        "Gain in macro F1": score["gain"] if score else None,
        "New rows that are copies (%)": 100 * copies / new if new else None,
    }


def _headline(plan: Plan, score: dict[str, Any] | None) -> str:
    given, new = len(plan.table.rows), sum(plan.new_rows.values())
    if not new:
        why = "the classes that need some are too rare" if plan.too_rare else "each class has as many as were asked for"
        return f"No rows were added to the {given:,}: {why}."
    classes = "1 class" if len(plan.new_rows) == 1 else f"{len(plan.new_rows)} classes"
    added = (
        f"{counted(new, 'synthetic row')} {'was' if new == 1 else 'were'} added to the {given:,} given, in {classes}"
    )
    if not score:
        return f"{added}."
    effect = "makes no clear difference to" if is_within_chance(score) else "helps" if score["gain"] > 0 else "harms"
    return f"{added}, which {effect} a classifier on rows that it has not seen."


def _notices(plan: Plan, figures: dict[str, Any]) -> list[str]:
    notices = [] if plan.new_rows else ["augmentation.rows_per_class asks for more."]
    if plan.too_rare:
        notices.append(f"Too rare to learn from, and kept as given: {listed([repr(name) for name in plan.too_rare])}.")
    if (copies := figures["New rows that are copies (%)"] or 0) >= 1:
        notices.append(f"{copies:.0f}% of the new rows are exact copies of given ones.")
    return notices


def _basis(files: InputFiles, plan: Plan, made: Made) -> str:
    training = int((plan.split == TRAIN).sum())
    return (
        f"This rests on {counted(len(plan.table.rows), 'simulated row' if made.simulated else 'row')} of {files.name}, "
        f"classed by '{plan.table.label}'. "
        + (f"Data: {files.credit}. " if files.credit else "")
        + (
            f"New rows are made from the {training:,} training rows alone, so the others can still test a model. "
            "With --tags=apply they are made from all."
            if training < len(plan.labels)
            else "New rows are made from all of them."
        )
    )


def _rows_section(plan: Plan, made: Made) -> Section:
    measures = {row["class"]: row for row in made.measures}
    training = plan.part(TRAIN)[1].value_counts()
    rows = []
    for name, count in plan.counts.items():
        more, measure = plan.new_rows.get(name, 0), measures.get(name, {})
        rows.append(
            {
                "Class": name,
                "Given": f"{count:,}",
                "New": f"{more:,}",
                "To train on": f"{training[name] + more:,}",
                "In all": f"{count + more:,}",
                "MMD": number(measure.get("mmd"), ".3f"),
                "MED": number(measure.get("med"), ".3f"),
                "Exact copies": number(measure.get("copies"), ".1%"),
                "Nearness": number(measure.get("nearness")),
            }
        )
    caption = (
        "MMD and MED are 0 where new rows are spread just like the class's held-out rows or, if it has none, its "
        "training rows. Nearness is 0 for copies, and 1 for rows as far from the training rows as real ones are."
    )
    return Section("The rows written", [Grid(caption, rows), *_pictures(made.pictures)])


def _pictures(numbers: dict[str, Any]) -> list[Picture]:
    pictures = []
    if numbers.get("real"):
        densities = charts.densities(numbers["real"], numbers["methods"])
        pictures.append(Picture("written_densities", charts.densities_caption(numbers["class"]), densities))
    if losses := charts.losses(numbers.get("methods", {})):
        pictures.append(Picture("written_losses", charts.LOSSES_CAPTION, losses))
    return pictures


def _columns_section(plan: Plan, made: Made, left_out: list[str]) -> Section:
    unlabelled = len(plan.table.rows) - len(plan.labels)
    held_out = set(plan.labels[plan.split != TRAIN])
    notes = [f"Rows with no label are kept, but not learnt from: {unlabelled:,}."] if unlabelled else []
    notes += [f"'{name}' has too few rows to learn from, and is kept as it is." for name in plan.too_rare]
    notes += [
        f"'{name}' has too few rows to hold any out, and is not scored."
        for name in plan.counts
        if held_out and name not in held_out
    ]
    notes += [*left_out, *made.renamed]
    treatments = [
        {"Treated as": treatment, "Columns": ", ".join(name for name, each in made.kinds.items() if each == kind)}
        for kind, treatment in _TREATMENTS.items()
        if kind in made.kinds.values()
    ]
    caption = "A column of codes that was read as numbers belongs in augmentation.text_columns."
    return Section("Columns, and what was left out", [Grid(caption, treatments, 2), notes or "Nothing was left out."])
