"""Aircraft types, and the fuel that they burn."""
