"""Features as people write them, turned into names with numbers. The Tagger shares these rules."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

Features: TypeAlias = Mapping[Any, Any]  # a sparse vector: feature -> number

MAX_VALUE = 1e12  # so that no sum of products can overflow
# The built-in types come first, as they are the quickest to test for.
_MAPPING, _NUMBER, _CATEGORY = dict | Mapping, int | float | np.bool_ | Real, str | tuple | None


def are_plain(values: Iterable[Any]) -> bool:
    """A quick test for the usual case: only plain, finite numbers add up to such a float."""
    try:
        total = sum(values, 0.0)
    except (TypeError, ValueError, OverflowError):
        return False
    return type(total) is float and abs(total) <= MAX_VALUE


def all_plain(vectors: Iterable[Any]) -> bool:
    """The same test for many vectors at once. It fails if one of them is not a dict."""
    return are_plain(chain.from_iterable(map(dict.values, vectors)))


def as_numbers(features: Any, problem: Any, method: str, state: Any) -> Features:
    """What a problem's method returned at a state, as a dict of plain, finite numbers."""
    if isinstance(features, dict) and are_plain(features.values()):
        return features
    try:
        return flatten(features, ids=False)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{blame(problem, method, problem, state)} {error}") from None


def blame(owner: object, method: str, problem: Any, state: Any) -> str:
    """The start of an error message, which names the user's method and the state."""
    where = f" of {problem.name!r:.60}" if problem.name else ""
    return f"{type(owner).__name__}.{method}, at ({problem.describe(state):.200}){where}:"


def flatten(features: Any, prefix: Any = "", *, ids: bool = True) -> dict[Any, float]:
    """Read a dict, a vector or a list of names, each of which may be a value in a dict.

    {"side": "left"} is the feature "side=left", and {"v": array} is "v[0]", "v[1]", and so on.
    A list of different whole numbers is names if `ids` allows it, as it could also be a vector.
    """
    if not isinstance(features, _MAPPING):
        return _entries(features, prefix) if is_vector(features) else _names(features, prefix, ids)
    found: dict[Any, float] = {}
    for key, value in features.items():
        name = key if prefix == "" else _joined(prefix, key)
        if isinstance(value, _CATEGORY):
            found[_joined(name, value)] = 1
        elif isinstance(value, _NUMBER):
            if value:
                found[name] = 1 if value == 1 else _number(name, value)
        elif isinstance(value, Mapping | list | set | frozenset | np.ndarray):
            found |= flatten(value, name, ids=ids)
        else:
            raise TypeError(
                f"the feature {name!r} is a {type(value).__name__}; a value is a string, a number, "
                "a NumPy array of numbers, or a list or dict of those."
            )
    return found


def is_vector(value: Any) -> bool:
    """Is it a NumPy array of numbers, or a list or tuple of numbers with a float among them?"""
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "biuf"
    if not isinstance(value, list | tuple) or not value or isinstance(value[0], str):
        return False
    kinds = set(map(type, value))
    return all(issubclass(k, Real) for k in kinds) and not all(
        issubclass(k, Integral) for k in kinds
    )


def _joined(prefix: Any, name: Any) -> Any:
    if prefix == "":
        return name
    return f"{prefix}={name}" if isinstance(prefix, str) else (prefix, name)


def _entries(vector: Any, prefix: Any) -> dict[Any, float]:
    numbers = np.ravel(vector).astype(float)
    names = _entry_names(prefix, len(numbers))
    if not (within := abs(numbers) <= MAX_VALUE).all():
        _number(names[within.argmin()], numbers[within.argmin()])  # This raises the error.
    return {name: value for name, value in zip(names, numbers.tolist()) if value}


@lru_cache(maxsize=64, typed=True)
def _entry_names(prefix: Any, size: int) -> list[Any]:
    return [f"{prefix}[{i}]" if isinstance(prefix, str) else (prefix, i) for i in range(size)]


def _names(given: Any, prefix: Any, ids: bool) -> dict[Any, float]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"features are a dict, an array or a list, but these are {given!r:.60}.")
    names = sorted(given, key=str) if isinstance(given, set | frozenset) else list(given)
    found: dict[Any, float]
    found = dict.fromkeys(names if prefix == "" else [_joined(prefix, n) for n in names], 1)
    unclear = len(found) < len(names) and any(names) if ids else isinstance(given, list | tuple)
    if unclear and names and all(isinstance(n, Integral) for n in names):
        raise ValueError(
            f"{names!r:.60} would be read as names, and lose its order and repeats. Give a NumPy "
            "array if it is a vector, or a set if it is names."
        )
    return found


def _number(name: Any, value: Any) -> float:
    number = value if isinstance(value, int) else float(value)  # A huge int has no float.
    if not -MAX_VALUE <= number <= MAX_VALUE:
        raise ValueError(
            f"the feature {name!r} is {value}; a value must be a number between "
            f"-{MAX_VALUE:g} and {MAX_VALUE:g}."
        )
    return float(number)
