"""Inputs that are still being written: folders that fill, logs that grow, and snapshots that are replaced."""
