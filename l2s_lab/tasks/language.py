"""A language model as a search space, and a verifier as its loss."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from math import exp
from os.path import commonprefix
from random import Random
from typing import Any, TypeAlias

from l2s_lab.search import Example, Problem, TooLarge
from l2s_lab.search.arguments import require_whole
from l2s_lab.search.node import Heuristic, zero
from l2s_lab.search.problem import Features

__all__ = ["Continuation", "LanguageModel", "LogProbability", "Verified", "draw"]

Token: TypeAlias = Any
Tokens: TypeAlias = tuple[Token, ...]
Prediction: TypeAlias = dict[Token, float]  # next token -> log-probability, likeliest first
Verifier: TypeAlias = Callable[[list[str]], bool]

MAX_REMEMBERED = 200_000  # predictions


class LanguageModel(ABC):
    """A frozen model of the next token. Write `encode`, `decode`, `ends` and `compute`.

    `calls` counts the prefixes that it has computed a prediction for.
    """

    context: int | None = None  # the most tokens that it can read
    separator = "|"  # between tokens, in pictures

    def __init__(self) -> None:
        self.calls = 0
        self._known: dict[tuple[Tokens, int], Prediction] = {}

    @abstractmethod
    def encode(self, text: str) -> Tokens:
        """The tokens of a prompt."""

    @abstractmethod
    def decode(self, tokens: Tokens) -> str:
        """The text of some tokens."""

    @abstractmethod
    def ends(self, token: Token) -> bool:
        """Does this token finish an output?"""

    @abstractmethod
    def compute(self, prefixes: Sequence[Tokens], k: int) -> list[Prediction]:
        """For each prefix, its `k` likeliest next tokens in order, with their log-probabilities."""

    def is_finished(self, prompt: Tokens, output: Tokens) -> bool:
        """Is this a complete output? By default, only its last token decides."""
        return self.ends(output[-1])

    def pieces(self, prompt: Tokens, output: Tokens) -> list[str]:
        """The text that each token of an output adds to the text before it.

        If several tokens make up one character, the last of them gets it, and the others get "".
        """
        texts = [self.decode(prompt + output[:i]) for i in range(len(output) + 1)]
        cuts = accumulate((len(commonprefix([text, texts[-1]])) for text in texts), max)
        return [texts[-1][start:end] for start, end in pairwise(cuts)]

    def predict(self, prefixes: Sequence[Tokens], k: int) -> list[Prediction]:
        """As `compute`, but a batch whose predictions are all remembered costs nothing.

        Any other batch is computed whole, so that a key-value cache can follow it to the next.
        """
        known = self._known
        if any((prefix, k) not in known for prefix in prefixes):
            if len(known) > MAX_REMEMBERED:  # forget the older half
                known = self._known = dict(islice(known.items(), len(known) // 2, None))
            distinct = list(dict.fromkeys(prefixes))
            for prefix, prediction in zip(distinct, self.compute(distinct, k)):
                known.setdefault((prefix, k), prediction)  # another batch may round differently
            self.calls += len(distinct)
        return [known[prefix, k] for prefix in prefixes]


class Continuation(Problem):
    """Continue a prompt. A state is the new tokens; the actions are the `k` likeliest next ones.

    A goal is an output that the model has finished, or that is cut off at `limit` tokens.
    """

    initial: Tokens = ()

    def __init__(self, model: LanguageModel, prompt: str, *, k: int = 5, limit: int = 12) -> None:
        require_whole("k", k, 1)
        require_whole("limit", limit, 1)
        if not isinstance(prompt, str):
            raise TypeError(f"The prompt must be a string, not a {type(prompt).__name__}.")
        self.model, self.name, self.k, self.limit = model, prompt, k, limit
        self.prompt = model.encode(prompt)
        if model.context and len(self.prompt) + limit > model.context:
            raise TooLarge(
                f"The prompt has {len(self.prompt):,} tokens and the output up to {limit:,}, but "
                f"the model's context holds {model.context:,}. Shorten the prompt."
            )

    def log_probabilities(self, state: Tokens) -> Prediction:
        """Each action's log-probability under the model."""
        return self.model.predict([self.prompt + state], self.k)[0]

    def actions(self, state: Tokens) -> list[Token]:
        return [] if self.is_goal(state) else list(self.log_probabilities(state))

    def result(self, state: Tokens, token: Token) -> Tokens:
        return (*state, token)

    def is_goal(self, state: Tokens) -> bool:
        if len(state) == self.limit:
            return True
        return bool(state) and self.model.is_finished(self.prompt, state)

    def features(self, state: Tokens, token: Token) -> Features:
        """The place in the output: alone, and with the last one, two and three tokens."""
        place, tokens = len(state), (*self.prompt[-2:], *state, token)
        return {(place, *tokens[len(tokens) - n :]): 1 for n in range(min(len(tokens), 3) + 1)}

    def log_probability(self, state: Tokens) -> float:
        """The log-probability of the new tokens, given the prompt."""
        return sum(self.log_probabilities(state[:i])[token] for i, token in enumerate(state))

    def text(self, state: Tokens) -> str:
        """The prompt and the new tokens, as text."""
        return self.model.decode(self.prompt + state)

    def pieces(self, state: Tokens) -> list[str]:
        """The text of each new token. Joined, they are what the output adds to the prompt."""
        return self.model.pieces(self.prompt, state)

    def describe(self, state: Tokens) -> str:
        text = self.model.separator.join([self.text(()), *self.pieces(state)])
        text = text.replace(" ", "␣").replace("\n", "↵")
        return "".join(c if c.isprintable() else "�" for c in text) or "start"


