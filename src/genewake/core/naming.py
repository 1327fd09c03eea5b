"""Kernels, priors and models by name, as on the command line."""

import dataclasses
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from genewake.core.errors import InputError, choose

Named = TypeVar("Named")


def from_name(kind: str, text: str, choices: Mapping[str, type[Named]]) -> Named:
    """Build the dataclass that `text` names, as in ``"heat"`` or ``"heat(sigma2=0.2)"``."""
    parts = re.fullmatch(r"([^(]*)(?:\((.*)\))?\s*", text)
    name = choose(kind, parts[1] if parts else text, choices)
    chosen: Any = choices[name]
    known = [field.name for field in dataclasses.fields(chosen)]
    settings = {}
    for assignment in filter(str.strip, (parts[2] or "").split(",") if parts else ()):
        key, _, value = (part.strip().lower() for part in assignment.partition("="))
        if key not in known:
            takes = f"It takes: {', '.join(known)}." if known else "It takes none."
            msg = f"The {kind} {name} has no parameter {key!r}. {takes}"
            raise InputError(msg)
        try:
            settings[key] = value == "true" if value in ("true", "false") else float(value)
        except ValueError:
            msg = f"In the {kind} {text!r}, write {key}=NUMBER, {key}=true or {key}=false."
            raise InputError(msg) from None
    return chosen(**settings)


def to_name(choice: Any, choices: Mapping[str, type]) -> str:
    """Write the text from which :func:`from_name` builds `choice` again.

    A user's own class, which is not among the `choices`, goes by its name in lower case.
    """
    own = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(choice).__name__).lower()
    name = next((name for name, chosen in choices.items() if type(choice) is chosen), own)
    settings = [
        f"{field.name}={str(value).lower().removesuffix('.0')}"
        for field in (dataclasses.fields(choice) if dataclasses.is_dataclass(choice) else ())
        if field.repr and (value := getattr(choice, field.name)) != field.default
    ]
    return f"{name}({','.join(settings)})" if settings else name


def given_or_named(
    kind: str, value: Named | str, choices: Mapping[str, type[Named]], base: type | None = None
) -> Named:
    """Return `value` if it is one of `choices` or a `base`, or else build the one that it names."""
    if isinstance(value, str):
        return from_name(kind, value, choices)
    if not isinstance(value, base or tuple(choices.values())):
        example = f"{kind}s.{next(iter(choices.values())).__name__}()"
        msg = f"The {kind} must be a name or an object such as {example}, not {value!r}."
        raise InputError(msg)
    return value


def given_unless_auto(
    kind: str, value: Named | str, choices: Mapping[str, type[Named]]
) -> Named | None:
    """Do as :func:`given_or_named` does, but return None for ``"auto"``."""
    if isinstance(value, str) and choose(kind, value.split("(")[0], ["auto", *choices]) == "auto":
        if "(" in value:
            msg = f"{value!r} sets a parameter of no {kind}. Name one of: {', '.join(choices)}."
            raise InputError(msg)
        return None
    return given_or_named(kind, value, choices)
