"""Checks on the user's sentences and labels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from l2s_lab.search.problem import TooLarge
from l2s_lab.tasks.labelling import Label

Sentence: TypeAlias = Sequence[Any]

MAX_LENGTH, MAX_TRAINING_LENGTH, MAX_LABELS = 100_000, 5_000, 1_000
KINDS = (str, int, np.integer, np.bool_)  # of label


def sentences(X: Iterable[Any], limit: int = MAX_LENGTH) -> Iterator[Sentence]:
    """The sentences of X, each checked as it passes."""
    if not is_series(X):
        raise TypeError(
            f"Expected a list of sentences, such as [['Time', 'flies']], not {X!r:.60}. "
            "read_corpus reads them from a file."
        )
    for n, sentence in enumerate(X):
        if not isinstance(sentence, list):
            if not is_series(sentence):
                raise TypeError(
                    f"Sentence {n} is {sentence!r:.60}, but a sentence is a list of tokens, such "
                    "as ['Time', 'flies'], and a corpus is a list of sentences."
                )
            sentence = list(sentence)
        if len(sentence) > limit:
            raise TooLarge(
                f"Sentence {n} has {len(sentence):,} tokens; the limit is {limit:,}. Are the "
                "sentence breaks missing?"
            )
        yield sentence


def first_token(X: Iterator[Sentence]) -> tuple[Any, Iterable[Sentence]]:
    """The first token, and the sentences as they were before looking for it."""
    seen = []
    for sentence in X:
        seen.append(sentence)
        if sentence:
            return sentence[0], chain(seen, X)
    raise ValueError("There are no tokens to train on. If X is a generator, is it used up?")


def label_sequences(y: Any) -> list[Sequence[Label]]:
    """Each sentence's labels, which are strings or whole numbers."""
    if not is_series(y):
        raise TypeError(f"Expected a list of labels for each sentence, not {y!r:.60}.")
    golds: list[Sequence[Label]] = []
    for n, gold in enumerate(y):
        if not is_series(gold):
            raise TypeError(
                f"The labels of sentence {n} are {gold!r:.60}; expected a list, with a label "
                "for each token."
            )
        golds.append(gold if isinstance(gold, list | tuple) else list(gold))
    if not all(issubclass(kind, KINDS) for kind in set(map(type, chain.from_iterable(golds)))):
        n, label = next((n, a) for n, g in enumerate(golds) for a in g if not isinstance(a, KINDS))
        raise TypeError(
            f"Sentence {n} has the label {label!r:.60}; a label is a string or a whole number."
        )
    return golds


def label_set(golds: Iterable[Sequence[Label]]) -> tuple[Label, ...]:
    """The distinct labels, sorted, with numbers before strings."""
    found = {a.item() if isinstance(a, np.generic) else a for a in set(chain.from_iterable(golds))}
    if not found:
        raise ValueError("There are no labels to train on. If y is a generator, is it used up?")
    if len(found) > MAX_LABELS:
        raise TooLarge(
            f"There are {len(found):,} different labels; the limit is {MAX_LABELS:,}. Were they "
            "read from the right column?"
        )
    return tuple(sorted(found, key=lambda label: (isinstance(label, str), label)))


def check_lengths(lengths: Sequence[int], golds: Sequence[Sequence[Label]]) -> None:
    """There must be one label for each token."""
    if len(lengths) != len(golds):
        raise ValueError(f"There are {len(lengths):,} sentences but labels for {len(golds):,}.")
    for n, (length, gold) in enumerate(zip(lengths, golds)):
        if length != len(gold):
            raise ValueError(f"Sentence {n} has {length} tokens but {len(gold)} labels.")


def is_series(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
