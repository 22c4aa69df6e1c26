"""The register of losses of separation, from the tracks as flown."""
