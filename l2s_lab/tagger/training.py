"""Train a tagger: on the kernels if they cover its settings, and otherwise on the readable code."""

import copy
import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any, TypeAlias

import numpy as np

from l2s_lab.learning import SEARN, CostRegression, DAgger, LaSO, LinearScorer, searn_probabilities
from l2s_lab.learning.cost_sensitive import MEASURED_MARGIN
from l2s_lab.learning.progress import progress
from l2s_lab.tagger import kernels
from l2s_lab.tagger.arrays import Beam, Corpus, Costs, Rules, Runs, WeightTable, zeros
from l2s_lab.tagger.checks import KINDS, Sentence, check_lengths
from l2s_lab.tagger.compiling import interruptibly
from l2s_lab.tagger.fitted import Fitted
from l2s_lab.tagger.kernels import EACH_RUN, EACH_STEP, LEARNED, NO_ROLL_OUT, REFERENCE
from l2s_lab.tagger.model import Weights
from l2s_lab.tagger.settings import CLASSIFIERS, LEARNERS, auto_miss_cost, never_rolls_out
from l2s_lab.tagger.vocabulary import Growing
from l2s_lab.tasks.labelling import Label
from l2s_lab.tasks.spans import OUTSIDE

Golds: TypeAlias = Sequence[Sequence[Label]]

SLOW_TOKENS = 10_000
UPDATES = ("best", "mean", "early", "max-violation")  # in the order of the kernels' constants
POLICIES = {None: NO_ROLL_OUT, "reference": REFERENCE, "learned": LEARNED, "mixture": EACH_RUN}


def train(blank: Fitted, X: Iterable[Sentence], y: Golds, each_epoch: bool) -> Iterator[Fitted]:
    """Trained copies of some settings: one at the end, or one after each epoch."""
    scorer = starting_scorer(blank.learner)
    start = Weights.of([scorer], blank.labels, blank.history)
    # The kernels cannot carry on a running average.
    if start and is_compiled(blank) and type(scorer) is LinearScorer and not scorer.weights.clock:
        return on_kernels(blank, X, y, each_epoch, start)
    return on_readable_code(replace(blank, miss_cost=blank.miss_cost or 0), list(X), y, each_epoch)


def is_compiled(blank: Fitted) -> bool:
    """Do the kernels cover these settings? A subclass may do anything, so they cover none."""
    learner: Any = blank.learner
    if type(learner) not in LEARNERS.values():
        return False
    if isinstance(learner, LaSO):  # It never asks for a loss.
        return learner.update in UPDATES and learner.h is None
    if blank.loss == "span-f1" or (blank.miss_cost or 0) % 1:
        return False  # The kernels follow the gold, and count whole regrets.
    if callable(blank.loss) and not never_rolls_out(learner):
        return False
    in_full = learner.max_actions is None and learner.horizon is None
    return in_full and type(learner.new_classifier()) in CLASSIFIERS.values()


def starting_scorer(learner: Any) -> Any:
    """The scorer that training starts from, or None if the learner has none."""
    if isinstance(learner, LaSO):
        return LinearScorer() if learner.scorer is None else learner.scorer
    classifier = learner.new_classifier() if hasattr(learner, "new_classifier") else None
    return getattr(classifier, "scorer", None)


def starting_labels(learner: Any) -> list[Label]:
    """The labels that a linear scorer has weights for, which a tagger that continues it keeps."""
    keys = scorer.weights if isinstance(scorer := starting_scorer(learner), LinearScorer) else ()
    pairs = [key for key in keys if isinstance(key, tuple) and len(key) == 2]
    return [label for _, label in pairs if isinstance(label, KINDS)]


def on_readable_code(
    blank: Fitted, X: list[Sentence], y: Golds, each_epoch: bool
) -> Iterator[Fitted]:
    """Keep the weights if the kernels can predict with them, or else the trained learner."""
    check_lengths(list(map(len, X)), y)
    if (tokens := sum(map(len, X))) > SLOW_TOKENS:
        warnings.warn(
            f"These settings are not compiled, and on {tokens:,} tokens the readable code "
            "may take hours. Try a few hundred sentences first.",
            stacklevel=3,
        )
    learner, examples = copy.deepcopy(blank.learner), map(blank.example, X, y, count())
    for _ in learner.fit_epochs(examples) if each_epoch else [learner.fit(examples)]:
        weights = Weights.of(trained_scorers(learner), blank.labels, blank.history)
        yield blank.after(learner.epochs_, weights) if weights else replace(blank, learner=learner)


def trained_scorers(learner: Any) -> list[Any]:
    """The scorers that a learner predicts with. None stands for anything else that it needs."""
    if type(learner) not in LEARNERS.values() or getattr(learner, "h", None) is not None:
        return [None]
    if isinstance(learner, LaSO):
        return [learner.scorer_]
    kept = learner.classifiers_[0 if isinstance(learner, SEARN) else -1 :]
    return [c.scorer if type(c) in CLASSIFIERS.values() else None for c in kept]


