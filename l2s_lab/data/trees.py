"""Dependency trees, read from and written as CoNLL-U."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from sys import intern
from typing import NamedTuple

from l2s_lab.data.formats import FIELDS, conllu_fields, conllu_sentences
from l2s_lab.data.paths import FilePath
from l2s_lab.data.text_file import TextFile


class DependencyTree(NamedTuple):
    """Words count from 1: `heads[i - 1]` is the head of word i, and 0 is the root."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    heads: tuple[int, ...]


def read_trees(path: FilePath, *, encoding: str = "utf-8") -> Iterator[DependencyTree]:
    """The trees of a CoNLL-U (Plus) file, with their UPOS tags, one at a time."""
    file = TextFile(path, encoding)
    fields = conllu_fields(file) or FIELDS
    if missing := {"form", "upos", "head"}.difference(fields):
        raise ValueError(f"{file.path} has no {min(missing).upper()} column, which a tree needs.")
    for sentence in filter(None, conllu_sentences(file, fields)):
        words, tags, heads = [], [], []
        for number, cells in sentence:
            form, upos, head = (cells[fields.index(name)] for name in ("form", "upos", "head"))
            if not head.isdecimal():
                raise file.error(number, f"the head is {head!r}, but must be a word's ID or 0.")
            words.append(intern(form))
            tags.append(intern(upos))
            heads.append(int(head))
        try:
            check_heads(heads)
        except ValueError as error:
            raise file.error(sentence[0][0], f"this sentence is no tree. {error}") from None
        yield DependencyTree(tuple(words), tuple(tags), tuple(heads))


def to_conllu(trees: Iterable[DependencyTree]) -> str:
    """The trees as the text of a CoNLL-U file. Each relation is "dep", or "root".

    The format lets the root have one dependent, so any others hang from the first.
    """
    from conllu import Token, TokenList

    blocks = []
    for n, (words, tags, heads) in enumerate(trees, 1):
        if not len(words) == len(tags) == len(heads) > 0:
            raise ValueError(
                f"Sentence {n} has {len(words)} words, {len(tags)} tags and {len(heads)} heads."
            )
        for text in (*words, *tags):
            if not text or text != " ".join(text.split()):
                raise ValueError(
                    f"CoNLL-U cannot hold {text!r} in sentence {n}: a word or tag is not empty, "
                    "and its only white space is single spaces inside it."
                )
        check_heads(heads)
        top, tokens = list(heads).index(0) + 1, []
        for i, (word, tag, head) in enumerate(zip(words, tags, heads), 1):
            arc = (0, "root") if i == top else (head or top, "dep")
            tokens.append(Token(zip(FIELDS, (i, word, None, tag, None, None, *arc, None, None))))
        sentence = TokenList(tokens)
        sentence.metadata.update(sent_id=str(n), text=" ".join(words))
        blocks.append(sentence.serialize())
    return "".join(blocks)


def check_heads(heads: Sequence[int]) -> None:
    """Raise ValueError unless the heads lead from every word to the root."""
    for word, head in enumerate(heads, 1):
        if not isinstance(head, Integral) or not 0 <= head <= len(heads):
            raise ValueError(f"Word {word} has head {head!r}, not one of 0 to {len(heads)}.")
    rooted = {0}
    for word in range(1, len(heads) + 1):
        path = set()
        while word not in rooted:
            if word in path:
                raise ValueError(f"The heads go round in a cycle through word {word}.")
            path.add(word)
            word = heads[word - 1]
        rooted |= path
