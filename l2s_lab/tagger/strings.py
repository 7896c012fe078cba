"""Many strings in one array, so that a corpus's words are cut and looked up without Python."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from l2s_lab.tagger.compiling import helper, kernel

CODEC = ("utf-32-le", "surrogatepass")  # one number for each character of any Python string


class Strings(NamedTuple):
    """String i is the code points `chars[starts[i]:ends[i]]`."""

    chars: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        chars = np.frombuffer(bytearray("\0".join(strings) + "\0", *CODEC), np.uint32)
        ends = np.flatnonzero(chars == 0)
        if len(ends) != len(strings):  # some string holds a \0 of its own
            ends = np.cumsum([len(string) + 1 for string in strings], dtype=np.int64) - 1
        return cls(chars, np.append(0, ends + 1)[:-1], ends)

    @property
    def size(self) -> int:
        return len(self.starts)

    def tolist(self) -> list[str]:
        text = self.chars.tobytes().decode(*CODEC)
        return [text[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist())]

    def take(self, places: np.ndarray) -> "Strings":
        return Strings(self.chars, self.starts.take(places), self.ends.take(places))

    def followed_by(self, other: "Strings") -> "Strings":
        """These strings, and then the others."""
        shifted = other.chars, other.starts + len(self.chars), other.ends + len(self.chars)
        return Strings(*map(np.concatenate, zip(self, shifted)))

    def numbered(self) -> tuple[np.ndarray, np.ndarray]:
        """Each string's number among the distinct ones, and where each of those first occurs."""
        firsts = Index(self).firsts
        kept, numbers = np.flatnonzero(firsts == np.arange(self.size)), np.empty_like(firsts)
        numbers[kept] = np.arange(len(kept))
        return numbers.take(firsts), kept


def joined(parts: Sequence[Strings]) -> Strings:
    """String i of every part, with "_" between them."""
    lengths = np.sum([part.ends - part.starts + 1 for part in parts], axis=0)
    starts, chars = lengths.cumsum() - lengths, np.full(lengths.sum(), ord("_"), np.uint32)
    at = starts.copy()
    for part in parts:
        _write(part, chars, at)
    return Strings(chars, starts, at - 1)


class Index:
    """A hash table of some strings. `firsts` has the place where each first occurs."""

    def __init__(self, keys: Strings) -> None:
        self.keys, self.firsts = keys, np.empty(keys.size, np.int64)
        self._slots = np.full(2 << keys.size.bit_length(), -1, np.int32)
        _probe(keys, self._slots, keys, True, self.firsts)

    def find(self, strings: Strings) -> np.ndarray:
        """Each string's place among the keys, or -1."""
        places = np.empty(strings.size, np.int64)
        _probe(self.keys, self._slots, strings, False, places)
        return places


@kernel
def _write(strings: Strings, chars: np.ndarray, at: np.ndarray) -> None:
    """Copy string i to `chars[at[i]]`, and move `at[i]` past it and one more character."""
    for i in range(at.size):
        for j in range(strings.starts[i], strings.ends[i]):
            chars[at[i]] = strings.chars[j]
            at[i] += 1
        at[i] += 1


@helper
def _equal(a: Strings, i: int, b: Strings, j: int) -> bool:
    length = a.ends[i] - a.starts[i]
    if length != b.ends[j] - b.starts[j]:
        return False
    k = 0
    while k < length and a.chars[a.starts[i] + k] == b.chars[b.starts[j] + k]:
        k += 1
    return k == length


@kernel
def _probe(keys: Strings, slots: np.ndarray, strings: Strings, add: bool, out: np.ndarray) -> None:
    """Look each string up by linear probing. If `add`, the strings are the keys."""
    for i in range(out.size):
        code = 1
        for j in range(strings.starts[i], strings.ends[i]):
            code = (code + strings.chars[j]) * 0x2545F4914F6CDD1D
        out[i] = code >> 32
    for i in range(out.size):
        slot = out[i] & slots.size - 1
        while slots[slot] >= 0 and not _equal(keys, slots[slot], strings, i):
            slot = slot + 1 & slots.size - 1
        if add and slots[slot] < 0:
            slots[slot] = i
        out[i] = slots[slot]
