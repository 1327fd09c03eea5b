"""Markov chains over graphs: one way to a posterior."""
