"""How well the methods do on simulated fields that training never saw."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from airside.reporting import style
from airside.reporting.page import Chapter, Grid, Report, Section
from airside.reporting.words import counted, give_or_take, number
from airside.turbulence.report.maps import EDR_LABEL
from airside.turbulence.report.shear_scores import shear_scores_section
from airside.turbulence.simulator.fields import HARDEST_CASE
from airside.turbulence.training.scores import BOTH_KINDS

METHOD_NAMES = {"pooled": "Airside (pooled)", "corrected_fit": "Pulse-corrected fit", "paper": "The paper's fit"}
_KIND_NAMES = {
    BOTH_KINDS: "Uniform and patchy",
    "uniform": "Uniform",
    "patchy": "Patchy",
    HARDEST_CASE: "Sheared, noise correlated",
}
_EXAMPLES = 1200


def pulse_case(scans: pd.DataFrame) -> str:
    """Which test fields are like these scans."""
    return "withheld" if scans["pulse_ns"].isna().any() else "known"


def _ordinary_case(scores: pd.DataFrame, pulse: str) -> pd.DataFrame:
    return scores[(scores["kind"] == BOTH_KINDS) & (scores["pulse"] == pulse)].set_index("method")


def accuracy_sentence(scores: pd.DataFrame, pulse: str) -> str:
    case = _ordinary_case(scores, pulse)
    if case.empty:
        return f"No simulated test field with the pulse {pulse} had a good signal, so the accuracy is unknown."
    error = case["median_error"].map(lambda share: number(share, ".1%"))
    return (
        f"In simulated turbulence, uniform and patchy, with the pulse {'known' if pulse == 'known' else 'unknown'}, "
        f"the median error of EDR is {error['pooled']} for the pooled method, against {error['corrected_fit']} for a "
        f"pulse-corrected fit and {error['paper']} for the paper's fit."
    )


def score_metrics(scores: pd.DataFrame, by_instrument: pd.DataFrame) -> dict[str, Any]:
    return {"simulated": True, "scores": scores.to_dict("records"), "by_instrument": by_instrument.to_dict("records")}


def validation_page(
    scores: pd.DataFrame,
    by_instrument: pd.DataFrame,
    figure: bytes,
    scans: pd.DataFrame,
    credit: str,
    paper: Chapter | None,
    shear_scores: pd.DataFrame,
) -> Report:
    pulse = pulse_case(scans)
    case = _ordinary_case(scores, pulse).reindex(METHOD_NAMES)
    rows = [
        {"Fields": f"{_KIND_NAMES[row['kind']]}, pulse {row['pulse']}", "Method": METHOD_NAMES[row["method"]]}
        | _score_cells(row)
        for row in scores.to_dict("records")
    ]
    parts: list[Any] = [
        style.Picture("against_truth", "Test sectors of all kinds, with the pulse known or withheld.", figure),
        Grid(
            "Against true EDR, where the signal is good; no_data there counts as a miss. ± is a standard error over "
            "fields. Intervals should cover 0.90. The last rows have sheared turbulence (Mann's Γ = 3.9), noise that "
            "correlates by 0.3 between gates, and a stated pulse that is out by a fifth, all at once.",
            rows,
            text_columns=2,
        ),
    ]
    if len(by_instrument) > 1:
        scored = by_instrument.dropna(subset="fields").to_dict("records")
        rows = [{"Instrument": row["instrument"]} | _score_cells(row) for row in scored]
        parts.append(Grid("The pooled method on each instrument, over all kinds of field.", rows))
    not_run = Section("The paper", ["Its experiments were not run for these scans. A run with no --tags adds them."])
    return Report(
        title="Turbulence: validation",
        headline=accuracy_sentence(scores, pulse),
        basis=(
            "Real scans come with no true EDR, so the methods are scored on a simulator that is set to the same "
            f"instruments, on {counted(int(by_instrument['fields'].sum()), 'sweep')} that training never saw. Their "
            "turbulence is isotropic; the table's last rows try harder sweeps. Errors in real air will be larger."
        )
        + (f" Scans: {credit}." if credit else ""),
        simulated=True,
        key_figures={
            "Median error": number(case.loc["pooled", "median_error"], ".1%"),
            "That of a pulse-corrected fit": number(case.loc["corrected_fit", "median_error"], ".1%"),
            "Right class": number(case.loc["pooled", "accuracy"], ".1%"),
            "90% intervals cover": number(case.loc["pooled", "coverage"], ".0%"),
        },
        sections=[
            Section("Accuracy", parts, simulated=True),
            shear_scores_section(shear_scores),
            *(paper.sections if paper else [not_run]),
        ],
        metrics=score_metrics(scores, by_instrument)
        | {"shear": shear_scores.to_dict("records")}
        | (paper.metrics if paper else {}),
        is_mixed=paper is not None and not scans["simulated"].all(),
        page="validation",
    )


def _score_cells(row: dict[Any, Any]) -> dict[str, str]:
    return {
        "Median error": give_or_take(row["median_error"], row["median_error_se"], ".1%"),
        "In 80% of fields": " to ".join(number(row[f"median_error_field_{end}"], ".0%") for end in ("p10", "p90")),
        "Bias": number(row["bias"], "+.1%"),
        "Accuracy": give_or_take(row["accuracy"], row["accuracy_se"], ".3f"),
        "Severe recall": number(row["severe_recall"]),
        "Interval covers": number(row["coverage"]),
        "Its width": number(row["relative_width"], ".0%"),
    }


@style.styled
def against_truth(estimates: pd.DataFrame) -> Figure:
    figure = style.new_figure(3.9)
    for axes, (method, name) in zip(figure.subplots(1, 3, sharey=True), METHOD_NAMES.items(), strict=True):
        rows = estimates[estimates["good_signal"] & (estimates["method"] == method)]
        rows = rows.sample(min(_EXAMPLES, len(rows)), random_state=0)
        axes.plot(rows["true_edr"], rows["edr"], ".", markersize=2.5, alpha=0.5)
        axes.axline((0, 0), slope=1, color=style.INK, linewidth=0.8)
        axes.set(title=name, xlabel=f"True {EDR_LABEL}", xlim=(0, 1.2), ylim=(0, 1.2), aspect="equal")
    figure.axes[0].set_ylabel(f"Estimated {EDR_LABEL}")
    style.mark_simulated(figure)
    return figure
