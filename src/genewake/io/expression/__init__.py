"""Expression, and the tables that describe its samples and genes."""
