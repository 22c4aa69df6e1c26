"""The trajectory pipeline."""
