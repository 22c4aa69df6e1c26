"""Finding the holdings in cleaned tracks."""
