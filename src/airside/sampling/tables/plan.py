"""What is to be made of a table, checked before anything is trained."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from airside.errors import AirsideError, nearest
from airside.learning.splits import TEST, TRAIN
from airside.readers.labelled_table import LabelledTable, find_column, read_labelled_table
from airside.readers.sources import InputFiles
from airside.readers.table import plain
from airside.sampling.columns.coding import TableCoder
from airside.sampling.samplers.base import Sampler
from airside.sampling.samplers.methods import make_sampler
from airside.sampling.samplers.original_ctgan import check_installed
from airside.sampling.settings import PlanSettings, SamplerSettings
from airside.sampling.tables.splits import NEVER_HELD_OUT, held_out_folds, split_of

MOST_CLASSES = 50
MOST_NEW_ROWS = 1_000_000
# It trains in a moment and needs the fewest rows, so it serves where no comparison can choose.
FALLBACK = "smote"
_LEAST_FOR_NETWORKS = 10


@dataclass(frozen=True)
class Plan:
    """Each series covers the rows that have a label. Classes are named by their text, from the rarest up."""

    table: LabelledTable
    settings: PlanSettings
    labels: pd.Series
    folds: pd.Series
    groups: pd.Series
    group_column: str | None
    counts: dict[str, int]
    new_rows: dict[str, int]  # only the classes that get any
    too_rare: list[str]
    turn: int = 0  # of the folds that validate

    @cached_property
    def split(self) -> pd.Series:
        return split_of(self.folds, self.turn)

    @cached_property
    def scored_classes(self) -> list[str]:
        tested = set(self.labels[self.split == TEST])
        return [name for name in self.counts if name in tested]

    @property
    def shown_class(self) -> str:
        """The one that the figures of a comparison show: the rarest that is scored and gets new rows."""
        return next(name for name in self.new_rows if name in self.scored_classes)

    def part(self, *names: str) -> tuple[pd.DataFrame, pd.Series]:
        """The features and the labels of these parts of the split."""
        labels = self.labels[self.split.isin(names)]
        return self.table.rows.loc[labels.index].drop(columns=self.table.label), labels

    def sample(self, sampler: Sampler, new_rows: dict[str, int]) -> tuple[pd.DataFrame, pd.Series]:
        """Fit the sampler to the training part, and return only its new rows."""
        features, labels = self.part(TRAIN)
        totals = {name: int((labels == name).sum()) + count for name, count in new_rows.items()}
        rows, classes = sampler.set_params(sampling_strategy=totals).fit_resample(features, labels)
        return rows[len(labels) :], classes[len(labels) :]


def read_and_plan(files: InputFiles, label: str | None, settings: PlanSettings, seed: int, hold_out: bool) -> Plan:
    table = read_labelled_table(files, label, settings.text_columns, settings.day_first)
    return plan_table(table, settings, seed, hold_out)


def plan_table(table: LabelledTable, settings: PlanSettings, seed: int, hold_out: bool) -> Plan:
    labels = table.rows[table.label].dropna().astype(str)
    counts = labels.value_counts().sort_index().sort_values(kind="stable").to_dict()
    if not 1 <= len(counts) <= MOST_CLASSES:
        raise AirsideError(
            f"label: '{table.label}' has {len(counts):,} different values, and a column of classes has from 1 to "
            f"{MOST_CLASSES}. Name another column, or put its values into bands."
        )
    if settings.method == "original_ctgan":
        check_installed()
    # Only the fewest rows that it needs matter here, and no setting of a network changes those.
    method = FALLBACK if settings.method == "best" else settings.method
    sampler = make_sampler(method, SamplerSettings(smote_neighbours=settings.smote_neighbours), seed)
    group_column, groups = _groups(table, settings.group)
    folds = pd.Series(NEVER_HELD_OUT, labels.index)
    if hold_out:
        folds = held_out_folds(labels, groups[labels.index], max(sampler.min_class_rows, _LEAST_FOR_NETWORKS), seed)
    training = labels[split_of(folds, turn=0) == TRAIN].value_counts().to_dict()
    _check_class_rows(counts, settings)
    new_rows = rows_to_add(training, counts, settings)
    too_rare = [name for name in new_rows if counts[name] < sampler.min_class_rows]
    if settings.rare_classes == "refuse":
        try:
            sampler.check_class_rows({name: counts[name] for name in too_rare})
        except AirsideError as error:
            raise AirsideError(f"{error} To leave it as it is, set augmentation.rare_classes=keep.") from None
    new_rows = {name: count for name, count in new_rows.items() if name not in too_rare}
    plan = Plan(table, settings, labels, folds, groups[labels.index], group_column, counts, new_rows, too_rare)
    TableCoder(plan.part(TRAIN)[0])  # refuses what no sampler could learn from
    return plan


def _check_class_rows(counts: dict[str, int], settings: PlanSettings) -> None:
    for name, total in settings.class_rows.items():
        if name not in counts:
            raise AirsideError(
                f"augmentation.class_rows: there is no class '{name}'. Did you mean '{nearest(name, counts)}'?"
            )
        if total < counts[name]:
            raise AirsideError(
                f"augmentation.class_rows: '{name}' has {counts[name]:,} rows, and none is ever removed."
            )


def rows_to_add(training: dict[str, int], counts: dict[str, int], settings: PlanSettings) -> dict[str, int]:
    """New rows join the training part, so that is what they balance. `class_rows` counts the whole table's `counts`."""
    usual = settings.rows_per_class or (0 if settings.class_rows else max(training.values()))
    more = {name: usual - training[name] for name in counts}
    more |= {name: total - counts[name] for name, total in settings.class_rows.items()}
    new_rows = {name: count for name, count in more.items() if count > 0}
    if sum(new_rows.values()) > MOST_NEW_ROWS:
        raise AirsideError(
            f"That would make {sum(new_rows.values()):,} new rows, and the limit is {MOST_NEW_ROWS:,}. "
            "Set a lower augmentation.rows_per_class."
        )
    return new_rows


def _groups(table: LabelledTable, name: str | None) -> tuple[str | None, pd.Series]:
    """The column whose rows must not be parted, and each row's group. A row given twice is never parted from itself."""
    rows, others = table.rows, table.rows.columns.drop(table.label)
    found = [find_column(name, others, "augmentation.group")] if name else [c for c in others if plain(c) == "flightid"]
    alone = pd.Series(pd.factorize(pd.util.hash_pandas_object(rows, index=False))[0], rows.index)
    if alone.nunique() < len(rows) / 2:  # so coarse a table that rows are equal by chance
        alone = pd.Series(range(len(rows)), rows.index)
    if not found:
        return None, alone
    named = pd.factorize(rows[found[0]])[0]
    return found[0], alone.where(named < 0, len(rows) + named)
