"""A LiDAR in simulated air, whose true EDR is known."""
