"""What each arrival lost: its additional time, fuel and cost."""
