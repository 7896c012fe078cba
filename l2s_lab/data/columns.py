"""Which columns hold the token, the label and the sentence's id. Two readings are an error."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from numbers import Integral
from typing import Any

from l2s_lab.data.formats import LABEL_NAMES, SENTENCE_NAMES, WORD_NAMES, Choices, find, is_span_tag
from l2s_lab.data.text_file import Line, TextFile

is_number = re.compile(r"[\d.-]+").fullmatch


def most(test: Callable[..., object], *columns: Sequence[Any]) -> bool:
    return 2 * sum(map(bool, map(test, *columns))) > len(columns[0])


class Columns:
    """The role of each column, from the caller's choices, the header and a sample of the rows."""

    def __init__(
        self, file: TextFile, names: list[str], sample: list[list[Line]], chosen: Choices
    ) -> None:
        self.file, self.names, self.sample, self.chosen = file, names, sample, chosen
        self.values = list(zip(*(cells for _, cells in chain(*sample))))
        self.spans = [i for i, values in enumerate(self.values) if holds_spans(values)]
        self.ids = self.given("sentence", SENTENCE_NAMES)
        self.counter: int | None = None  # the column that numbers each sentence's tokens
        self.word = self.find_word()
        self.label = (self.given("label") or [self.find_label()])[0]
        step = 1 if self.word < self.label else -1
        between = [i for i in range(self.word + step, self.label, step) if i not in self.ids]
        self.token = self.given("columns") if "columns" in chosen else [self.word, *between]
        if not self.token or self.label in self.token:
            raise ValueError(
                f"{file.path}: a token needs a column, and the label's ({self.label}) cannot be "
                "among them. Choose others with label= and columns=."
            )
        # Where the ids mark the sentences, a blank row between two equal ids is a stray one.
        self.blank_ends = not any(
            i == find(names, SENTENCE_NAMES) or changes_within(sample, i) for i in self.ids
        )
        if "columns" not in chosen:
            self.check_word()
        if "sentence" not in chosen:
            self.check_sentences()

    def sentences(self, blocks: Iterable[list[Line]]) -> Iterator[list[Line]]:
        """End a sentence at a blank line, a new id or a new count. An empty id repeats the last."""
        restart = "" if self.counter is None else min(self.values[self.counter], key=int)
        rows: list[Line] = []
        for block in blocks:
            for place, (number, cells) in enumerate(block):
                above = rows[-1][1] if rows else cells
                begins = place == 0 and self.blank_ends
                for i in self.ids:
                    cells[i] = cells[i].strip() or above[i]
                    begins |= cells[i] != above[i]
                if rows and (begins or self.counter is not None and cells[self.counter] == restart):
                    yield rows
                    rows = []
                rows.append((number, cells))
        yield rows

    def given(self, argument: str, usual_names: str = "") -> list[int]:
        """The columns that an argument chooses; without it, the first that has a usual name."""
        places, width = list[int](), len(self.values)
        for column in self.chosen.get(argument, {find(self.names, usual_names)} - {None}):
            place = find(self.names, [column]) if isinstance(column, str) else column
            if not isinstance(place, Integral) or not -width <= int(place) < width:
                has = ", ".join([*self.names, f"0 to {width - 1}"])
                raise ValueError(f"{self.file.path} has no column {column!r}. It has {has}.")
            places.append(int(place) % width)
        return places

    def find_word(self) -> int:
        """The first column that is no label, count or id. Earlier ones set `counter` and `ids`."""
        named, last = self.given("columns", WORD_NAMES), len(self.values) - 1
        taken = (self.given("label") or self.spans or [last]) + self.ids
        free = [i for i in range(last + 1) if i not in taken] or [0]
        for i in [i for i in free if i < named[0]] if named else free[:-1]:
            if counts_tokens(self.values[i]):
                self.counter = None if self.chosen.get("sentence") == [] else i
            elif not holds_ids(self.values[i]):
                return named[0] if named else i
            elif "sentence" not in self.chosen and (self.ids or len(self.sample) == 1):
                self.ids.append(i)
        return named[0] if named else free[-1]

    def find_label(self) -> int:
        rivals = self.label_candidates()
        if len(rivals) > 1:
            choices = " or ".join(self.choice("label", i) for i in rivals)
            raise self.refusal(f"more than one column could hold the labels. Pass {choices}.")
        return rivals[0]

    def label_candidates(self) -> list[int]:
        """The column named as the label, else those of span tags, else all that could be labels."""
        named, last = find(self.names, LABEL_NAMES), len(self.values) - 1
        spans = [i for i in self.spans if i != self.word]
        # Beside other spans, as in CoNLL-2003, noun and verb chunks are part of the input.
        spans = [i for i in spans if not holds_chunks(self.values[i])] or spans
        if named is None:
            found = [i for i in range(self.word + 1, last + 1) if self.could_be_labels(i)] or [last]
            swapped = is_richer(self.values[found[0]], self.values[self.word]) and not self.names
            return spans or ([self.word, *found] if swapped else found)
        if named in spans or named == find(self.names, "label"):
            return [named]
        is_pos = named == find(self.names, "upos pos pos_tag")
        if spans:
            is_input = is_pos or named in self.spans or named == find(self.names, "tag")
            return spans if is_input else [named, *spans]
        later = range(named + 1, last + 1) if is_pos else ()
        return [named, *filter(self.could_be_labels, later)]

    def could_be_labels(self, i: int) -> bool:
        """Words, lemmas and padding are no labels. Nor are numbers, except in the last column."""
        values, words = self.values[i], self.values[self.word]
        if i in self.ids or most(lambda a, b: a.lower() == b.lower(), values, words):
            return False
        if i == len(self.values) - 1:
            return not set(values) <= {"", "_", "-"}
        return variety(values) > 1 and not most(lambda value: not value or is_number(value), values)

    def check_word(self) -> None:
        """Refuse to take ids or tags for the words, when no header says that they are."""
        words = self.values[self.word]
        others = [i for i in range(self.word + 1, len(self.values)) if i != self.label]
        if not others or self.word == find(self.names, WORD_NAMES):
            return
        one_a_sentence = not changes_within(self.sample, self.word)
        richest = max(others, key=lambda i: variety(self.values[i]))
        tags = most(str.isupper, words) and is_richer(self.values[richest], words)
        if tags or most(is_number, words) or one_a_sentence and len(self.sample) < len(words):
            choices = " or ".join(self.choice("columns", i) for i in (self.word, *others))
            raise self.refusal(f"it is not clear which column holds the words. Pass {choices}.")

    def check_sentences(self) -> None:
        """Refuse sentences that seem to have been run together, or cut into single tokens."""
        found, words = list(self.sentences(self.sample)), self.values[self.word]

        def could_be_ids(i: int) -> bool:
            long_runs = 2 * len(runs(self.values[i])) <= len(words)
            likely = i < self.word or len(found) == 1 and holds_ids(self.values[i])
            return i not in (self.word, self.label, *self.spans) and long_runs and likely

        ids = [i for i in range(len(self.values)) if could_be_ids(i) and changes_within(found, i)]
        stop_inside = len(found) == 1 and {".", "。"}.intersection(words[:-2])
        if ids or stop_inside or len(words) > 200 * len(found) or len(words) == len(found) > 4:
            choice = self.choice("sentence", ids[0]) if ids else "the id columns as sentence="
            raise self.refusal(
                f"{len(words):,} tokens would make {len(found):,} sentence(s). If that is right, "
                f"pass sentence={self.ids}. If not, end each with a blank line, or pass {choice}."
            )

    def choice(self, argument: str, i: int) -> str:
        """How to choose a column, with its first values: label=2 (O, B-LOC)."""
        values = ", ".join(dict.fromkeys(self.values[i]))
        return f"{argument}={self.names[i] if self.names else i!r} ({values:.30})"

    def refusal(self, cause: str) -> ValueError:
        return self.file.error(self.sample[0][0][0], cause)


