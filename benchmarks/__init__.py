"""Airside timed beside its peers, and scored on an independent simulator. Run `python -m benchmarks [NAME]`."""
