"""The holding report."""
