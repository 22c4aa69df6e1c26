"""Why flights held: periods, their weather, and the model of their causes."""
