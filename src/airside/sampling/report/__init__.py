"""The report of the augmentation pipeline."""
