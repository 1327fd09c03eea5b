"""The command line: parse, call, write."""

from genewake.cli.app import main

__all__ = ["main"]
