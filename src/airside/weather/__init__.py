"""METAR features, and radar echo tops."""
