"""A table's mixed columns as numbers and codes, and back."""
