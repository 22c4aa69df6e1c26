"""The improved CTGAN of the paper on trajectory prediction in severe weather."""
