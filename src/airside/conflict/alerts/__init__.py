"""Alerts and events on the traffic as it was flown."""
