"""Made-up storms, and real flights over Switzerland that are steered round them."""

from airside.weather.simulator.season import simulate_storms, write_storms

__all__ = ["simulate_storms", "write_storms"]
