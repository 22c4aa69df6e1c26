"""What a model is told about a pair. Distances are in zones, and no feature says where on Earth the pair is."""
