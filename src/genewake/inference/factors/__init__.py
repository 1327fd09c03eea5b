"""Hidden factors and dependent samples: what the genes share that is no edge."""
