"""What a reader opens in the page: sweeps, finals and headwind profiles."""
