"""Likelihoods, priors, the sampler and the summaries of its draws."""
