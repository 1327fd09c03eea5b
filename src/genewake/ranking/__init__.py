"""From matched labels to a score for each gene."""
