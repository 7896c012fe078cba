"""Rewrite a learner's imports of the library to where the names live in this edition.

Names are looked up in the library's source, which is much quicker than importing it.
"""

import ast
import re
from collections.abc import Collection
from functools import cache
from os.path import commonprefix
from pathlib import Path

from nbformat import NotebookNode

from l2s_lab.course.handout import digests

GONE = "# No longer in l2s-lab:"
# Modules that changed package, with their names intact. Moves within a package need no entry.
MOVED = {
    **{f"exercises.lesson{n:02}": f"lessons.lesson{n:02}.exercises" for n in range(13)},
    "exercises.real_words": "lessons.real_words",
    "exercises.toys": "lessons.cases",
    "tasks.compounding": "lessons.lesson09.compounding",
    "tasks.language_torch": "lessons.lesson14.language_torch",
    "tasks.margins": "lessons.lesson08.margins",
    "tasks.toys": "lessons.trees",
    "tasks.two_decisions": "lessons.lesson09.two_decisions",
    "views.beam_updates": "lessons.lesson08.figures",
    "views.compounding": "lessons.lesson09.compounding_plot",
    "views.cost_frames": "lessons.lesson06.figures",
    "views.laboratory": "lessons.lesson09.grid",
    "views.policy_frames": "lessons.lesson05.figures",
    "views.puzzle": "lessons.lesson13.plans",
}
_ROOT = Path(__file__).parents[3]
_MODULE = re.compile(rf"\bl2s_lab\.({'|'.join(map(re.escape, MOVED))})\b")
_IMPORT = re.compile(
    r"^([ \t]*)(from +l2s_lab[\w.]* +import\b *(?:\((?:#.*|[^)#])*\)|(?:\\\n|[^\n#;])*[\w*]))(;?)",
    re.MULTILINE,
)


def mend_cells(notebook: NotebookNode) -> bool:
    """Mend the imports in every cell of a notebook. Returns whether any needed it."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    before = [cell.source for cell in cells]
    for cell in cells:
        cell.source = mend_imports(cell.source)
    return before != [cell.source for cell in cells]


def mend_imports(source: str, ours: Collection[str] = ()) -> str:
    """The code with imports that work today. One of a name that has gone becomes a comment.

    `ours` holds the digests of lines that the course wrote, which are left as they are.
    """

    def mend(found: re.Match[str]) -> str:
        indent, statement, semicolon = found.groups()
        try:
            (node,) = ast.parse(statement).body
        except SyntaxError:
            return found[0]
        assert isinstance(node, ast.ImportFrom) and node.module
        new = [_import(node.module, alias) for alias in node.names]
        old = [f"from {node.module} import {ast.unparse(alias)}" for alias in node.names]
        if new == old or set(digests(found[0])) <= set(ours):
            return found[0]
        lines = [f"{GONE} {was}" for was, now in zip(old, new) if not now] + [*filter(None, new)]
        lines += ["pass"] if (indent or semicolon) and not any(new) else []
        return "\n".join(indent + line for line in lines) + semicolon

    lines = _IMPORT.sub(mend, source).split("\n")
    done = re.compile(rf"\s*(from\b|{GONE})").match
    return "\n".join(line if done(line) else _moved(line) for line in lines)


def _moved(text: str) -> str:
    """The text with today's name for each module that has changed package."""
    return _MODULE.sub(lambda old: f"l2s_lab.{MOVED[old[1]]}", text)


def _import(module: str, alias: ast.alias) -> str:
    """Today's statement for `from module import alias`, or "" if there is none."""
    if not _has(module, alias.name):
        if moved := MOVED.get(f"{module}.{alias.name}".removeprefix("l2s_lab.")):
            whole = f"l2s_lab.{moved}"
            return f"import {whole} as {alias.asname or alias.name}" * (whole in _files())
        module = _home(_moved(module), alias.name)
    return module and f"from {module} import {ast.unparse(alias)}"


def _home(old: str, name: str) -> str:
    """The nearest module that now has a name, or "" if that might be a mere namesake."""
    if _has(old, name):
        return old
    path = old.split(".")
    nearness = {
        module: len(commonprefix([module.split("."), path]))
        for module in _files()
        if name in _text(module) and _names(module).get(name) and _may_hold(module, old, name)
    }
    nearest = [module for module in nearness if nearness[module] == max(nearness.values())]
    if len(nearest) != 1:
        return ""
    package = nearest[0].rpartition(".")[0]
    return package if name in _names(package) else nearest[0]


def _may_hold(module: str, old: str, name: str) -> bool:
    """A class is known anywhere by its name, but many lessons have a `learn` or an `examples`."""
    own_lesson = old.split(".")[:3] == module.split(".")[:3]
    in_a_lesson = module.startswith("l2s_lab.lessons.lesson")
    own_package = old.split(".")[:2] == module.split(".")[:2] and not in_a_lesson
    return own_lesson or own_package or (name[0].isupper() and not name.isupper())


def _has(module: str, name: str) -> bool:
    if name == "*":
        return module in _files()
    return name in _names(module) or f"{module}.{name}" in _files()


@cache
def _files() -> dict[str, Path]:
    paths = (path.relative_to(_ROOT) for path in (_ROOT / "l2s_lab").rglob("*.py"))
    return {".".join(p.with_suffix("").parts).removesuffix(".__init__"): _ROOT / p for p in paths}


@cache
def _text(module: str) -> str:
    return _files()[module].read_text(encoding="utf-8") if module in _files() else ""


@cache
def _names(module: str) -> dict[str, bool]:
    """Each name that a module offers, and whether it is defined there."""
    names: dict[str, bool] = {}
    for node in ast.parse(_text(module)).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names[node.name] = True
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names |= {alias.asname or alias.name: False for alias in node.names}
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            found = [one for one in ast.walk(node) if isinstance(one, ast.Name)]
            names |= {one.id: True for one in found if isinstance(one.ctx, ast.Store)}
            if found[0].id == "__all__" and node.value:  # which lists the lazy ones too
                listed = re.findall(r"'(\w+)'", ast.unparse(node.value))
                names = dict.fromkeys(listed, False) | names
    return names
