"""From the gates of one sweep to the physical estimates of its sectors."""
