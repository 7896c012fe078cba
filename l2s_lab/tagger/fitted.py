"""A tagger's trained state, and how it reads new sentences."""

import copy
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from l2s_lab.learning import SEARN, Learner
from l2s_lab.tagger import settings
from l2s_lab.tagger.arrays import Corpus
from l2s_lab.tagger.checks import Sentence, sentences
from l2s_lab.tagger.inputs import Reader, describe
from l2s_lab.tagger.model import Weights
from l2s_lab.tasks.labelling import Label, Labelled
from l2s_lab.tasks.spans import MissLabelled, SpanLabelled
from l2s_lab.tasks.tagging import History, Tagging

TELLING_TOKENS = 50  # Among this many tokens, a model should know more features than a bias.


@dataclass
class Fitted:
    """What training found, and the settings that it had."""

    reader: Reader
    labels: tuple[Label, ...]
    history: History
    loss: Any
    learner: Learner  # trained only if `weights` is None
    weights: Weights | None = None
    miss_cost: Any = 0  # None until training has chosen it

    def after(self, epochs: int, weights: Weights) -> "Fitted":
        """These settings, with the weights of so many epochs."""
        learner = copy.copy(self.learner).set_params(epochs=epochs)
        return replace(self, learner=learner, weights=weights)

    def index_features(self) -> None:
        """Build the look-up of built-in features now, so that the first prediction need not."""
        if self.weights and self.reader.columns:
            _ = self.weights.vocabulary.by_template

    def problem(self, sentence: Sentence, n: int = 0) -> Tagging:
        rows = self.reader.rows(sentence, n)
        words, name = describe(sentence, rows)
        problem = Tagging(words, self.labels, rows, self.history)
        problem.name = name
        return problem

    def example(self, sentence: Sentence, gold: Sequence[Any], n: int = 0) -> Labelled:
        if self.loss == settings.NOT_SAVED:
            raise ValueError("A file cannot hold a loss function: use Tagger.load(path, loss=...).")
        if self.miss_cost and self.loss == "hamming":
            return MissLabelled(self.problem(sentence, n), gold, self.miss_cost)
        if self.loss == "span-f1":
            return SpanLabelled(self.problem(sentence, n), gold)
        loss = self.loss if callable(self.loss) else settings.LOSSES[self.loss]
        return Labelled(self.problem(sentence, n), gold, loss)

    def encode(self, X: Iterable[Sentence], weights: Weights) -> tuple[Corpus, list[str]]:
        """New sentences as feature ids, with a warning if the features are not those trained on."""
        named = isinstance(self.learner, SEARN)
        corpus, names = self.reader.encode(sentences(X), weights.vocabulary, named=named)
        ids, tokens = corpus.ids, corpus.starts[-1]
        if ids.size and not self.reader.columns and len(weights.vocabulary.names) > 1:
            known = np.count_nonzero(ids)
            one_each = tokens >= TELLING_TOKENS and ids.size > known == tokens
            if not known or one_each and np.count_nonzero(ids == ids.max()) == known:
                warnings.warn(
                    "This tagger knows no feature that tells these tokens apart, so its labels "
                    "are guesses. Were its features made in another way in training?",
                    stacklevel=3,
                )
        return corpus, names
