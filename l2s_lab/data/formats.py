"""Columns, CoNLL-U and JSON Lines, each read as named columns and a list of rows a sentence."""

import json
import re
from collections.abc import Iterator
from itertools import chain, dropwhile, groupby

from l2s_lab.data.text_file import Line, TextFile, is_markup

Choices = dict[str, list[int | str]]  # the columns for "label", "columns" and "sentence"
WORD_NAMES = "word token form text"
LABEL_NAMES = "label ner ner_tag entity chunk chunk_tag tag upos pos pos_tag"
SENTENCE_NAMES = "sentence sentence_id sentence_idx sentence_no sent sent_id"
FIELDS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
ONE_A_LINE = "Each line needs one word and its label, with a tab, space or comma between."
ABOVE = "Put # before a title, comments above a sentence, and a header's label column in label=."

is_span_tag = re.compile("O|[BIESLUM][-_].+", re.IGNORECASE).fullmatch


def read_rows(file: TextFile, given: Choices) -> tuple[list[str], Iterator[list[Line]], Choices]:
    """The columns' names, the sentences, and the given choices added to the format's own."""
    if file.is_json:
        names = list(_lists(file, *file.sample[0]))
        own: Choices = {"columns": [find(names, WORD_NAMES) or 0], "sentence": []}
        return names, json_sentences(file, names), own | given
    named = [column for column in chain(*given.values()) if isinstance(column, str)]
    (top, names), fields = find_header(file, named), conllu_fields(file)
    has_other_header = names and not names[0].isdecimal() and find(names, "form") != 1
    if "id" not in fields or has_other_header:
        return names or fields, column_sentences(file, top, names or fields), given
    own = {"sentence": []}
    if set(fields) >= set(FIELDS):
        own["columns"] = ["form"]
    if "upos" in fields and set(fields) <= set(FIELDS):
        own["label"] = ["upos"]
    keys = [key for key in filter(is_key, named) if key.lower().partition(".")[0] in fields]
    return fields + keys, with_keys(conllu_sentences(file, fields), fields, keys), own | given


def is_key(column: object) -> bool:
    """Does it name a key inside a CoNLL-U column, as "misc.name" and "feats.Number" do?"""
    return isinstance(column, str) and column.lower().startswith(("misc.", "feats."))


def with_keys(
    sentences: Iterator[list[Line]], fields: list[str], keys: list[str]
) -> Iterator[list[Line]]:
    """Add a column for each key, with its value, or _ where a word lacks it."""
    from conllu.parser import parse_dict_value

    for rows in sentences:
        for field, key in (key.lower().split(".", 1) for key in keys):
            for _, cells in rows:
                pairs = parse_dict_value(cells[fields.index(field)]) or {}
                cells.append({k.lower(): value for k, value in pairs.items()}.get(key) or "_")
        yield rows


def find(names: list[str], wanted: str | list[str]) -> int | None:
    """The place of the first wanted name that is there, whatever its case, marks or plural."""
    have, want = (
        [re.sub(r"[\W_]", "", name.casefold()).removesuffix("s") for name in group]
        for group in (names, wanted.split() if isinstance(wanted, str) else wanted)
    )
    return next((have.index(name) for name in want if name in have), None)


def find_header(file: TextFile, named: list[str]) -> Line:
    """An early row with a name that the caller gave, or with known names and unlike a token."""
    rows = [row for row in file.sample if len(row[1]) >= file.width]
    rows = [row for row in rows if not _is_comment(row[1], file)]
    for i, (number, cells) in enumerate(rows[:10]):
        below = [row for _, row in rows[i:] if row != cells]
        # Tokens end in labels, so last cells that recur below or look like tags suggest no header.
        ends = [row[-1] for _, row in rows[: i + 1]]
        recur = set(ends) & {row[-1] for row in below} - {"POS", "pos"}  # POS is a Penn tag too
        are_tags = all(map(str.isupper, ends)) and not all(row[0].isupper() for _, row in rows[:i])
        known = find(cells, f"{LABEL_NAMES} {SENTENCE_NAMES}") is not None
        heads_spans = i == 0 and any(map(_heads_spans, cells, zip(*below)))
        names_word = find(cells, WORD_NAMES) is not None
        unlike_a_token = heads_spans or (known and not recur and not are_tags)
        if find(cells, named) is not None or (names_word and unlike_a_token):
            return number, cells
    return 0, []


def _heads_spans(cell: str, below: tuple[str, ...]) -> bool:
    """Is this cell the only one of its column that is no span tag?"""
    return not is_span_tag(cell) and all(map(is_span_tag, below)) and set(below) != {"O"}


