"""Checks of a setting or an argument, which name the one that is wrong."""

from collections.abc import Sequence
from math import inf
from numbers import Integral, Real
from typing import Any


def require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def require_whole(name: str, value: Any, least: int, most: float = inf) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        upper = "up" if most == inf else f"to {most:,}"
        raise ValueError(f"{name} must be a whole number from {least} {upper}; got {value!r}.")


def require_margin(value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < inf:
        raise ValueError(f"margin must be a number from 0 up; got {value!r}.")


def require_probability(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1; got {value!r}.")
