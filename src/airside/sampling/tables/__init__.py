"""A user's own table: which sampler serves it best, and the table with the new rows."""
