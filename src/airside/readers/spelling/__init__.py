"""How users spell units, zones and reasons."""
