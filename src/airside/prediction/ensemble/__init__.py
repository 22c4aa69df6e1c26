"""The predictor's networks: their inputs, their layers and their training."""
