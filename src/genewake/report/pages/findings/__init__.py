"""The reports of pathways, modules and shared genes."""
