"""Keep a learner's code running when a new edition drops a name that the code uses."""

import ast
import builtins
import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from l2s_lab.course.saved.draft import Draft
from l2s_lab.course.saved.imports import GONE, mend_imports
from l2s_lab.course.saved.pieces import Work
from l2s_lab.course.scopes import bound, globals_read, python_of, scopes, top_level

# Version 1 of the answers file kept none of the course's cells, so the package keeps their names.
FIRST_NAMES = Path(__file__).with_name("first_names.json")
NOTE = "# Your code below uses this, which the lesson no longer has."


class _Code(NamedTuple):
    statements: tuple[ast.stmt, ...] = ()
    sets: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    reads_at_once: frozenset[str] = frozenset()  # as the cell runs, not when a function is called


def supply_names(draft: Draft, work: Work) -> Iterator[tuple[str, str]]:
    """Define what the newly added work lacks, as the notebook that it came from did.

    A cell whose names cannot be supplied would stop Run All, so it is set aside, unless an exercise
    needs it. Yields each lacking name, after "supplied" or "gone".
    """
    if work.notebook is None:
        earlier = json.loads(FIRST_NAMES.read_bytes()).get(work.name, {})
    else:
        earlier = definitions_in(work.notebook)
    cells, defined = list(draft.cells), set(vars(builtins))
    needed = _needed(cells, draft)
    namesakes = _namesakes(earlier, [cell for cell in cells if not draft.is_work(cell)])
    for at, cell in enumerate(cells):
        if cell.id in draft.received:
            code = _code(cell)
            lacking = (code.reads & earlier.keys()) - defined - code.sets
            # A function may read a name that is defined further down, before it is called.
            if can_wait := {n for n in lacking - code.reads_at_once if not _is_import(earlier, n)}:
                for later in cells[at:]:
                    if at in needed and draft.role(later) == "check":
                        break
                    lacking -= can_wait & _code(later).sets
            found = {n: _statements(n, earlier, defined - namesakes) for n in sorted(lacking)}
            gone = [name for name in found if not found[name]]
            gone += sorted((namesakes & code.reads & _new_words(cell, draft)) - lacking)
            yield from (("gone", name) for name in gone)
            if gone and at not in needed:
                draft.set_aside(cell, f"the lesson no longer has its old {', '.join(gone)}")
            elif lines := dict.fromkeys(line for name in found for line in found[name]):
                yield from (("supplied", name) for name in found if found[name])
                new = new_code_cell("\n".join([NOTE, *lines]))
                draft.cells.insert(draft.cells.index(cell), new)
                defined |= _code(new).sets
        defined |= _code(cell).sets


def _new_words(cell: NotebookNode, draft: Draft) -> set[str]:
    """The words in the lines that the learner's work brought to this cell."""
    replaced = draft.received[cell.id].replaced
    lines = set(cell.source.split("\n")) - set(replaced.source.split("\n") if replaced else ())
    return set(re.findall(r"\w+", " ".join(lines)))


def _namesakes(earlier: dict[str, str], ours: Sequence[NotebookNode]) -> set[str]:
    """The imports that have gone, and whose names the lesson now gives to something of its own."""
    statements = (node for cell in ours for node in _code(cell).statements)
    own = (node for node in statements if not isinstance(node, ast.Import | ast.ImportFrom))
    names = (name for node in own for name in bound(node) if _is_import(earlier, name))
    return {name for name in names if mend_imports(earlier[name]).startswith(GONE)}


def _statements(name: str, earlier: dict[str, str], defined: set[str]) -> list[str]:
    """The statements that define a name, after those that they need. Empty if any has gone."""
    text = mend_imports(earlier[name])
    code = _parsed(text)
    if not text or text.startswith(GONE) or code.sets & defined:
        return []
    rest = {other: earlier[other] for other in earlier if other not in code.sets}
    needs = [_statements(one, rest, defined) for one in sorted(code.reads & rest.keys() - defined)]
    return [line for lines in needs for line in lines] + [text] if all(needs) else []


def _is_import(earlier: dict[str, str], name: str) -> bool:
    return earlier.get(name, "").startswith(("import ", "from "))


def _needed(cells: Sequence[NotebookNode], draft: Draft) -> set[int]:
    """The places of the answers and checks, and of the learner's cells that they rely on."""
    setters = defaultdict(list)
    for at, cell in enumerate(cells):
        for name in _code(cell).sets if draft.is_work(cell) else ():
            setters[name].append(at)
    needed = [at for at, cell in enumerate(cells) if draft.role(cell) in ("answer", "check")]
    for user in needed:  # the list grows as it is read
        needed += [at for name in _code(cells[user]).reads for at in setters.pop(name, ())]
    return set(needed)


def definitions_in(notebook: NotebookNode) -> dict[str, str]:
    """Each name that a notebook sets, with its defining statement, or "" if it takes several."""
    found: dict[str, str] = {}
    changed: set[str] = set()
    for node in (one for cell in notebook.cells for one in _code(cell).statements):
        whole = isinstance(node, ast.Assign | ast.FunctionDef | ast.ClassDef)
        if isinstance(node, ast.Import | ast.ImportFrom):
            found = dict.fromkeys(bound(node), ast.unparse(node)) | found
            continue
        for name in bound(node):
            found[name] = ast.unparse(node) if whole and name not in found else ""
        changed.update(_changed_in_place(node))
    return {n: "" if n in changed and not _is_import(found, n) else found[n] for n in found}


def _changed_in_place(statement: ast.stmt) -> Iterator[str]:
    """The `a` of each `a[b] = c`, `a.b = c` and `a.b(c)` that stands as a statement."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            node = node.value.func
        elif not isinstance(getattr(node, "ctx", None), ast.Store):
            continue
        if isinstance(node, ast.Attribute | ast.Subscript):
            yield ast.unparse(node).replace("[", ".").partition(".")[0]


def _code(cell: NotebookNode) -> _Code:
    return _parsed(cell.source) if cell.cell_type == "code" else _Code()


@lru_cache(maxsize=4096)
def _parsed(source: str) -> _Code:
    """What some code sets and reads. If it does not compile, it does neither."""
    with (
        suppress(SyntaxError, ValueError, RecursionError),
        warnings.catch_warnings(action="ignore"),
    ):
        python = python_of(source)
        statements, table = tuple(top_level(python)), scopes(python)
        at_once = frozenset(one.get_name() for one in table.get_symbols() if one.is_referenced())
        sets = frozenset[str]().union(*map(bound, statements))
        return _Code(statements, sets, frozenset(globals_read(table)), at_once)
    return _Code()
