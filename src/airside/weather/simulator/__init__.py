"""Made-up storms over real Swiss routes, and flights that go round them."""

from airside.weather.simulator.season import simulate_storms, write_storms

__all__ = ["simulate_storms", "write_storms"]
