"""Sphinx's settings."""

import genewake

project = "genewake"
author = "The genewake developers"
project_copyright = "2027, the genewake developers"
release = genewake.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
exclude_patterns = ["_build"]
html_theme = "furo"
myst_heading_anchors = 3
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
napoleon_use_ivar = True
