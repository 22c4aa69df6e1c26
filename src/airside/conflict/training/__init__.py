"""From shifted flights to a trained detector and its held-out scores."""
