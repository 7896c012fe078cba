"""One token's features, named by strings. `search.values` has the rules for their values."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from l2s_lab.search.values import Features, flatten, is_vector

# The version of these rules. A saved model goes on reading its features as it was trained to.
VERSION = 3


def version_of(saved: dict[str, Any]) -> int:
    """The version of the rules in a model's saved settings. Only the third says its number."""
    return saved.get("version", 2 if saved.get("vectors") else 1)


def row_of(token: Any, n: int, version: int) -> Features:
    """The features of a token of sentence n, none of them zero."""
    if type(token) is dict and {*map(type, token)} == {str}:
        values = list(token.values())
        if {*map(type, values)} == {int} and values.count(1) == len(values):
            return token
    token = token if version == VERSION else _as_before(token, version)
    token = list(token) if hasattr(token, "__next__") else token  # It may be read twice.
    try:
        found = flatten(token)
    except (TypeError, ValueError) as error:
        raise type(error)(f"In sentence {n}, {error}") from None
    if {*map(type, found)} <= {str} and not (isinstance(token, dict) and "" in token):
        return found
    # Under a prefix, every name is joined into a string, whatever the type of its key.
    return {name.removeprefix(".="): value for name, value in flatten(token, ".").items()}


def _as_before(value: Any, version: int, nested: bool = False) -> Any:
    """Make strings of what were names: any list in version 1, and all but vectors in version 2."""
    if isinstance(value, Mapping):
        return {key: _as_before(inner, version, True) for key, inner in value.items()}
    if isinstance(value, list | np.ndarray) and version == 2 and is_vector(value):
        return value
    if isinstance(value, list | np.ndarray) or isinstance(value, tuple) and not nested:
        return [f"{name}" for name in value]
    return value
