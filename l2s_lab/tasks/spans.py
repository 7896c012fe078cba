"""Spans such as chunks and names, written as labels: B-NP begins one, I-NP continues it, O is none.

One convention holds in the loss, the reference and the report. It is that of the CoNLL
evaluation script and of seqeval's default mode: an I- that has nothing to continue begins a span.
So I-NP I-NP and B-NP I-NP mark the same span, and B-NP B-NP marks two.

Other schemes also mark a span's end (E- or L-) and a span of one token (S- or U-), and BMES
writes M- for I-.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from l2s_lab.search.problem import Action, State
from l2s_lab.tasks.labelling import AnyOrderLabelling, Labelled, Labelling, agrees, gold_is_best

__all__ = ["MissLabelled", "Span", "SpanLabelled", "span_f1", "span_loss", "span_report", "spans"]

OUTSIDE = "O"
SYNONYMS = {"M": "I", "L": "E", "U": "S"}


class Span(NamedTuple):
    """The tokens `start:end` form a span of some kind, such as "NP"."""

    kind: str
    start: int
    end: int


def spans(labels: Sequence[str]) -> list[Span]:
    """The spans of one sentence, in order. The labels may be BIO, BIOES, BILOU or BMES."""
    if isinstance(labels, str):
        raise TypeError(f"Expected a sentence's list of labels, not the string {labels!r}.")
    found: list[Span] = []
    inside = None  # the kind of the span that may still go on
    for i, label in enumerate(labels):
        tag, kind = _parts(label)
        if tag in "IE" and kind == inside:
            found[-1] = Span(kind, found[-1].start, i + 1)
        elif tag != "O":
            found.append(Span(kind, i, i + 1))
        inside = kind if tag in "BI" else None
    return found


def marks_spans(labels: Sequence[Any]) -> bool:
    """Are these all span labels, with a kind such as that of B-NP among them?"""
    try:
        return bool({kind for _, kind in map(_parts, labels)} - {""})
    except ValueError:
        return False


def span_f1(predicted: Iterable[Sequence[str]], gold: Iterable[Sequence[str]]) -> float:
    """F1, from 0 to 1, over all the spans of a corpus. It is 1 if neither side has a span."""
    right, made, wanted = (counts.total() for counts in _counts(predicted, gold))
    return _f1(right, made + wanted)


def span_report(
    predicted: Iterable[Sequence[str]], gold: Iterable[Sequence[str]]
) -> dict[str, dict[str, float]]:
    """Precision, recall and F1 in per cent, and the numbers of spans, by kind and for "all kinds".

    A share of no spans is 0, except that F1 is 100 if neither side has any, as in `span_f1`.
    """
    counts = _counts(predicted, gold)
    rows = {kind: [c[kind] for c in counts] for kind in sorted(counts[1] | counts[2])}
    rows["all kinds"] = [c.total() for c in counts]
    return {
        kind: {
            "precision": 100 * right / max(made, 1),
            "recall": 100 * right / max(wanted, 1),
            "F1": 100 * _f1(right, made + wanted),
            "predicted": made,
            "gold": wanted,
        }
        for kind, (right, made, wanted) in rows.items()
    }


def span_loss(output: Sequence[str], gold: Sequence[str]) -> float:
    """1 − F1 for one sentence. Its mean over a corpus is not 1 − the corpus's F1."""
    return 1 - span_f1([output], [gold])


class MissLabelled(Labelled):
    """Labelling in which a miss, an O on a token of a gold span, costs `miss_cost` extra.

    Roll-outs see the cost in the loss, which is otherwise Hamming. LaSO sees it as a margin.
    """

    def __init__(self, problem: Labelling, gold: Sequence[str], miss_cost: float) -> None:
        super().__init__(problem, gold)
        self.miss_cost = miss_cost

    def extra_margin(self, state: State) -> float:
        """The cost of the misses so far."""
        return self.miss_cost * sum(a == OUTSIDE and y != OUTSIDE for a, y in zip(state, self.gold))

    @gold_is_best
    def loss(self, state: State) -> float:
        """The number of wrong labels, plus the cost of the misses."""
        return super().loss(state) + self.extra_margin(state)


