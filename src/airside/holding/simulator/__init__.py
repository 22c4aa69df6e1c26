"""A simulated airport, with known holdings and known causes."""

from airside.holding.simulator.airport import simulate_airport, write_airport

__all__ = ["simulate_airport", "write_airport"]