def on_kernels(
    blank: Fitted, X: Iterable[Sentence], y: Golds, each_epoch: bool, start: Weights
) -> Iterator[Fitted]:
    """Number the features and labels, run the epochs, and keep the features that have a weight."""
    learner, vocabulary = blank.learner, Growing(start.vocabulary)
    corpus, _ = blank.reader.encode(X, vocabulary)
    check_lengths(corpus.lengths.tolist(), y)
    column = {label: k for k, label in enumerate(blank.labels)}
    gold = np.fromiter(map(column.__getitem__, chain.from_iterable(y)), np.int64)
    layout = start.layout._replace(first=vocabulary.end)
    if blank.miss_cost is None:
        outside = float(np.mean(gold == column.get(OUTSIDE, -1)))
        squares = corpus.values @ corpus.values if corpus.values.size else corpus.ids.size
        size = squares / len(gold) + layout.recent + layout.counted
        blank = replace(blank, miss_cost=auto_miss_cost(learner, blank.loss, outside, size))
    sized = (corpus.values.size > 0 or start.sizes is not None) and not isinstance(learner, LaSO)
    table = WeightTable.empty(layout, start.rows(layout), sized)
    rules = Rules(miss_cost=float(blank.miss_cost), outside=column.get(OUTSIDE, 0))
    rules = rules._replace(whole_output=blank.loss == "whole-output")
    run = laso if isinstance(learner, LaSO) else imitation
    epochs = run(learner, corpus, gold, table, start, rules)
    del corpus  # Only the epochs hold it now.
    for epoch, stack in enumerate(progress(epochs, type(learner).__name__, learner.epochs), 1):
        if (last := epoch == learner.epochs) or each_epoch:
            if last:
                epochs.close()  # This frees the corpus and the costs.
            if stack is None:
                averages = getattr(learner, "average", True)
                stack = table.averaged(in_place=last) if averages else table.stack
            yield blank.after(epoch, kept_weights(blank, vocabulary, table, stack))
    if len(blank.labels) > 1 and not np.any(stack):
        warnings.warn(
            "The Tagger learned nothing. Either the tokens have no features, or every label cost "
            "the same in every state.",
            stacklevel=3,
        )


def kept_weights(blank: Fitted, names: Growing, table: WeightTable, stack: np.ndarray) -> Weights:
    """The features that have a weight in a stack, whose rows are those of the table."""
    ids = np.flatnonzero(np.take(stack.any(axis=(0, 2)), table.model.row_of))
    vocabulary, codes = names.keep(ids), ids[ids >= names.end] - names.end
    rows = np.append(0, table.model.row_of[ids])
    kept = zeros(len(stack), len(rows), len(blank.labels))
    stack.take(rows, 1, out=kept, mode="clip")  # In its default mode, it would fill a copy first.
    sizes = table.sizes[rows] if table.sizes.size else None
    return Weights(blank.labels, blank.history, vocabulary, codes, kept, sizes)


def laso(
    learner: Any, corpus: Corpus, gold: np.ndarray, table: WeightTable, start: Weights, rules: Rules
) -> Generator[np.ndarray | None, None, None]:
    """Train the table, pausing after each epoch."""
    rules = rules._replace(update=UPDATES.index(learner.update), margin=float(learner.margin))
    beam = Beam.empty(learner.beam, int(corpus.lengths.max()), len(start.labels))
    rng = np.random.default_rng(learner.seed)
    table.reset(start.stack[0], start.sizes)
    for _ in range(learner.epochs):
        order = rng.permutation(len(corpus.lengths))
        interruptibly(kernels.laso, corpus, gold, order, table, beam, rules)
        yield None


def imitation(
    learner: Any, corpus: Corpus, gold: np.ndarray, table: WeightTable, start: Weights, rules: Rules
) -> Generator[np.ndarray | None, None, None]:
    """After each epoch: the finished classifiers, or None if the table learns online."""
    longest, online, searn = int(corpus.lengths.max()), learner.online, isinstance(learner, SEARN)
    rules = with_classifier(rules._replace(online=online), learner.new_classifier())
    aggregate = not (online or searn)
    size = longest if online else len(gold) * learner.epochs if aggregate else len(gold)
    costs, rng = Costs.empty(size, len(start.labels)), np.random.default_rng(learner.seed)
    stack = table.model.stack if online else table.model.stack[:0, :1]
    table.reset(start.stack[0], start.sizes)
    for epoch in range(learner.epochs):
        runs = Runs.empty(table.model._replace(stack=stack), policies(learner, epoch), longest)
        order, at = rng.permutation(len(corpus.lengths)), len(gold) * epoch if aggregate else 0
        interruptibly(kernels.imitate, corpus, gold, order, table, runs, costs, at, rules, rng)
        if not online:
            table.reset(start.stack[0], start.sizes)
            for _ in range(learner.passes):
                order = rng.permutation(at + len(gold))
                interruptibly(kernels.classify, corpus, order, table, runs, costs, rules)
            earlier = stack if searn else stack[:0]
            stack = zeros(len(earlier) + 1, table.used[0], len(start.labels))
            stack[:-1, : earlier.shape[1]], stack[-1:] = earlier, table.averaged(in_place=True)
        yield None if online else stack


def with_classifier(rules: Rules, classifier: Any) -> Rules:
    if isinstance(classifier, CostRegression):
        return rules._replace(update=kernels.REGRESSION, rate=float(classifier.rate))
    margin = float(classifier.margin or 0)
    measured = float(MEASURED_MARGIN) if classifier.margin is None else margin
    return rules._replace(update=kernels.PERCEPTRON, margin=margin, measured_margin=measured)


def policies(learner: Any, epoch: int) -> tuple[int, int, np.ndarray]:
    """An epoch's roll-in and roll-out policies, and the cumulative chances of its mixture."""
    if isinstance(learner, SEARN):
        chances = searn_probabilities(learner.beta, epoch)
        return EACH_STEP, EACH_STEP, np.cumsum(chances, dtype=float)[:-1]
    if isinstance(learner, DAgger):
        return EACH_STEP, POLICIES[learner.roll_out], np.array([learner.beta**epoch], float)
    return POLICIES[learner.roll_in], POLICIES[learner.roll_out], np.array([learner.beta], float)
