"""Collections of pathways: from files, objects and STRING."""