@dataclass(frozen=True)
class LogProbability:
    """The scorer of a `Continuation`: a step earns its token's log-probability.

    Each of the first `length` new tokens also earns `reward`.
    """

    reward: float = 0
    length: int = 0

    def __call__(self, step: Any) -> float:
        return step.problem.log_probabilities(step.state)[step.action] + self._bonus(step.state)

    def score_actions(self, problem: Continuation, states: Sequence[Tokens]) -> list[list[float]]:
        """The scores of a whole beam's actions, from one batch."""
        rows = problem.model.predict([problem.prompt + state for state in states], problem.k)
        return [[p + self._bonus(state) for p in row.values()] for state, row in zip(states, rows)]

    def heuristic(self, problem: Continuation) -> Heuristic:
        """An admissible heuristic: all the reward that is still to be earned."""
        if self.reward <= 0:
            return zero
        return lambda s: 0 if problem.is_goal(s) else self.reward * max(0, self.length - len(s))

    def _bonus(self, state: Tokens) -> float:
        return self.reward if len(state) < self.length else 0


class Verified(Example):
    """The loss is 0 if `verifier` accepts the list of the output's tokens, as text, and 1 if not.

    There is no gold. The reference samples one of the `allowed` tokens. Its draw depends only on
    the seed, the prompt and the state.
    """

    problem: Continuation

    def __init__(self, problem: Continuation, verifier: Verifier, seed: int = 0) -> None:
        super().__init__(problem)
        self.verifier, self.seed = verifier, seed

    def loss(self, state: Tokens) -> float:
        return 0 if self.verifier(self.problem.pieces(state)) else 1

    def passing(self, state: Tokens) -> Prediction:
        """The next tokens that finish an output which the verifier accepts."""
        offered, is_goal = self.problem.log_probabilities(state), self.problem.is_goal
        finishing = (token for token in offered if is_goal((*state, token)))
        return {token: offered[token] for token in finishing if self.loss((*state, token)) == 0}

    def allowed(self, state: Tokens) -> Prediction:
        """The tokens that finish and pass; or else those that do not finish; or else all."""
        offered, is_goal = self.problem.log_probabilities(state), self.problem.is_goal
        going_on = {token: p for token, p in offered.items() if not is_goal((*state, token))}
        return self.passing(state) or going_on or offered

    def reference(self, state: Tokens) -> list[Token]:
        seed = zlib.crc32(repr((self.seed, self.problem.prompt, state)).encode())
        return [draw(self.allowed(state), Random(seed))]


def draw(scores: Prediction, rng: Random) -> Token:
    """A token, with a chance in proportion to exp(score)."""
    top = max(scores.values())
    return rng.choices(list(scores), [exp(score - top) for score in scores.values()])[0]
