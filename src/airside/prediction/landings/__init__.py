"""Where and when each arrival will land."""
