"""The user's sentences, turned into features: named for people, and numbered for the kernels."""

import zlib
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, repeat
from operator import iconcat
from typing import Any, TypeAlias

import numpy as np

from l2s_lab.search.values import Features, is_vector
from l2s_lab.tagger import templates
from l2s_lab.tagger.arrays import Corpus
from l2s_lab.tagger.checks import Sentence, is_series
from l2s_lab.tagger.rows import VERSION, row_of, version_of
from l2s_lab.tagger.strings import Strings
from l2s_lab.tagger.vocabulary import Fixed, Growing

FeatureFunction: TypeAlias = Callable[[Sentence], Iterable[Any]]


@dataclass(frozen=True)
class Reader:
    """Finds the features of sentences like those of training."""

    features: str | FeatureFunction
    columns: int  # in each token, for built-in features; otherwise 0
    version: int = VERSION  # of the rules for feature values

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, version=version_of(state))

    @classmethod
    def suiting(cls, features: str | FeatureFunction, token: Any) -> "Reader":
        """The reader for tokens like this one."""
        if callable(features):
            return cls(features, 0)
        if isinstance(token, Mapping) or is_vector(token):
            if features != "basic":
                raise ValueError(
                    f"features={features!r} needs words, but these tokens are dicts of features, "
                    "or vectors."
                )
            return cls(features, 0)
        return cls(features, max(len(token), 1) if isinstance(token, tuple | list) else 1)

    def rows(self, sentence: Sentence, n: int = 0) -> list[Features]:
        """The features of each token of sentence n."""
        if not len(sentence):
            return []
        if self.columns:
            found = [
                [prefix + value for value in values.take(places).tolist()]
                for prefix, values, places in self._apply([sentence], n)
            ]
            return [dict.fromkeys(names, 1) for names in zip(*found)]
        if not callable(self.features):
            for token in sentence:
                if not (isinstance(token, dict | Mapping) or self.version > 1 and is_vector(token)):
                    raise _misfit(n, token, "dicts of features, or vectors.")
            return [row_of(token, n, self.version) for token in sentence]
        if not is_series(tokens := self.features(sentence)):
            raise TypeError(
                "A feature function takes a sentence and returns a list, with a dict or a "
                f"list of features for each token; for sentence {n} it gave {tokens!r:.60}."
            )
        rows = [row_of(token, n, self.version) for token in tokens]
        if len(rows) != len(sentence):
            raise ValueError(
                f"Sentence {n} has {len(sentence)} tokens, but the feature function "
                f"returned features for {len(rows)}."
            )
        return rows

    def encode(
        self, X: Iterable[Sentence], vocabulary: Growing | Fixed, *, named: bool = False
    ) -> tuple[Corpus, list[str]]:
        """The features as ids and, if `named`, the sentences' names.

        Only built-in features keep more than one sentence at a time.
        """
        if self.columns:
            X = list(X)
            starts = np.cumsum([0, *map(len, X)])
            table = np.empty((starts[-1], 1 + len(self._templates)), np.int32)
            for column, (prefix, found, places) in zip(table.T, self._apply(X), strict=True):
                column[:] = vocabulary.template_ids(prefix, found).take(places)
            offsets = np.arange(0, table.size + 1, table.shape[1])
            corpus = Corpus(starts, offsets, table.ravel(), np.zeros(0))
            return corpus, [describe(x, [])[1] for x in X] if named else []
        lengths, sizes, ids, values, names = [0], array("q", [0]), array("i"), array("d"), []
        for n, sentence in enumerate(X):
            rows = self.rows(sentence, n)
            lengths.append(len(rows))
            sizes.extend(map(len, rows))
            numbers = [value for row in rows for value in row.values()]
            if values or numbers.count(1) < len(numbers):
                values.extend(chain(repeat(1, len(ids) - len(values)), numbers))
            ids.extend(vocabulary.ids(chain.from_iterable(rows)))
            if named:
                names.append(describe(sentence, rows)[1])
        starts, offsets = np.cumsum(lengths), np.cumsum(sizes, dtype=np.int64)
        return Corpus(starts, offsets, np.asarray(ids), np.asarray(values)), names

    @property
    def _templates(self) -> templates.Templates:
        return templates.FEATURE_SETS[str(self.features)](self.columns)

    def _apply(self, X: list[Sentence], first: int = 0) -> templates.Found:
        """The built-in features of some sentences, which are counted from `first`."""
        try:
            cells = Strings.of(self._cells(reduce(iconcat, X, [])))
        except TypeError:
            n, token = next((n, t) for n, x in enumerate(X, first) for t in x if not self._fits(t))
            kind = "strings" if self.columns == 1 else f"tuples of {self.columns} strings"
            advice = "Tokens of other kinds need a feature function."
            raise _misfit(n, token, f"{kind}. {advice}") from None
        lengths = np.fromiter(map(len, X), np.int64)
        return templates.apply(self._templates, cells, self.columns, lengths)

    def _cells(self, tokens: list[Any]) -> list[Any]:
        """The columns of the first token, then those of the second, and so on."""
        if self.columns == 1 and not (tokens and isinstance(tokens[0], tuple | list)):
            return tokens
        are_rows = all(issubclass(kind, tuple | list) for kind in set(map(type, tokens)))
        if not are_rows or set(map(len, tokens)) - {self.columns}:
            raise TypeError
        return reduce(iconcat, tokens, [])

    def _fits(self, token: Any) -> bool:
        if self.columns == 1:
            return isinstance(token, str)
        is_row = isinstance(token, tuple | list) and len(token) == self.columns
        return is_row and all(isinstance(cell, str) for cell in token)


def _misfit(n: int, token: Any, kind: str) -> TypeError:
    return TypeError(
        f"Sentence {n} has the token {token!r:.60}, but this tagger's tokens are {kind}"
    )


def describe(sentence: Sentence, rows: Sequence[Features]) -> tuple[list[str], str]:
    """What to call each token, and the sentence. SEARN's draws depend on the second."""
    words = list(map(_word, sentence))
    if all(isinstance(word, str) for word in words):
        return words, " ".join(words)
    checksum = zlib.crc32(" ".join(chain.from_iterable(rows)).encode(errors="replace"))
    return [f"#{i}" for i in range(1, len(words) + 1)], f"input {checksum:08x}"


def _word(token: Any) -> Any:
    if isinstance(token, tuple | list) and token:
        return token[0]
    return token if isinstance(token, str) or not isinstance(token, Mapping) else token.get("word")
