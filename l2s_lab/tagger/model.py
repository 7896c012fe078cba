"""Trained linear weights: for the kernels to predict with, and to hand to the readable code."""

import copy
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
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
from l2s_lab.tagger.arrays import Beam, Corpus, WeightTable, padded, score_rows
from l2s_lab.tagger.compiling import interruptibly
from l2s_lab.tagger.history import Layout
from l2s_lab.tagger.inputs import Encoded
from l2s_lab.tagger.settings import CLASSIFIERS, LEARNERS, NOT_SAVED
from l2s_lab.tagger.training import edges
from l2s_lab.tagger.vocabulary import Fixed, Growing
from l2s_lab.tasks.labelling import Label
from l2s_lab.tasks.tagging import History

QUICK_NODES = 500_000  # a search with no more than these ends too soon to need interrupting

Form = tuple[Sequence[Label], History, bool]  # labels, history, and whether features are built in


@dataclass(eq=False)
class Weights:
    """`stack[c, row, k]` is classifier c's weight for a feature and label k.

    Row 0 is zero, for unknown features. The input features follow, then the history features.
    """

    labels: Sequence[Label]
    history: History
    vocabulary: Fixed  # an input feature's id is its row
    codes: np.ndarray  # of the history features: see `Layout.name`
    stack: np.ndarray
    sizes: np.ndarray | None = None  # as in `WeightTable`, so that training can continue

    @classmethod
    def from_table(
        cls, form: Form, vocabulary: Growing, table: WeightTable, stack: np.ndarray
    ) -> "Weights":
        """Keep the features that have a weight."""
        labels, history, templated = form
        ids, first = np.flatnonzero(np.take(stack.any(axis=(0, 2)), table.row_of)), vocabulary.end
        kept, rows = Fixed(vocabulary.keep(ids), templated), np.append(0, table.row_of[ids])
        sizes = table.sizes[rows] if table.sizes.size else None
        return cls(labels, history, kept, ids[ids >= first] - first, stack.take(rows, 1), sizes)

    @classmethod
    def from_learner(cls, form: Form, learner: Any) -> "Weights | None":
        """The weights of a learner that the readable code trained, if it needs nothing else."""
        if type(learner) not in LEARNERS.values() or getattr(learner, "h", None) is not None:
            return None
        if isinstance(learner, LaSO):
            return cls.from_scorers(form, [learner.scorer_])
        kept = learner.classifiers_[0 if isinstance(learner, SEARN) else -1 :]
        return cls.from_scorers(form, [type(c) in CLASSIFIERS.values() and c.scorer for c in kept])

    @classmethod
    def from_scorers(cls, form: Form, scorers: Sequence[Any]) -> "Weights | None":
        """None unless the scorers are linear, and pair a tagger's features with these labels."""
        labels, history, templated = form
        if not all(type(scorer) in (LinearScorer, ALMAScorer) for scorer in scorers):
            return None
        column = {label: k for k, label in enumerate(labels)}
        keys = [key for scorer in scorers for key in scorer.weights]
        if not all(isinstance(key, tuple) and len(key) == 2 and key[1] in column for key in keys):
            return None
        distinct = dict.fromkeys(name for name, _ in keys)
        names = [name for name in distinct if isinstance(name, str)]
        layout = Layout.of(history, len(labels), 0)
        past = {name: layout.code(name, labels) for name in distinct if not isinstance(name, str)}
        if None in past.values():
            return None
        row = {name: i for i, name in enumerate([*names, *past], 1)}
        stack = np.zeros((len(scorers), len(row) + 1, padded(len(labels))))
        sizes = np.zeros((*stack.shape[1:], 2))
        for weights, scorer in zip(stack, scorers):
            for key in scorer.weights:
                cell = row[key[0]], column[key[1]]
                weights[cell] = scorer.weight(key)
                sizes[cell] = _size(scorer, key) if type(scorer) is LinearScorer else 0
        codes, vocabulary = np.array(list(past.values()), np.int64), Fixed(names, templated)
        return cls(labels, history, vocabulary, codes, stack, sizes if sizes.any() else None)

    def __post_init__(self) -> None:
        self.layout = Layout.of(self.history, len(self.labels), len(self.vocabulary.names) + 1)

    @cached_property
    def _row_of(self) -> np.ndarray:
        first, row_of = self.layout.first, np.zeros(self.layout.end, np.int32)
        row_of[:first] = np.arange(first)
        row_of[first + self.codes] = first + np.arange(len(self.codes))
        return row_of

    def predict(self, learner: Learner, encoded: Encoded, beam: int | None) -> list[list[Label]]:
        """Each sentence's labels, as the learner would find them with these weights."""
        corpus = encoded.corpus
        if width := beam or getattr(learner, "beam", None):
            return self._sentences(self._search(learner, corpus, width, 1)[0][0], corpus)
        out, picks = np.zeros((2, corpus.starts[-1]), np.int64)
        if isinstance(learner, SEARN) and len(out):
            draws = [
                np.random.default_rng(
                    [learner.seed, zlib.crc32(name.encode(errors="replace"))]
                ).random(length)
                for name, length in zip(encoded.names, corpus.lengths, strict=True)
            ]
            picks[:] = np.searchsorted(
                edges(self._chances(learner)), np.concatenate(draws), "right"
            )
        scores = score_rows(1, self.layout.labels)
        kernels.follow(corpus, self.layout, self._row_of, self.stack, picks, scores, out)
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
        mixed = self._mixed(learner)[1:, : len(self.labels)]
        leads = mixed[:, self.labels.index(label)] - mixed.mean(1)
        names: list[Any] = [self.layout.name(code, self.labels) for code in self.codes.tolist()]
        names = self.vocabulary.names + names
        order = np.argsort(-leads, kind="stable")[:n].tolist()
        return {names[row]: float(leads[row]) for row in order if leads[row] > 0}

    def _chances(self, learner: Learner) -> list[float]:
        """How often each classifier acts in prediction."""
        if isinstance(learner, SEARN):
            return searn_probabilities(learner.beta, len(self.stack), reference=False)
        return [1.0]

    def _mixed(self, learner: Learner) -> np.ndarray:
        """The weights that a beam ranks by: for SEARN, the mean of its classifiers'."""
        if len(self.stack) == 1:
            return self.stack[0]
        return np.tensordot(self._chances(learner), self.stack, 1)

    def _search(
        self, learner: Learner, corpus: Corpus, width: int, n: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Labels by [place, token], and scores by [place, sentence]: −∞ for an empty place."""
        beam = Beam.empty(width, int(corpus.lengths.max(initial=0)), self.layout.labels)
        out = np.zeros((n, corpus.starts[-1]), np.int64)
        totals = np.full((n, len(corpus.lengths)), -np.inf)
        args = corpus, self.layout, self._row_of, self._mixed(learner), beam, out, totals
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
        for row, code in enumerate(self.codes.tolist(), self.layout.first):
            rows[self.layout.name(code, self.labels)] = row
        labels, scorers = self.labels, [LinearScorer() for _ in self.stack]
        for scorer, weights in zip(scorers, self.stack):
            scorer.add(_cells(weights, rows, labels))
        if self.sizes is not None:
            last, sized = scorers[-1], _cells(self.sizes[..., 0], rows, labels)
            last.add(dict.fromkeys(sized, 0))
            for name, label in sized:
                _size(last, (name, label))[:] = self.sizes[rows[name], labels.index(label)]
            last.has_measurements = bool(self.sizes[..., 1].any())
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


def _size(scorer: LinearScorer, feature: Any) -> np.ndarray:
    """A view of the mean square and the count that a scorer keeps for a feature."""
    return scorer.weights.array.reshape(4, -1)[2:, scorer.weights.cell(feature)]
