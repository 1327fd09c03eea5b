"""From a ranking to the biology: pathways, modules, and what two inputs share."""