def column_sentences(file: TextFile, top: int, names: list[str]) -> Iterator[list[Line]]:
    """The rows below line `top`, all of one width, without leading comments and lone markup."""
    width, (first, title) = len(names) or file.width, file.sample[0]
    if width == 1:
        alone = next(number for number, cells in file.sample if len(cells) == 1)
        raise file.error(alone, f"found one column, so the label is missing. {ONE_A_LINE}")
    blank_follows = len(file.sample) > 1 and file.sample[1][0] > first + 1
    if not names and len(title) != width and blank_follows:
        top = first  # the first row is a title
    for data, rows in groupby(file, lambda row: row[0] > top and row[1] not in ([], names)):
        block = list(dropwhile(lambda row: _is_comment(row[1], file, width), rows)) if data else []
        if all(is_markup(cells) for _, cells in block):
            continue
        for number, cells in block:
            if names and file.separator != " ":
                cells += [""] * (width - len(cells))
            if len(cells) != width:
                cause = f"expected {width} columns but found {len(cells)}: {cells!r:.200}."
                raise file.error(number, f"{cause} {ONE_A_LINE} {ABOVE}")
        yield block


def conllu_fields(file: TextFile) -> list[str]:
    """The columns that CoNLL-U Plus declares, or CoNLL-U's ten; none, for another kind of file."""
    from conllu.parser import parse_comment_line

    comments = (" ".join(cells) for _, cells in file.sample if cells[0].startswith("#"))
    declared = dict(chain(*map(parse_comment_line, comments))).get("global.columns") or ""
    numbered = [cells[0].isdecimal() for _, cells in file.sample if len(cells) == len(FIELDS)]
    usual = file.width == len(FIELDS) and 2 * sum(numbered) >= len(numbered)
    return declared.lower().split() or (FIELDS if usual or file.suffix == ".conllu" else [])


def conllu_sentences(file: TextFile, fields: list[str]) -> Iterator[list[Line]]:
    """The rows of the words, without titles, comments, ranges (2-3) and empty nodes (8.1)."""
    from conllu.parser import ID_DOT_ID, ID_RANGE

    first = next((n for n, cells in file.sample if cells[0][:1].isdecimal() and cells[2:]), 0)
    for _, rows in groupby(file, lambda row: bool(row[1])):
        words: list[Line] = []
        for line, cells in (r for r in rows if r[0] >= first and r[1] and r[1][0][:1] != "#"):
            if len(cells) != len(fields) or "" in cells:
                raise file.error(line, f"CoNLL-U has {len(fields)} columns, none empty: {cells}")
            if cells[0] == str(len(words) + 1):
                words.append((line, cells))
            elif not (ID_RANGE.fullmatch(cells[0]) or ID_DOT_ID.fullmatch(cells[0])):
                cause = f"the ID is {cells[0]!r} where {len(words) + 1} was due."
                raise file.error(line, f"{cause} Only a blank line restarts the count.")
        yield words


def json_sentences(file: TextFile, names: list[str]) -> Iterator[list[Line]]:
    """Each line is a sentence. A list of another length than its words gives empty cells."""
    for number, cells in (row for row in file if row[1]):
        lists = list(map(_lists(file, number, cells).get, names))
        if len(lists) < 2 or (words := lists[find(names, WORD_NAMES) or 0]) is None:
            raise file.error(number, 'need two lists, as in {"tokens": ["Hi"], "tags": ["O"]}.')
        rows = zip(*(c if c and len(c) == len(words) else [None] * len(words) for c in lists))
        yield [(number, [str(v) if isinstance(v, str | int) else "" for v in row]) for row in rows]


def _lists(file: TextFile, number: int, cells: list[str]) -> dict[str, list[object]]:
    try:
        return {k: v for k, v in json.loads(" ".join(cells)).items() if isinstance(v, list)}
    except (ValueError, AttributeError, RecursionError):
        raise file.error(number, "JSON Lines needs one whole {...} on each line.") from None


def _is_comment(cells: list[str], file: TextFile, width: int = 0) -> bool:
    """A word may begin with #, so a comment must also have another width, a space or an =."""
    if not cells[0].startswith("#"):
        return False
    if len(cells) not in (width, file.width) or cells[0].startswith("# ") or "=" in cells[1:-1]:
        return True
    # "# id=2" is a comment, unless the file's labels hold = too.
    labels = chain.from_iterable(row[1:] for _, row in file.sample if row[0] not in ("#", "="))
    return cells[0] == "#" and "=" in "".join(cells) and "=" not in "".join(labels)
