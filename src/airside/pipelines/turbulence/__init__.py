"""The turbulence pipeline."""
