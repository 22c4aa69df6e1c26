"""The holding pipeline."""