def variety(values: Sequence[str]) -> int:
    return len(set(values))


def is_richer(values: Sequence[str], others: Sequence[str]) -> bool:
    """Is the first column far more varied than the second, as words are than tags?"""
    return variety(values) > 2 * variety(others) + 8


def runs(values: Sequence[str]) -> list[str]:
    """The values in order, without empty ones and without repeats in a row."""
    return [value for value, _ in groupby(filter(None, values))]


def changes_within(sentences: list[list[Line]], i: int) -> bool:
    return any(len(runs([cells[i] for _, cells in rows])) > 1 for rows in sentences)


def holds_spans(values: Sequence[str]) -> bool:
    return most(is_span_tag, values) or {"B"} < set(values) <= set("BIOESM")


def holds_chunks(values: Sequence[str]) -> bool:
    return any(value[2:] in ("NP", "VP", "NC", "VC") for value in values)


def holds_ids(values: Sequence[str]) -> bool:
    """Does each value end in a digit, and label one run of several rows?"""
    ids = runs(values)
    return 0 < len(ids) == variety(ids) < len(values) and all(v[-1].isdigit() for v in ids)


def counts_tokens(values: Sequence[str]) -> bool:
    """Do the values count up, going back only to 0 or 1?"""
    if not all(map(str.isdecimal, values)):
        return False
    steps = list(pairwise(map(int, values)))
    resets = [b for a, b in steps if b != a + 1]
    return 2 * len(resets) <= len(steps) > 0 and set(resets) <= {0, 1}
