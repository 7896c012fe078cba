"""Trained linear weights: for the kernels to predict with, and to hand to the readable code."""

import copy
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from l2s_lab.learning import (
    SEARN,
    ALMAScorer,
    CostPerceptron,
    LaSO,
    Learner,
    LinearScorer,
    searn_probabilities,
)
from l2s_lab.tagger import kernels
from l2s_lab.tagger.arrays import Beam, Corpus, Model, score_rows, zeros
from l2s_lab.tagger.compiling import interruptibly
from l2s_lab.tagger.history import Layout
from l2s_lab.tagger.settings import NOT_SAVED
from l2s_lab.tagger.vocabulary import Fixed
from l2s_lab.tasks.labelling import Label
from l2s_lab.tasks.tagging import History

Labels = tuple[Label, ...]

QUICK_NODES = 500_000  # a search with no more than these ends too soon to need interrupting


@dataclass(eq=False)
class Weights:
    """`stack[c, row, k]` is classifier c's weight for a feature and label k.

    Row 0 is zero, for unknown features. The input features follow, then the history features.
    """

    labels: Labels
    history: History
    vocabulary: Fixed  # an input feature's id is its row
    codes: np.ndarray  # of the history features: see `Layout.name`
    stack: np.ndarray
    sizes: np.ndarray | None = None  # as in `WeightTable`, so that training can continue

    @classmethod
    def of(cls, scorers: list[Any], labels: Labels, history: History) -> "Weights | None":
        """None unless the scorers are linear, and pair a tagger's features with these labels."""
        layout = Layout.of(history, len(labels), 0)
        if not all(type(scorer) in (LinearScorer, ALMAScorer) for scorer in scorers):
            return None
        column = {label: k for k, label in enumerate(labels)}
        keys = [key for scorer in scorers for key in scorer.weights]
        if not all(isinstance(key, tuple) and len(key) == 2 and key[1] in column for key in keys):
            return None
        distinct = dict.fromkeys(name for name, _ in keys)
        names = [name for name in distinct if isinstance(name, str)]
        past = {name: layout.code(name, labels) for name in distinct if not isinstance(name, str)}
        if None in past.values():
            return None
        row = {name: i for i, name in enumerate([*names, *past], 1)}
        stack = zeros(len(scorers), len(row) + 1, len(labels))
        sizes = np.zeros((*stack.shape[1:], 2))
        for weights, scorer in zip(stack, scorers):
            keys = list(scorer.weights)
            cells = [row[name] for name, _ in keys], [column[label] for _, label in keys]
            weights[cells] = list(map(scorer.weight, keys))
            if type(scorer) is LinearScorer:
                sizes[cells] = scorer.weights.numbers(keys)[2:].T
        codes, vocabulary = np.array(list(past.values()), np.int64), Fixed(names)
        return cls(labels, history, vocabulary, codes, stack, sizes if sizes.any() else None)

    def __post_init__(self) -> None:
        self.layout = Layout.of(self.history, len(self.labels), len(self.vocabulary.names) + 1)

    def rows(self, layout: Layout) -> np.ndarray:
        """The row of each id, when the history's ids start where this layout has them."""
        known, row_of = self.layout.first, np.zeros(layout.end, np.int32)
        row_of[:known] = np.arange(known)
        row_of[layout.first + self.codes] = known + np.arange(len(self.codes))
        return row_of

    @cached_property
    def _row_of(self) -> np.ndarray:
        return self.rows(self.layout)

    def predict(
        self, learner: Learner, corpus: Corpus, names: list[str], beam: int | None
    ) -> list[list[Label]]:
        """Each sentence's labels, as the learner would find them. SEARN needs their names."""
        if width := beam or getattr(learner, "beam", None):
            return self._sentences(self._search(learner, corpus, width, 1)[0][0], corpus)
        out, picks = np.zeros((2, corpus.starts[-1]), np.int64)
        if isinstance(learner, SEARN) and len(out):
            seeds = ([learner.seed, zlib.crc32(name.encode(errors="replace"))] for name in names)
            draws = [np.random.default_rng(s).random(n) for s, n in zip(seeds, corpus.lengths)]
            edges = np.cumsum(self._chances(learner))[:-1]
            picks[:] = np.searchsorted(edges, np.concatenate(draws), "right")
        model = Model(self.layout, self._row_of, self.stack)
        kernels.follow(corpus, model, picks, score_rows(1, self.layout.labels), out)
        return self._sentences(out, corpus)

    def n_best(
        self, learner: Learner, corpus: Corpus, width: int, n: int
    ) -> list[list[tuple[list[Label], float]]]:
        """For each sentence, the first n outputs in the last beam, with their scores."""
        out, totals = self._search(learner, corpus, width, n)
        if not isinstance(learner, LaSO):  # A policy's scores count from that of its greedy path.
            totals -= self._search(learner, corpus, 1, 1)[1]
        outputs = zip(*(self._sentences(row, corpus) for row in out))
        return [
            [pair for pair in zip(labellings, scores) if pair[1] > -np.inf]
            for labellings, scores in zip(outputs, totals.T.tolist())
        ]

    def strongest(self, learner: Learner, label: Label, n: int) -> dict[Any, float]:
        """The n features whose weight for a label is furthest above their mean weight."""
        mixed = self._mixed(learner)[0, 1:, : len(self.labels)]
        leads = mixed[:, self.labels.index(label)] - mixed.mean(1)
        names = self.vocabulary.names + self._history_names()
        order = np.argsort(-leads, kind="stable")[:n].tolist()
        return {names[row]: float(leads[row]) for row in order if leads[row] > 0}

    def _history_names(self) -> list[Any]:
        return [self.layout.name(code, self.labels) for code in self.codes.tolist()]

    def _chances(self, searn: Any) -> list[float]:
        return searn_probabilities(searn.beta, len(self.stack), reference=False)

    def _mixed(self, learner: Learner) -> np.ndarray:
        """The stack of one that a beam ranks by: for SEARN, the mean of its classifiers."""
        if len(self.stack) == 1:
            return self.stack
        return np.tensordot(self._chances(learner), self.stack, 1)[None]

    def _search(
        self, learner: Learner, corpus: Corpus, width: int, n: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Labels by [place, token], and scores by [place, sentence]: −∞ for an empty place."""
        beam = Beam.empty(width, int(corpus.lengths.max(initial=0)), self.layout.labels)
        out = np.zeros((n, corpus.starts[-1]), np.int64)
        totals = np.full((n, len(corpus.lengths)), -np.inf)
        args = corpus, Model(self.layout, self._row_of, self._mixed(learner)), beam, out, totals
        if width * corpus.starts[-1] > QUICK_NODES:
            interruptibly(kernels.decode, *args)
        else:
            kernels.decode(*args, np.zeros(1, np.bool_))
        return out, totals

    def _sentences(self, out: np.ndarray, corpus: Corpus) -> list[list[Label]]:
        flat, starts = np.array(self.labels, object).take(out).tolist(), corpus.starts.tolist()
        return [flat[start:end] for start, end in zip(starts, starts[1:])]

    def readable(self, learner: Any, names: Iterable[str] | None = None) -> Any:
        """A trained copy of the learner, with the weights of the history and of some features."""
        chosen = list(self.vocabulary.names if names is None else names)
        rows: dict[Any, int] = dict(zip(chosen, self.vocabulary.ids(chosen)))
        rows.update(zip(self._history_names(), count(self.layout.first)))
        labels, scorers = self.labels, [LinearScorer() for _ in self.stack]
        for scorer, weights in zip(scorers, self.stack):
            scorer.add(_cells(weights, rows, labels))
        if self.sizes is not None:
            last, keys = scorers[-1], _cells(self.sizes[..., 0], rows, labels)
            cells = [rows[name] for name, _ in keys], [labels.index(label) for _, label in keys]
            last.weights.set_numbers(keys, [*last.weights.numbers(keys)[:2], *self.sizes[cells].T])
            last.sizes_vary = bool(self.sizes[..., 1].any())
        result = copy.copy(learner)
        result.epochs_ = learner.epochs
        if isinstance(learner, LaSO):
            result.scorer_ = scorers[0]
        else:
            known = learner.classifier != NOT_SAVED
            model = learner.new_classifier() if known else CostPerceptron()
            result.classifiers_ = [copy.copy(model) for _ in scorers]
            for classifier, scorer in zip(result.classifiers_, scorers):
                classifier.scorer = scorer
        return result


def _cells(matrix: np.ndarray, rows: dict[Any, int], labels: Sequence[Label]) -> dict[Any, float]:
    """The numbers in some rows that are not 0, by (feature, label)."""
    found = ((name, zip(labels, matrix[row].tolist())) for name, row in rows.items())
    return {(name, label): number for name, row in found for label, number in row if number}
