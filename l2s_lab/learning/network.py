"""A small neural network in place of w · φ."""

from math import inf, sqrt
from numbers import Real

import numpy as np

from l2s_lab.learning.scorers import Scorer
from l2s_lab.search.arguments import require_whole
from l2s_lab.search.problem import Features


class Network(Scorer):
    """v · tanh(b + W φ), with one hidden layer. Train it with `LaSO(scorer=Network())`.

    `weights` holds v as "output", b as "bias", and a column of W as ("input", feature). A feature
    gets its column in the first update that touches it, and until then counts for nothing.

    Args:
        hidden: How many hidden units there are.
        rate: The step size: an update is w ← w + rate · Δ.
        spread: The standard deviation of a new column's random start. While W is near 0, each
            unit stays on a nearly straight piece of tanh, and the network is nearly linear. So
            with a few features that must combine, use 1. With many rare features, keep 0: each
            random column is noise that training must undo.
        seed: Fixes the random start.
    """

    def __init__(
        self, hidden: int = 32, *, rate: float = 0.003, spread: float = 0, seed: int = 0
    ) -> None:
        self.hidden, self.rate, self.spread, self.seed = hidden, rate, spread, seed
        require_whole("hidden", hidden, 1)
        if not isinstance(rate, Real) or not 0 < rate < inf:
            raise ValueError(f"rate must be a number above 0; got {rate!r}.")
        if not isinstance(spread, Real) or not 0 <= spread < inf:
            raise ValueError(f"spread must be a number from 0 up; got {spread!r}.")
        rng = np.random.default_rng(seed)
        output, bias = rng.normal(size=(2, hidden))
        super().__init__({"output": output / sqrt(hidden), "bias": bias})

    def activations(self, features: Features) -> np.ndarray:
        """The hidden layer, tanh(b + W φ)."""
        columns, values = [self.weights["bias"]], [1.0]
        for feature, value in features.items():
            if (column := self.weights.get(("input", feature))) is not None:
                columns.append(column)
                values.append(value)
        return np.tanh(np.dot(values, columns))

    def __call__(self, features: Features) -> float:
        return float(self.weights["output"] @ self.activations(features))

    def gradient(self, features: Features) -> Features:
        """Back-propagation, with tanh′ = 1 − tanh²."""
        units = self.activations(features)
        back = self.weights["output"] * (1 - units**2)
        columns = {("input", feature): value * back for feature, value in features.items()}
        return {"output": units, "bias": back, **columns}

    def add(self, delta: Features) -> None:
        """w ← w + rate · Δ. A new column of W also gets its random start."""
        changes = {name: self.rate * change for name, change in delta.items()}
        if new := [name for name in changes if name not in self.weights]:
            rng = np.random.default_rng([self.seed, len(self.weights)])
            for name in new:
                changes[name] = changes[name] + rng.normal(0, self.spread, self.hidden)
        super().add(changes)

    def __repr__(self) -> str:
        return f"Network({self.hidden}, rate={self.rate}, spread={self.spread}, seed={self.seed})"
