"""How well scorers find the genes sought, beside baselines."""
