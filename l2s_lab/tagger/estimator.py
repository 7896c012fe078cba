"""`Tagger`: a sequence labeller with scikit-learn's habits."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain, count
from operator import eq
from statistics import fmean
from typing import Any, Self

from l2s_lab.data.paths import FilePath
from l2s_lab.learning import LaSO, Learner
from l2s_lab.learning.learner import keep_best
from l2s_lab.learning.settings import Estimator
from l2s_lab.search.arguments import require_choice, require_whole
from l2s_lab.tagger import checks, settings, storage
from l2s_lab.tagger.checks import Sentence, check_lengths, label_sequences, sentences
from l2s_lab.tagger.fitted import Fitted
from l2s_lab.tagger.inputs import FeatureFunction, Reader
from l2s_lab.tagger.training import starting_labels, train
from l2s_lab.tasks.labelling import Label, Labelled, Loss
from l2s_lab.tasks.spans import OUTSIDE, marks_spans, span_f1
from l2s_lab.tasks.tagging import History, Tagging


@dataclass(eq=False)
class Tagger(Estimator):
    """Labels each token of a sentence, from left to right, with compiled code.

    A token is a string, a tuple of strings with the word first, a dict of features, or a vector.

    Args:
        learner: A LaSO, SEARN, DAgger or LOLS, which is left untouched. By default, `LaSO()`.
        features: "basic", "rich", or a function from a sentence to each token's features.
        history: How many previous labels the features see, or "all".
        loss: "hamming", "whole-output", "span-f1" or a function `loss(output, gold)`.
            LaSO uses none. The last two make the other learners run on the readable code.
        miss_cost: The extra cost of labelling O a token that is in a gold span. It raises
            recall. LaSO takes it as a margin; the others' roll-outs add it to Hamming loss.
            "auto" sets one if at least nine training labels in ten are O; see `miss_cost_`.
    """

    learner: Learner | None = None
    _: KW_ONLY
    features: str | FeatureFunction = "basic"
    history: History = 2
    loss: str | Loss = "hamming"
    miss_cost: float | str = "auto"

    def fit(
        self,
        X: Iterable[Sentence],
        y: Iterable[Sequence[Label]],
        *,
        dev: tuple[Iterable[Sentence], Iterable[Sequence[Label]]] | None = None,
    ) -> Self:
        """Train from scratch on sentences and their labels. Either may be a generator.

        With `dev=(X_dev, y_dev)`, keep the epoch with the least loss on those. That epoch is then
        `epochs_`, and every epoch's loss is in `dev_losses_`.
        """
        if dev is None:
            (self._state,) = self._train(X, y, each_epoch=False)
            self._state.index_features()  # Training has freed its memory by now.
            vars(self).pop("dev_losses_", None)
            return self
        if not isinstance(dev, tuple | list) or len(dev) != 2:
            raise TypeError(f"dev is a pair of sentences and their labels; got {dev!r:.60}.")
        X_dev, y_dev, trial = list(sentences(dev[0])), label_sequences(dev[1]), copy.copy(self)
        check_lengths(list(map(len, X_dev)), y_dev)
        keep_best(trial, trial.fit_epochs(X, y), lambda: trial._dev_loss(X_dev, y_dev))
        vars(self).update(vars(trial))  # Only now, so that Ctrl-C leaves the old model.
        return self

    def fit_epochs(self, X: Iterable[Sentence], y: Iterable[Sequence[Label]]) -> Iterator[int]:
        """Train from scratch, pausing after epoch 1, 2, ... with a model ready to predict."""
        for epoch, fitted in enumerate(self._train(X, y, each_epoch=True), 1):
            self._state = fitted
            vars(self).pop("dev_losses_", None)
            yield epoch

    def predict(self, X: Iterable[Sentence], *, beam: int | None = None) -> list[list[Any]]:
        """The labels of each sentence. With `beam`, a beam of that width searches the scores."""
        fitted = self._fitted
        learner, weights = fitted.learner, fitted.weights
        if beam is not None:
            settings.check_beam(beam)
        if weights is None:
            problems = map(fitted.problem, sentences(X), count())
            return [list(learner.predict([problem], beam=beam)[0]) for problem in problems]
        return weights.predict(learner, *fitted.encode(X, weights), beam)

    def n_best(
        self, X: Iterable[Sentence], n: int, *, beam: int | None = None
    ) -> list[list[tuple[list[Any], float]]]:
        """For each sentence, up to n pairs (labels, score), best first. The beam is at least n."""
        fitted = self._fitted
        learner, weights = fitted.learner, fitted.weights
        settings.check_beam(n, "n")
        settings.check_beam(width := getattr(learner, "beam", 1) if beam is None else beam)
        if weights is not None:
            return weights.n_best(learner, fitted.encode(X, weights)[0], max(n, width), n)
        found = learner.n_best(map(fitted.problem, sentences(X), count()), n, beam=width)
        return [[(list(labels), score) for labels, score in best] for best in found]

    def top_features(self, label: Label, n: int = 10) -> dict[Any, float]:
        """The n features that favour a label most, with their weight above the labels' mean."""
        fitted = self._fitted
        require_choice("label", label, fitted.labels)
        require_whole("n", n, 1)
        if fitted.weights is None:
            raise ValueError("This model is not a table of linear weights: see `readable()`.")
        return fitted.weights.strongest(fitted.learner, label, n)

    def score(self, X: Iterable[Sentence], y: Iterable[Sequence[Label]]) -> float:
        """The share of tokens labelled rightly, from 0 to 1, whatever the loss."""
        outputs, golds = self.predict(X), label_sequences(y)
        check_lengths(list(map(len, outputs)), golds)
        if not any(golds):
            raise ValueError("There are no tokens to score.")
        right = sum(map(eq, chain.from_iterable(outputs), chain.from_iterable(golds)))
        return int(right) / sum(map(len, golds))

    @property
    def labels_(self) -> tuple[Label, ...]:
        """The labels seen in training, sorted: the order that breaks ties."""
        return self._fitted.labels

    @property
    def miss_cost_(self) -> float:
        """The cost of a miss that training used."""
        return self._fitted.miss_cost

    @property
    def epochs_(self) -> int:
        """The epochs that the present model was trained for."""
        return getattr(self._fitted.learner, "epochs_", self._fitted.learner.epochs)

    @property
    def scorer_(self) -> Any:
        """The trained scorer. To continue from it, pass it as `scorer` or as `classifier`."""
        return self.readable().scorer_

    def problem(self, sentence: Sentence) -> Tagging:
        """One sentence as an ordinary problem."""
        return self._fitted.problem(next(sentences([sentence])))

    def example(self, sentence: Sentence, labels: Sequence[Label]) -> Labelled:
        """One sentence with its gold labels, as an ordinary example under this tagger's loss."""
        return self._fitted.example(next(sentences([sentence])), label_sequences([labels])[0])

    def readable(self, sentence: Sentence | None = None) -> Any:
        """The learner as the readable code would have trained it, with `scorer_` or `policy`.

        Given a sentence, it holds only the weights that this sentence needs.
        """
        fitted = self._fitted
        if fitted.weights is None:
            return copy.deepcopy(fitted.learner)
        names = None if sentence is None else chain.from_iterable(self.problem(sentence).rows)
        return fitted.weights.readable(fitted.learner, names)

    def save(self, path: FilePath) -> None:
        """Write the trained tagger to one file. It replaces no file but a saved tagger."""
        storage.write(path, self._fitted, auto_cost=self.miss_cost == "auto")

    @classmethod
    def load(
        cls, path: FilePath, *, features: FeatureFunction | None = None, loss: Loss | None = None
    ) -> Self:
        """Read a saved tagger. A file holds no code, so pass any functions of your own again."""
        fitted, auto_cost = storage.read(path)
        saved = fitted.reader.features
        if saved == settings.NOT_SAVED and not callable(features):
            raise ValueError(
                f"{path} was trained with a feature function, which a file cannot hold. Pass the "
                "same one: Tagger.load(path, features=...)."
            )
        if saved != settings.NOT_SAVED and features not in (None, saved):
            raise ValueError(f"{path} was trained with no feature function: leave out features=.")
        fitted.reader = replace(fitted.reader, features=features or saved)
        fitted.loss = fitted.loss if loss is None else settings.checked_loss(loss)
        tagger = cls(copy.copy(fitted.learner), features=features or saved, history=fitted.history)
        tagger.loss, tagger.miss_cost = fitted.loss, "auto" if auto_cost else fitted.miss_cost
        tagger._state = fitted
        return tagger

    def part(self, name: str) -> Any:
        return LaSO() if name == "learner" and self.learner is None else getattr(self, name)

    def _dev_loss(self, X: list[Sentence], y: list[Sequence[Any]]) -> float:
        """The mean loss; but for spans under Hamming loss, which rewards saying O, 1 − F1."""
        loss, outputs = self._fitted.loss, self.predict(X)
        if not any(y):
            raise ValueError("There are no dev tokens to choose the epoch on.")
        if loss == "hamming" and marks_spans(self.labels_):
            return 1 - span_f1(outputs, y)
        return fmean(map(settings.LOSSES.get(loss, loss), outputs, y))

    def _train(self, X: Iterable[Sentence], y: Any, each_epoch: bool) -> Iterator[Fitted]:
        """Check the settings and the data, and hand them over to training."""
        learner, loss = settings.checked_learner(self.learner), settings.checked_loss(self.loss)
        learner.validate()
        settings.check_features(self.features, self.history)
        miss_cost: Any = None if self.miss_cost == "auto" else self.miss_cost
        if self.miss_cost != "auto":
            settings.check_miss_cost(miss_cost, learner, loss)
        token, X = checks.first_token(sentences(X, checks.MAX_TRAINING_LENGTH))
        golds = label_sequences(y)
        labels = checks.label_set([*golds, starting_labels(learner)] if golds else [])
        reader = Reader.suiting(self.features, token)
        if miss_cost and OUTSIDE not in labels:
            raise ValueError(
                'miss_cost is the cost of a wrong "O", but no training label is "O". Give that '
                "label to the tokens outside every span."
            )
        blank = Fitted(reader, labels, self.history, loss, learner, None, miss_cost)
        return train(blank, X, golds, each_epoch)

    @property
    def _fitted(self) -> Fitted:
        self.require_fitted()
        return self._state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_state")
