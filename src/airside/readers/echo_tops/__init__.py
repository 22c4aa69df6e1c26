"""Radar echo tops, a module for each format."""
