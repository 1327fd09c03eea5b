"""Networks from tables of edges, graph files, other libraries and STRING."""
