"""The CTGAN-LSTM paper on severe weather: its samples, its networks and its experiments."""
