"""Pieces of flight with the weather that lay ahead: real ones, and synthetic ones like them."""
