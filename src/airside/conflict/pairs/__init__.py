"""Aircraft at each tick, the pairs that could meet, and what those pairs really did."""
