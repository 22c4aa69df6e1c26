"""The pages: the answer, and its validation."""
