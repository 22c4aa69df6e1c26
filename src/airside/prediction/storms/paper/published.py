"""The figures that the paper gives in its section 4.3, to set beside ours."""

# From 4.7% to this share of severe data, its LSTM's RMSE changes by this much, on average over five variables.
SHARE = 0.13
MEAN_CHANGE = -0.2046
# It names no unit for its MED.
MMD = {"ctgan": 0.0382, "smote": 0.0442}
MED = {"ctgan": 0.0087, "smote": 0.00075}
