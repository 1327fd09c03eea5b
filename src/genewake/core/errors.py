"""What genewake raises, and the checks on options that every verb shares."""

from collections.abc import Collection
from numbers import Integral, Real


class InputError(ValueError):
    """A mistake in what the user gave. The message names the cause and the way out."""


class ConvergenceWarning(UserWarning):
    """The chains of a sampler have not agreed."""


def choose(option: str, value: object, choices: Collection[str]) -> str:
    """Return the choice that `value` names, in any letter case and with ``-`` for ``_``."""
    name = value.strip().lower().replace("-", "_") if isinstance(value, str) else ""
    if name not in choices:
        msg = f"{value!r} is not a known {option}. Choose from: {', '.join(choices)}."
        raise InputError(msg)
    return name


def require_count(option: str, value: object, *, least: int = 1) -> int:
    """Return `value` as an integer, if it is a whole number of at least `least`."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not (whole and isinstance(value, Real) and float(value) >= least):
        msg = f"{option} must be a whole number of at least {least:,}, not {value!r}."
        raise InputError(msg)
    return int(float(value))


def require_flag(option: str, value: bool | None) -> bool | None:
    """Return an option that is True, False or None, and refuse any other."""
    if value not in (True, False, None):
        msg = f"`{option}` must be True, False or None, not {value!r}."
        raise InputError(msg)
    return None if value is None else bool(value)


def require_between(
    option: str, value: object, low: float, high: float, *, closed: bool = False
) -> float:
    """Return `value` as a float, if it lies between the bounds (or on one, when `closed`)."""
    number = float(value) if isinstance(value, Real) else float("nan")
    if not (low < number < high or (closed and number in (low, high) and abs(number) < 1e308)):
        if high == float("inf"):
            wanted = f"of at least {low:g}" if closed else f"above {low:g}"
        else:
            wanted = f"from {low:g} to {high:g}" if closed else f"between {low:g} and {high:g}"
        msg = f"{option} must be a number {wanted}, not {value!r}."
        raise InputError(msg)
    return number
