"""EDR and wind by height, from scans of every kind."""
