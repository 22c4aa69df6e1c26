"""The regressor, trained and scored on simulated fields of known EDR."""
