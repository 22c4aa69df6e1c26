"""The tables and the field that users get."""
