"""A text file as rows of cells, whether a program wrote it or a spreadsheet saved it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from l2s_lab.data.paths import FilePath, existing

Line = tuple[int, list[str]]  # a line's number and its cells; none, if it is blank
SEPARATORS = ("\t", " ", ",", ";")
SAMPLE = 1000  # the lines that decide the layout
MAX_LINE = 100_000
# A cell as a spreadsheet writes it, quoted or plain. A " before a tab is a word, and opens no cell.
_CELL = r'(?:"(?!\t)(?:[^"]|"")*"|[^"\t]*)'


def is_markup(cells: list[str]) -> bool:
    """Is the row a tag such as <BODY> or <doc id="1">, and nothing else?"""
    return bool(re.fullmatch(r"</?\w[^<>]*>", " ".join(cells)))


class TextFile:
    """Iterate over it for each line's number and cells, without the empty cells at its end."""

    def __init__(self, path: FilePath, encoding: str, separator: str | None = None) -> None:
        if separator not in (None, *SEPARATORS):
            raise ValueError(f"separator must be one of {SEPARATORS}; got {separator!r}.")
        self.path, self.encoding = existing(path), encoding
        self.suffix = self.path.suffix.lower()
        if self.suffix in (".xlsx", ".xls", ".ods"):
            raise ValueError(f"{self.path} is a workbook. Save the sheet as CSV, and read that.")
        start = next((line.strip() for _, line in self.lines() if line.strip()), "")
        self.is_json = self.suffix == ".jsonl" or bool(re.match(r'\[?\{ *"[^"]*" *:|[\[{]$', start))
        self._exported, self._quoted = self.suffix in (".csv", ".tsv"), self._quotes_cells()
        self.separator = "\t" if self.is_json else separator or self._likeliest_separator()
        self.sample = [row for row in islice(self, SAMPLE) if row[1]]
        if not (rows := [cells for _, cells in self.sample]):
            raise ValueError(f"{self.path} has no sentences.")
        tokens = [row for row in rows if not row[0].startswith("#") and not is_markup(row)]
        widths = Counter(map(len, tokens or rows))
        self.width = max(widths, key=lambda n: (widths[n], n))  # the commonest, then the widest

    def __iter__(self) -> Iterator[Line]:
        for number, line in self.lines():
            try:
                yield number, self._split(line, self.separator)
            except csv.Error:
                cause = 'a quotation mark is not closed on its line. Write the word " as """".'
                raise self.error(number, cause) from None

    def error(self, number: int, cause: str) -> ValueError:
        return ValueError(f"{self.path}, line {number}: {cause}")

    def lines(self) -> Iterator[tuple[int, str]]:
        advice = f'this is not {self.encoding} text. Pass encoding="cp1252", "utf-16" or the like.'
        try:
            with self.path.open(encoding=self.encoding) as text:
                for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
                    if "\0" in line:
                        raise self.error(number, advice)
                    if len(line := line.rstrip("\n")) > MAX_LINE:
                        raise self.error(number, f"a line may have {MAX_LINE:,} characters.")
                    yield number, line.removeprefix("\ufeff")
        except UnicodeError:  # The error names no line, so count the lines before the fault.
            good = self.path.read_bytes().decode(self.encoding, "replace").partition("\ufffd")[0]
            raise self.error(good.count("\n") + 1, advice) from None

    def _quotes_cells(self) -> bool:
        """Did a spreadsheet quote this file's cells? If not, " between tabs is part of a word.

        It did if every " is where a spreadsheet would put one, and either most rows have one or
        some cell needs it.
        """
        needed, majority = False, 0
        for _, line in self.lines():
            if '"' in line and not re.fullmatch(rf"{_CELL}(?:\t{_CELL})*", line):
                return False
            needed = needed or bool(re.search(r'"[^\t]*[",; ][^\t]*"|"[^"\t]+\t.*"', line))
            majority += 1 if '"' in line else -bool(line.strip())
        return needed or majority > 0

    def _split(self, line: str, separator: str) -> list[str]:
        if line.lstrip('" \t').startswith("-DOCSTART-") or re.fullmatch("sep=.", line):
            return []
        if separator == " ":
            if self._quoted and '"' in line and (self._exported or "\t" in line):
                line = " ".join(next(csv.reader([line], delimiter="\t")))
            cells = re.split(r"[ \t]+", line.strip(" \t"))
        elif '"' in line and (separator != "\t" or self._quoted):
            text = [line.rstrip(" ")]
            cells = next(csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True))
        else:
            cells = line.split(separator)
        while cells and not cells[-1].strip():
            cells.pop()
        # Between tabs, a cell that holds only a space is a word.
        return [c.strip() or (c if separator == "\t" else c.strip(" \t")) for c in cells]

    def _likeliest_separator(self) -> str:
        """The one that cuts the most lines into the same number of cells, two or more."""
        lines = [line for _, line in islice(self.lines(), SAMPLE)]
        lines = [line for line in lines if not line.lstrip('"').startswith("#")] or lines
        agreeing: Counter[tuple[str, int]] = Counter()
        for separator in ("\t", ",", ";", " ") if self._exported else SEPARATORS:
            for line in lines:
                with suppress(csv.Error):
                    cells = self._split(line, separator)
                    # In "He, PRP" the comma separates, and the space only pads.
                    padded = separator == " " and all(re.search(".[,;]$", c) for c in cells[:-1])
                    agreeing[separator, len(cells)] += len(cells) > 1 and not padded
        return agreeing.most_common(1)[0][0][0] if agreeing else "\t"
