"""A language model small enough to fit at once: letter n-grams."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from string import ascii_lowercase

import numpy as np

from l2s_lab.search.arguments import require_whole
from l2s_lab.tasks.language import LanguageModel, Prediction, Tokens

__all__ = ["LetterModel"]

START, END = "^", "."
ALPHABET = END + ascii_lowercase


class LetterModel(LanguageModel):
    """Predicts a word's next letter, or the full stop that ends it, from the last `memory` letters.

    It is fitted to words of the letters a to z, with Witten-Bell smoothing.
    """

    separator = ""

    def __init__(self, words: Iterable[str], memory: int = 3) -> None:
        super().__init__()
        require_whole("memory", memory, 0)
        self.memory = memory
        texts = (START * memory + "".join(self.encode(word)) + END for word in words)
        grams = Counter(t[i : i + memory + 1] for t in texts for i in range(len(t) - memory))
        counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(ALPHABET)))
        for gram, count in grams.items():
            for start in range(memory + 1):
                counts[gram[start:-1]][ALPHABET.index(gram[-1])] += count
        self._counts = dict(counts)
        self._ranked: dict[str, list[tuple[str, float]]] = {}

    def encode(self, text: str) -> Tokens:
        letters = text.strip().lower()
        if others := [letter for letter in letters if letter not in ascii_lowercase]:
            raise ValueError(f"This model knows only the letters a to z, and not {others[0]!r}.")
        return tuple(letters)

    def decode(self, tokens: Tokens) -> str:
        return "".join(tokens)

    def pieces(self, prompt: Tokens, output: Tokens) -> list[str]:
        return list(output)

    def ends(self, token: str) -> bool:
        return token == END

    def compute(self, prefixes: Sequence[Tokens], k: int) -> list[Prediction]:
        texts = (START * self.memory + "".join(prefix) for prefix in prefixes)
        return [dict(self._after(text[len(text) - self.memory :])[:k]) for text in texts]

    def _after(self, history: str) -> list[tuple[str, float]]:
        """Each token with its log-probability, likeliest first."""
        if history not in self._ranked:
            chances = np.full(len(ALPHABET), 1 / len(ALPHABET))
            for start in reversed(range(self.memory + 1)):  # from no history to all of it
                if (counts := self._counts.get(history[start:])) is not None:
                    kinds = np.count_nonzero(counts)
                    chances = (counts + kinds * chances) / (counts.sum() + kinds)
            pairs = zip(ALPHABET, np.log(chances).tolist())
            self._ranked[history] = sorted(pairs, key=lambda pair: -pair[1])
        return self._ranked[history]
