"""Learning the correction for storms, by each way of meeting their rarity, and scoring it."""
