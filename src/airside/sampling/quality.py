"""How like the real rows the synthetic ones are."""

import pandas as pd


def moment_errors(augmented: pd.DataFrame, label: str) -> pd.DataFrame:
    """Relative error of the mean and of the standard deviation, for each class that has new rows and each feature."""
    values = augmented.melt([label, "synthetic"], var_name="feature")
    real, made = (
        values[values["synthetic"] == flag].groupby([label, "feature"], sort=False)["value"].agg(["mean", "std"])
        for flag in (False, True)
    )
    errors = made / real.reindex(made.index) - 1
    return errors.rename(columns={"mean": "mean_error", "std": "deviation_error"}).reset_index()
