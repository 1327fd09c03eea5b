"""Spell as flags the options that the library's messages name.

The library knows no flags. It writes an option as Python would, in backquotes.
"""

import re

_OPTION = re.compile(r"`(read_network\()?([a-z]+(?:_[a-z]+)*)(?:=([^`()]+))?\)?`")
# The labels' table has these options too, and took the short flags.
_SHARED_WITH_LABELS = ("header", "sheet")


def with_flags(message: str) -> str:
    """Return a message of the library as the command says it.

    Examples
    --------
    >>> with_flags('Lower `min_weight`, or give `direction="up"` or `counts=False`.')
    'Lower --min-weight, or give --direction up or --no-counts.'
    >>> with_flags("Try `read_network(header=True)`.")
    'Try --network-header.'
    """
    return _OPTION.sub(_flag, message)


def _flag(option: re.Match[str]) -> str:
    of_network, keyword, value = option.groups()
    name = {"rng": "seed"}.get(keyword, keyword).replace("_", "-")
    if of_network and keyword in _SHARED_WITH_LABELS:
        name = f"network-{name}"
    if value in (None, "True", "..."):
        return f"--{name}"
    return f"--no-{name}" if value == "False" else f"--{name} " + value.strip('"')
