"""Run the command line as ``python -m genewake``."""

import sys

from genewake.cli import main

if __name__ == "__main__":
    sys.exit(main())
