"""A flight is one aircraft's one journey, whatever the ids say."""

from airside.flights.identity.aircraft import aircraft_hashes

__all__ = ["aircraft_hashes"]
