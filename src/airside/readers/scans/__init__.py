"""Doppler LiDAR files in, rays and sweeps out; a module for each format."""
