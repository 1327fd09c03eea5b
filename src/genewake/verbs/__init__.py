"""The verbs: convert inputs, call the numerical packages, fill a result."""
