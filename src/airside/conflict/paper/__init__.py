"""The experiment of "Flight Conflict Detection Algorithm Based on Relevance Vector Machine"."""
