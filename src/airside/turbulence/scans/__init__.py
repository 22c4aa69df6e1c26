"""From a user's files to measured sweeps, placed on the ground and grouped by instrument."""
