"""Searches and interval calibration that several sciences share."""
