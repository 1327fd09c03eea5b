"""The results of interpreting a list: pathways, modules, and what two lists share."""
