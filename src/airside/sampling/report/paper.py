"""What the paper on severe weather measures of its samplers: MMD and MED, the encodings, densities and losses."""

from typing import Any

import pandas as pd

from airside.reporting.page import Chapter, Grid, Section
from airside.reporting.style import Picture
from airside.sampling.report.charts import LOSSES_CAPTION, densities_caption
from airside.sampling.report.validation import copies_cells, gain_cells, spread
from airside.sampling.report.words import METHOD_NAMES, in_sentence
from airside.sampling.settings import ENCODING_METHODS, REPETITION


def paper_chapter(
    scores: pd.DataFrame, shown_class: str, rarest_class: str, densities: bytes, losses: bytes, left_out: list[str]
) -> Chapter:
    samplers = scores.dropna(subset="mmd")
    makers = samplers[samplers["method"] != REPETITION]
    closest = (makers if len(makers) else samplers).sort_values("mmd").iloc[0]
    parts: list[Any] = [
        "MMD compares the whole distribution of new rows with that of held-out real rows, and MED only their means. "
        "Lower is closer. Real training rows do not score 0 either: repetition shows what they score. "
        f"The lowest MMD of new rows is that of {in_sentence(closest['method'])}, {closest['mmd']:.3f}.",
        Grid(
            "Means over the held-out classes that got new rows, ± a standard deviation over the seeds.",
            [
                {"Sampler": METHOD_NAMES[row["method"]], "MMD": spread(row, "mmd"), "MED": spread(row, "med")}
                | copies_cells(row)
                for row in samplers.to_dict("records")
            ],
        ),
    ]
    parts += [Picture("densities", densities_caption(shown_class), densities)] if densities else []
    parts += [Picture("losses", LOSSES_CAPTION, losses)] if losses else []
    sections = [Section("The paper: MMD and MED", parts), _variants_section(samplers, rarest_class, left_out)]
    return Chapter(sections, {"paper": {"scores": scores.to_dict("records"), "left_out": left_out}})


def _variants_section(samplers: pd.DataFrame, rarest_class: str, left_out: list[str]) -> Section:
    variants = samplers[samplers["method"].isin([*ENCODING_METHODS, "original_ctgan"])]
    rows = [gain_cells(row, rarest_class) for row in variants.to_dict("records")]
    caption = "What the paper's CTGAN in each encoding, and the original, do for the classifier. Their MMD is above."
    not_tried = "They were not tried. --env=paper tries them, as does augmentation.paper.samplers."
    return Section(
        "The paper: its encodings, and the original CTGAN", [Grid(caption, rows) if rows else not_tried, *left_out]
    )
