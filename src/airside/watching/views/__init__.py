"""The present moment in words and pictures."""
