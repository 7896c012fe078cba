"""Bring the objects in a pickle of an earlier release up to date, as it is opened."""

import pickle
from types import SimpleNamespace
from typing import IO, Any

import numpy as np
from joblib.numpy_pickle import NumpyUnpickler, _validate_fileobject_and_memmap

from l2s_lab.learning import LOLS, SEARN, CostPerceptron, DAgger, LaSO, LinearScorer, Network
from l2s_lab.search import Example

# What stands for each class that has moved or gone, by its module within l2s_lab and its name.
CLASSES = {
    ("learning.laso_learner", "LaSO"): LaSO,
    ("learning.imitation", "SEARN"): SEARN,
    ("learning.imitation", "DAgger"): DAgger,
    ("learning.imitation", "LOLS"): LOLS,
    ("learning.cost_sensitive", "ScorerPerceptron"): CostPerceptron,
    ("learning.scorers", "LinearScorer"): LinearScorer,
    ("learning.table_scorer", "TableScorer"): LinearScorer,
    ("learning.weights", "Table"): SimpleNamespace,
    ("learning.weights", "Weights"): dict,
    ("search.problem", "Example"): Example,
}
MODULES = {"l2s_lab.tasks.toys": "l2s_lab.lessons.trees"}


class _Unpickler(NumpyUnpickler):
    dispatch = NumpyUnpickler.dispatch.copy()

    def find_class(self, module: str, name: str) -> Any:
        moved = CLASSES.get((module.removeprefix("l2s_lab."), name))
        return moved or super().find_class(MODULES.get(module, module), name)

    def load_build(self) -> None:
        super().load_build()
        upgrade(self.stack[-1])

    dispatch[pickle.BUILD[0]] = load_build


def unpickle(file: IO[bytes]) -> Any:
    """As `joblib.load`, which has no way to be given an unpickler."""
    with _validate_fileobject_and_memmap(file, "", None) as (decompressed, _):
        return _Unpickler("", decompressed, ensure_native_byte_order=True).load()


def upgrade(thing: Any) -> None:
    """Give an object that has just been read the attributes that today's class has."""
    if isinstance(thing, LinearScorer) and "_clock" in vars(thing):
        old = vars(thing)
        weights, lag, clock = old.pop("weights", None), old.pop("_lag"), old.pop("_clock")
        if weights is None:
            weights, lag = _pairs(old["_table"]), _pairs(old["_lags"])
        for name in ("_table", "_lags", "_problem", "_features", "_scores"):
            old.pop(name, None)
        thing.weights = {}
        thing.weights.clock = clock
        numbers = [(w, lag.get(feature, 0), 0, 0) for feature, w in weights.items()]
        thing.weights.set_numbers(weights, np.reshape(numbers, (-1, 4)).T)
    elif isinstance(thing, Network):
        vars(thing).setdefault("spread", 0)
    elif isinstance(thing, Example):
        for name in ("_solution", "_has_cycle", "_good_depths"):
            vars(thing).pop(name, None)


def _pairs(table: Any) -> dict[Any, float]:
    return {(name, a): w for name, row in table.rows.items() for a, w in zip(table.actions, row)}