class SpanLabelled(Labelled):
    """Left-to-right labelling with B-, I- and O, under `span_loss`, with an optimal reference."""

    def __init__(self, problem: Labelling, gold: Sequence[str]) -> None:
        super().__init__(problem, gold, span_loss)
        if isinstance(problem, AnyOrderLabelling):
            raise ValueError("The span reference needs a problem that labels from left to right.")
        for label in problem.labels:
            if _parts(label)[0] in "ES":
                raise ValueError(
                    f"The span reference does not handle labels that end a span, such as {label!r}"
                    ": rewrite E- or L- as I-, and S- or U- as B-."
                )
        self._ends = {(kind, start): end for kind, start, end in spans(gold)}
        for needed in ("O", *(f"B-{kind}" if kind else "B" for kind, _ in self._ends)):
            if needed not in problem.labels:
                raise ValueError(f"The span reference needs {needed!r} among the problem's labels.")

    def is_good(self, state: State) -> bool:
        """Only prefixes of the gold are y-good.

        Other labellings have no loss either, since I- may stand for B-, but there are
        exponentially many and LaSO would have to list them all.
        """
        return agrees(state, self.gold)

    def best_loss(self, state: State) -> float:
        """The least loss still reachable: keep what can be kept, and get every later span right."""
        t = len(state) - state.count(None)
        if t == len(state):
            return self.loss(state)
        return 1 - max(self._best_f1s(state).values())

    def reference(self, state: State) -> list[Action]:
        """Every label that keeps the best F1 within reach; the gold label or O comes first."""
        if self.problem.is_goal(state):
            return []
        f1s, gold = self._best_f1s(state), self.gold[state.index(None)]
        best = max(f1s.values())
        return sorted((a for a in f1s if f1s[a] == best), key=lambda a: (a != gold, a != "O"))

    def _best_f1s(self, state: State) -> dict[Action, float]:
        """For each next label, the best F1 that any completion reaches."""
        t, ends = state.index(None), self._ends
        made = spans(state[:t])
        later = sum(start > t for _, start in ends)  # all of these can still be got right
        right = later + sum(ends.get((kind, start)) == end for kind, start, end in made)
        total = later + len(made) + len(ends)
        last = made[-1] if made and made[-1].end == t else None
        f1s = {}
        for label in self.problem.labels:
            tag, kind = _parts(label)
            if tag == "O":
                f1s[label] = _f1(right, total)
            elif tag == "I" and last and last.kind == kind:  # the last span grows
                end = ends.get((kind, last.start), 0)
                f1s[label] = _f1(right + (end > t) - (end == t), total)
            else:  # a span begins
                f1s[label] = _f1(right + ((kind, t) in ends), total + 1)
        return f1s


def _counts(
    predicted: Iterable[Sequence[str]], gold: Iterable[Sequence[str]]
) -> list[Counter[str]]:
    """By kind: the spans that are right, those predicted, and those of the gold."""
    predicted, gold = list(predicted), list(gold)
    if len(predicted) != len(gold):
        raise ValueError(f"There are {len(predicted)} predicted sentences but {len(gold)} gold.")
    if not gold:
        raise ValueError("There is nothing to evaluate.")
    right: list[Span] = []
    made: list[Span] = []
    wanted: list[Span] = []
    for i, (output, labels) in enumerate(zip(predicted, gold)):
        ours, theirs = spans(output), spans(labels)
        if len(output) != len(labels):
            raise ValueError(f"Sentence {i} has {len(output)} labels but {len(labels)} gold ones.")
        right += set(ours) & set(theirs)
        made += ours
        wanted += theirs
    return [Counter(span.kind for span in found) for found in (right, made, wanted)]


def _f1(right: int, total: int) -> float:
    """F1, given the spans that are right and the spans of both sides together."""
    return 2 * right / total if total else 1.0


@lru_cache(maxsize=4096)
def _parts(label: Any) -> tuple[str, str]:
    """A label's tag and kind: "B-NP" gives ("B", "NP")."""
    tag, _, kind = str(label).partition("-")
    if label != "O" and tag not in ("B", "I", "E", "S", *SYNONYMS):
        raise ValueError(
            f"{label!r} is not a span label: O, or B-, I-, M-, E-, L-, S- or U- and a kind."
        )
    return SYNONYMS.get(tag, tag), kind
