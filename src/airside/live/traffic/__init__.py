"""Flights as they are flown: from raw points to predictions, alerts and holdings, tick by tick."""
