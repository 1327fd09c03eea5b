"""Statistics that belong to no one method, each written once."""
