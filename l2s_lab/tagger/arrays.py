"""The arrays that the kernels work on. Kernels allocate nothing."""

from math import prod
from typing import NamedTuple

import numpy as np

from l2s_lab.search.problem import TooLarge
from l2s_lab.tagger.history import Layout
from l2s_lab.tagger.vectors import LANES

MAX_WEIGHTS = 500_000_000
MAX_BEAM_NODES = 5_000_000

# `parent` is a place at the depth before, and `missed` counts gold spans' tokens labelled O.
NODE = np.dtype([("g", float), ("parent", int), ("label", int), ("memory", int), ("missed", int)])
# A state of a sentence: the token to label next, and how many slots are left after it.
STATE = np.dtype([("token", int), ("left", int), ("memory", int)])


def zeros(*shape: int) -> np.ndarray:
    """An array for `vectors`: rows are padded, and aligned so that no load spans cache lines."""
    shape = *shape[:-1], -(-shape[-1] // LANES) * LANES
    room = np.zeros(prod(shape) + LANES)
    return room[-room.ctypes.data // 8 % LANES :][: prod(shape)].reshape(shape)


def score_rows(rows: int, labels: int) -> np.ndarray:
    """Rows of scores, and a last one that each starts as: 0 for a label and −∞ for padding."""
    scores = zeros(rows + 1, labels)
    scores[-1, labels:] = -np.inf
    return scores


class Corpus(NamedTuple):
    """Sentences as feature ids. Id 0 is any feature that the model does not know."""

    starts: np.ndarray  # sentence n is the tokens from starts[n] up to starts[n + 1]
    offsets: np.ndarray  # token i has the features from offsets[i] up to offsets[i + 1]
    ids: np.ndarray
    values: np.ndarray  # empty if every value is 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)


class Model(NamedTuple):
    """`stack[c, row_of[id], k]` is classifier c's weight for a feature and label k."""

    layout: Layout
    row_of: np.ndarray
    stack: np.ndarray


class WeightTable(NamedTuple):
    """Weights in training, a column for each label.

    A feature shares row 0, which stays zero, until its first update. Most never get one, and the
    operating system gives no memory to rows that are never touched.
    """

    model: Model  # with a stack of one
    lag: np.ndarray  # for averaging, as in `learning.weights`
    sizes: np.ndarray  # by [row, label]: a mean square and its count; empty if every value is 1
    measured: np.ndarray  # one flag: has any feature had values of different sizes?
    used: np.ndarray  # one number: the rows given out so far
    clock: np.ndarray  # one number: the ticks so far

    @classmethod
    def empty(cls, layout: Layout, row_of: np.ndarray, sized: bool) -> "WeightTable":
        rows, labels = layout.first + layout.possible, layout.labels
        if rows * zeros(labels).size > MAX_WEIGHTS:
            raise TooLarge(
                f"{rows:,} features and {labels:,} labels could need more than "
                f"{MAX_WEIGHTS:,} weights. Use fewer features or labels, or a shorter history."
            )
        model, lag = Model(layout, row_of, zeros(1, rows, labels)), zeros(rows, labels)
        sizes, used = np.zeros((rows * sized, lag.shape[1], 2)), int(row_of.max()) + 1
        return cls(model, lag, sizes, np.zeros(1, np.bool_), np.array([used]), np.zeros(1))

    @property
    def stack(self) -> np.ndarray:
        """The rows in use."""
        return self.model.stack[:, : self.used[0]]

    def averaged(self, *, in_place: bool) -> np.ndarray:
        """The stack, averaged. In place saves memory, but only `reset` may follow."""
        lag = self.lag[None, : self.used[0]]
        lag = np.divide(lag, self.clock[0], out=lag if in_place else None)
        return np.subtract(self.stack, lag, out=self.stack if in_place else lag)

    def reset(self, weights: np.ndarray, sizes: np.ndarray | None) -> None:
        """Start again, with these weights and sizes in the first rows. Features keep their rows."""
        used = self.used[0]
        self.stack[:] = self.lag[:used] = self.sizes[:used] = self.clock[0] = 0
        self.stack[0, : len(weights)] = weights
        if sizes is not None and self.sizes.size:
            self.sizes[: len(sizes)] = sizes
        self.measured[0] = sizes is not None and sizes[..., 1].any()


class Beam(NamedTuple):
    """Room for one search."""

    nodes: np.ndarray  # by [depth, place], best first; an extra place holds the gold
    good: np.ndarray  # by depth: the place of the y-good node, or -1
    visit: np.ndarray  # the latest depth's places, in the order that breaks ties
    rank: np.ndarray  # by place: a number that sorts in that order
    best: np.ndarray  # each node's best child that is not yet kept
    top: np.ndarray  # and its priority
    scores: np.ndarray  # a row from the input alone, then a row for each node
    priorities: np.ndarray  # g + h of each node's children
    ones: np.ndarray  # one row

    @classmethod
    def empty(cls, width: int, longest: int, labels: int) -> "Beam":
        if width * longest > MAX_BEAM_NODES:
            raise TooLarge(
                f"A beam of {width} over {longest:,} tokens makes more than {MAX_BEAM_NODES:,} "
                "nodes. Narrow the beam or split the sentence."
            )
        nodes, good = np.zeros((longest + 1, width + 1), NODE), np.zeros(longest + 1, int)
        (visit, rank, best), top = np.zeros((3, width), int), np.zeros(width)
        scores, ones = score_rows(width + 1, labels), zeros(1, labels) + 1
        return cls(nodes, good, visit, rank, best, top, scores, score_rows(width, labels), ones)


class Runs(NamedTuple):
    """An epoch's policies; and room for a sentence's roll-in, and the roll-outs from one state."""

    model: Model
    roll_in: int
    roll_out: int
    edges: np.ndarray  # the cumulative chances of a mixture
    inputs: np.ndarray  # row c * length + t: classifier c's scores from the input of slot t
    scores: np.ndarray  # one row
    slots: np.ndarray  # 0, 1, 2, ...
    picks: np.ndarray  # by slot: the policy that acts there
    seen: np.ndarray  # a hash of a memory -> a place in `live`
    memory: np.ndarray  # these three by the action that began the roll-out
    loss: np.ndarray
    joined: np.ndarray  # the roll-out that it ran into
    live: np.ndarray  # the roll-outs still running
    ended: np.ndarray  # the others, in the order that they ended

    @classmethod
    def empty(cls, model: Model, policies: tuple[int, int, np.ndarray], longest: int) -> "Runs":
        labels = model.layout.labels
        inputs, scores = score_rows(len(model.stack) * longest, labels), score_rows(1, labels)
        slots, picks, seen = np.arange(longest), np.zeros(longest, int), np.zeros(1024, int)
        by_action = np.zeros((5, labels), int)
        return cls(model, *policies, inputs, scores, slots, picks, seen, *by_action)


class Costs(NamedTuple):
    """Cost-sensitive examples: each is a state of a sentence, with a regret for each label."""

    states: np.ndarray
    regrets: np.ndarray

    @classmethod
    def empty(cls, size: int, labels: int) -> "Costs":
        if size * labels > MAX_WEIGHTS:
            raise TooLarge(
                f"Keeping {size:,} states with {labels:,} labels takes more than {MAX_WEIGHTS:,} "
                "costs. Use less data, or a learner that trains online."
            )
        return cls(np.zeros(size, STATE), np.zeros((size, labels), np.int32))


class Rules(NamedTuple):
    """The settings of training. The defaults add no margin, as in prediction."""

    update: int = 0  # one of the kernels' constants
    margin: float = 0.0
    miss_cost: float = 0.0
    outside: int = 0  # the column of the label O
    measured_margin: float = 0.0  # the perceptron's, once the table is `measured`
    rate: float = 0.0  # of regression
    whole_output: bool = False  # the loss, if it is not Hamming loss
    online: bool = False
