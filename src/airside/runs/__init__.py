"""What a run needs to do, its checks and its commit, and which results are current."""
