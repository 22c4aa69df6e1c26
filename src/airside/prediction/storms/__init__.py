"""Prediction with echo tops: the correction that they allow, its controls, and the CTGAN-LSTM paper."""
