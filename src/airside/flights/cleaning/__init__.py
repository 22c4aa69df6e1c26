"""From raw points to flights: screening, following each track, and the fate of each point."""
