"""The check that a figure is given the kind of result that it draws."""

from genewake.core.errors import InputError


def require_result(result: object, *kinds: type) -> None:
    """Refuse anything that is not of one of the `kinds`."""
    if not isinstance(result, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        msg = f"This takes a result of the type {wanted}, and was given a {type(result).__name__}."
        raise InputError(msg)
