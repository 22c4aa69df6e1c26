"""The splits, the bootstrap, the calibration and the searches that all the sciences share."""
