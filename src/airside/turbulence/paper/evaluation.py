"""The paper's tables: the classifiers' scores, the new rows' quality, the block of 36 sectors and the crew reports."""

from functools import partial

import pandas as pd

from airside.learning.splits import TEST
from airside.sampling.quality import moment_errors
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import PAPER_CLASSES, classify, without_nil
from airside.turbulence.measuring.sweep import PAPER_LAGS_M, paper_edr
from airside.turbulence.paper.classifier import PaperClassifier, paper_features
from airside.turbulence.paper.comparison import AUGMENTED, FOREST, KNN, SVM, XGBOOST, lags_of
from airside.turbulence.paper.labelling import BLOCK, LABEL, SCANS
from airside.turbulence.results.pilot_check import match_reports
from airside.turbulence.settings import PilotMatching, Thresholds
from airside.turbulence.training.scores import class_scores

FOUR_CLASSIFIERS = {XGBOOST: "XGBoost", FOREST: FOREST, SVM: SVM, KNN: KNN}  # with their short names
REFERENCES = {LABEL: "the paper's label", "true_class": "true EDR"}
_SHAP_SECTORS = 500


def score_classifiers(answers: pd.DataFrame, sectors: pd.DataFrame) -> pd.DataFrame:
    """A row for each classifier, training set and `reference`. Precision, recall and F1 are means over the classes."""
    judged = answers.join(sectors[["split", "field", *REFERENCES]], on="sector")
    rows = []
    for (classifier, training_set), group in judged.groupby(["classifier", "training_set"], sort=False):
        test, scans = group[group["split"] == TEST], group[group["split"] == SCANS]
        facts = {
            "classifier": classifier,
            "training_set": training_set,
            "training_rows": group["training_rows"].iloc[0],
            "test_sectors": len(test),
            "scan_sectors": len(scans),
            "agreement_on_scans": (scans["answer"] == scans[LABEL]).mean(),
        }
        for reference in REFERENCES:
            scores = class_scores(
                test[reference].to_numpy(), test["answer"].to_numpy(), test["field"].to_numpy(), PAPER_CLASSES
            )
            rows.append(facts | {"reference": reference} | scores)
    table = pd.DataFrame(rows)
    for score in ("precision", "recall", "f1"):
        # A class that occurs and is never called has no precision, and counts as 0.
        occurs = table[[f"{name}_recall" for name in PAPER_CLASSES]].notna().to_numpy()
        table[score] = table[[f"{name}_{score}" for name in PAPER_CLASSES]].fillna(0).where(occurs).mean(axis=1)
    return table


def assess_new_rows(augmented: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """For each class and lag, the errors of the new rows' moments, and the share that refit to the class asked for."""
    made = augmented[augmented["synthetic"]]
    refits = (made[LABEL] == classify(paper_edr(lags_of(made)), thresholds)).groupby(made[LABEL])
    by_class = pd.DataFrame({"new_rows": refits.size(), "refit_share": refits.mean()})
    return moment_errors(augmented, LABEL).join(by_class, on=LABEL)


def compare_on_block(answers: pd.DataFrame, sectors: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 8, whole: each sector's `number`, its fitted EDR and `label`, and each classifier's answer."""
    block = sectors.loc[
        sectors["split"] == BLOCK, ["scan_id", "azimuth", "range_m", "edr_paper_fit", LABEL, "simulated"]
    ]
    block.insert(0, "number", range(1, len(block) + 1))
    augmented = answers[answers["training_set"] == AUGMENTED]
    for classifier, name in FOUR_CLASSIFIERS.items():
        block[name] = (
            augmented[augmented["classifier"] == classifier].set_index("sector")["answer"].reindex(block.index)
        )
    return block.reset_index(drop=True)


def check_crew_reports(
    reports: pd.DataFrame, measured: ChunkedTable, classifier: PaperClassifier, limits: PilotMatching
) -> pd.DataFrame:
    """The table `pilot_check`, as the paper's method alone would fill it."""
    reports = reports.assign(reported=without_nil(reports["reported"]))
    return match_reports(reports, measured.map(partial(_classified, classifier=classifier)), limits)


def _classified(sectors: pd.DataFrame, classifier: PaperClassifier) -> pd.DataFrame:
    classes = classifier.predict(paper_features(sectors))
    return sectors.assign(edr=sectors["edr_paper_fit"], category=classes, category_paper=classes)


def explain_by_shap(classifier: PaperClassifier, sectors: pd.DataFrame) -> pd.DataFrame:
    """A row for each lag, with its mean absolute SHAP value for each class on test sectors."""
    values = classifier.mean_shap(lags_of(sectors[sectors["split"] == TEST].head(_SHAP_SECTORS)))
    return pd.DataFrame({"lag_m": PAPER_LAGS_M, **dict(zip(PAPER_CLASSES, values, strict=True))})
