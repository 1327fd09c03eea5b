"""The estimators that a user can name."""
