"""The conflict pipeline."""
