"""The built-in features. Each template reads some properties of the tokens near a slot.

Saved models hold these features by name: to change a set, add one with a new name.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from l2s_lab.tagger.strings import Strings, joined

EDGES = Strings.of(["<s>", "</s>"])  # every property of the tokens before and after a sentence


class Part(NamedTuple):
    """A property of one column of the token at some offset from the slot."""

    property: str  # see `Column.values`
    offset: int = 0
    column: int = 0


Templates: TypeAlias = dict[str, tuple[Part, ...]]
# For the bias and each template: its prefix, its values, and the place of each token's value.
Found: TypeAlias = Iterator[tuple[str, Strings, np.ndarray]]


@cache
def basic(columns: int) -> Templates:
    """Affixes, shape and five words; for each further column, five values and their pairs."""
    found: Templates = {name: (Part(name),) for name in ("p3", "shape", "s1", "s2", "s3")}
    found |= {f"w{d}": (Part("lower", d),) for d in range(-2, 3)}
    for c in range(1, columns):
        found |= {f"{_tag(c)}{d}": _run("text", d, 1, c) for d in range(-2, 3)}
        found |= {f"t{_tag(c)}{d}": _run("text", d, 2, c) for d in range(-2, 2)}
    return found


@cache
def rich(columns: int) -> Templates:
    """The basic templates and more: chosen on EWT for words alone, or else on CoNLL-2000."""
    more: list[tuple[Part, ...]] = []
    before, word, after = _run("lower", -1, 3)
    if columns == 1:
        more += [(Part(name),) for name in ("text", "p1", "p2", "p4", "s4", "s5")]
        more += [(Part("s3", -1),), (Part("s3", 1),), (Part("shape"), Part("s3"))]
        more += [_run("shape", -1, 2), _run("shape", 0, 2), (word, Part("shape", 1))]
        more += [(before, word), (word, after), (before, after)]
        more += [(Part("s2", -1), word), (word, Part("s2", 1))]
        more += [(before, Part("s2")), (Part("s2"), after)]
    for c in range(1, columns):
        tags = _run("text", -1, 3, c)
        more += [_run("text", d, 3, c) for d in (-2, -1, 0)]
        more += [(word, tag) for tag in tags]
        more += [(before, tags[0]), (before, tags[1]), (after, tags[1]), (after, tags[2])]
    return basic(columns) | {"+".join(map(_name, parts)): parts for parts in more}


FEATURE_SETS = {"basic": basic, "rich": rich}


def _tag(column: int) -> str:
    return "t" if column == 1 else f"c{column}."


def _name(part: Part) -> str:
    name = _tag(part.column) if part.column else part.property.replace("lower", "w")
    return f"{name}[{part.offset}]"


def _run(name: str, start: int, length: int, column: int = 0) -> tuple[Part, ...]:
    return tuple(Part(name, start + i, column) for i in range(length))


class Column(NamedTuple):
    """One column of a corpus, as its distinct words."""

    numbers: np.ndarray  # of each token's word; 0 and 1 stand for the EDGES
    text: Strings
    lower: Strings

    @classmethod
    def of(cls, tokens: Strings) -> "Column":
        numbers, firsts = tokens.numbered()
        text = joined([tokens.take(firsts)])  # This leaves the repeats' characters behind.
        return cls(numbers + EDGES.size, text, _lower(text))

    def values(self, name: str) -> Strings:
        """Each word's "text", "shape" or "lower", or an affix of the last, as in "p3" and "s3"."""
        if name in ("text", "shape"):
            return self.text if name == "text" else _shapes(self.text)
        chars, starts, ends = self.lower
        if name[0] == "p":
            ends = np.minimum(starts + int(name[1:]), ends)
        elif name[0] == "s":
            starts = np.maximum(ends - int(name[1:]), starts)
        return Strings(chars, starts, ends)


def apply(templates: Templates, cells: Strings, width: int, lengths: np.ndarray) -> Found:
    """The features of a corpus, which has `width` cells for each token.

    Each value is computed once for each distinct word, or distinct combination of words.
    """
    slots = np.arange(lengths.sum())
    columns = [Column.of(cells.take(slots * width + c)) for c in range(width)]
    before = slots - np.repeat(lengths.cumsum() - lengths, lengths)
    after = np.repeat(lengths - 1, lengths) - before  # Both count tokens within the sentence.

    @cache
    def words_at(column: int, offset: int) -> np.ndarray:
        found = columns[column].numbers.take(slots + offset, mode="clip")
        found[before < -offset if offset < 0 else after < offset] = offset > 0
        return found

    @cache
    def values_of(column: int, name: str) -> Strings:
        return EDGES.followed_by(columns[column].values(name))

    yield "bias", Strings.of([""]), np.zeros_like(before)
    for name, parts in templates.items():
        words = [words_at(part.column, part.offset) for part in parts]
        values = [values_of(part.column, part.property) for part in parts]
        yield name + "=", *((values[0], words[0]) if len(parts) == 1 else _combine(values, words))


def _combine(values: list[Strings], words: list[np.ndarray]) -> tuple[Strings, np.ndarray]:
    """Join the values of each distinct combination, found as a string whose letters are words."""
    letters = np.stack(words, 1).ravel().astype(np.uint32)
    starts = np.arange(0, len(letters), len(words))
    places, firsts = Strings(letters, starts, starts + len(words)).numbered()
    return joined([v.take(w.take(firsts)) for v, w in zip(values, words)]), places


def _lower(words: Strings) -> Strings:
    # Unicode's two exceptions: İ becomes two characters, and Σ depends on its neighbours.
    if any((words.chars == ord(c)).any() for c in "İΣ"):
        return Strings.of([word.lower() for word in words.tolist()])
    return words._replace(chars=_translated(words.chars, str.lower))


def _shapes(words: Strings) -> Strings:
    """Each word's kinds of character, without repeats: "McDonald's" gives "XxXx'x"."""
    kinds, kept = _translated(words.chars, _kind), np.ones(len(words.chars) + 1, np.bool_)
    kept[1:-1], kept[words.starts] = kinds[1:] != kinds[:-1], True
    places = kept.cumsum() - kept
    return Strings(kinds[kept[:-1]], places.take(words.starts), places.take(words.ends))


def _kind(c: str) -> str:
    return "X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c


def _translated(chars: np.ndarray, change: Callable[[str], str]) -> np.ndarray:
    """Replace each character by one other. `change` is called once for each that occurs."""
    table = np.zeros(chars.max(initial=0) + 1, np.uint32)
    table[chars.astype(np.intp)] = 1
    found = np.flatnonzero(table > 0)
    table[found] = [ord(change(chr(c))) for c in found.tolist()]
    return table.take(chars)
