"""The conflict report."""
