"""What both pages, and the log, say."""

import pandas as pd

from airside.prediction.model import TrajectoryModel
from airside.prediction.splits import main_flights
from airside.readers.sources import InputFiles
from airside.reporting.words import counted, listed, number, short_name

MOST_DATASETS_DRAWN = 6
_HEADLINE_HORIZON_S = 120


def shown_horizon_s(horizons_s: pd.Series) -> int:
    return int(min(horizons_s.unique(), key=lambda horizon_s: abs(horizon_s - _HEADLINE_HORIZON_S)))


def caveats(read: pd.DataFrame) -> dict[str, str]:
    """By data set, what the layouts of its files warn of."""
    warned = read[read["caveat"] != ""].drop_duplicates(["dataset", "layout"])
    notes = "Layout '" + warned["layout"] + "': " + warned["caveat"]
    return notes.groupby(warned["dataset"]).agg(" ".join).to_dict()


def accuracy_sentence(scores: pd.DataFrame, simulated: bool) -> str:
    shown = [
        table[table["horizon_s"] == shown_horizon_s(table["horizon_s"])].iloc[0]
        for _, table in scores[scores["simulated"] == simulated].groupby("dataset")
    ]
    if not shown:
        return "No held-out flight has an outcome to score."
    errors = "; and ".join(
        f"{row['airside_m']:,.0f} m at {row['horizon_s']} s for {short_name(row['dataset'])}, "
        f"{number(row['position_ratio'])} of dead reckoning's"
        for row in shown
    )
    return f"On held-out {'simulated flights' if simulated else 'flights'}, the mean position error is {errors}."


def basis_of(files: InputFiles, flights: pd.DataFrame, model: TrajectoryModel) -> str:
    main = main_flights(flights)
    kind, others = "simulated flight" if main["simulated"].all() else "real flight", len(flights) - len(main)
    sentences = [
        f"This rests on {counted(len(main), kind)} ({listed(list(main['dataset'].unique()))}), "
        f"from {main['start'].min():%Y-%m-%d %H:%M} to {main['stop'].max():%Y-%m-%d %H:%M} UTC."
    ]
    if files.credit:
        sentences.append(f"Data: {files.credit}.")
    if model.is_trained:
        trained = ", ".join(f"{counted(count, 'flight')} of {name}" for name, count in model.trained_on.items())
        sentences.append(f"The model learnt from {trained}; only other flights are scored.")
    else:
        sentences.append(
            "With too few flights to learn from, each prediction lets the present turn and climb fade out."
        )
    if others:
        sentences.append(f"{counted(others, 'simulated flight')} are scored separately, and teach that model nothing.")
    return " ".join(sentences)


def aligned(rows: list[dict[str, str]]) -> list[str]:
    """A table as lines for the log."""
    widths = [max(len(name), *(len(row[name]) for row in rows)) for name in rows[0]]
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip() for line in lines]
