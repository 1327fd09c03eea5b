"""Gene lists, sets and tables of results, and how their identifiers meet a network."""
