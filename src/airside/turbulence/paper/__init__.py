"""The steps of "A Machine Learning-Based Model for Flight Turbulence Identification Using LiDAR Data"."""
