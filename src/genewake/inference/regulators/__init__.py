"""What each regulator drives: a sparse regression for each gene, and no chain."""
