"""What the pages say of severe weather."""
