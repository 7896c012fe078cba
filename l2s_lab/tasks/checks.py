"""Check a count that a task is given."""

from math import inf
from numbers import Integral
from typing import Any


def require_whole(name: str, value: Any, least: int, most: float = inf) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        upper = "up" if most == inf else f"to {most:,}"
        raise ValueError(f"{name} must be a whole number from {least} {upper}; got {value!r}.")
