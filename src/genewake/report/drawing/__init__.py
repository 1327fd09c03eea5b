"""How to draw, whatever the result: colors, charts of tidy tables, and scenes of genes."""
