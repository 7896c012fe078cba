"""Gather the learner's answers into one file of plain Python, and run that."""

import ast
import inspect
import linecache
import symtable
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from IPython import get_ipython

from l2s_lab.exercises import Exercise
from l2s_lab.exercises.checker import NOT_ATTEMPTED, SOLVED, examine
from l2s_lab.exercises.guard import guarded
from l2s_lab.lessons.lesson16 import exercises as steps
from l2s_lab.tasks import stress
from l2s_lab.views import show_table

EXERCISES = (steps.problem, steps.scorer, steps.search, steps.laso, steps.costs, steps.perceptron)
STEPS = {exercise.right.__name__: exercise for exercise in (*EXERCISES, steps.searn)}
IMPORTS = ast.Import | ast.ImportFrom
KEPT = IMPORTS | ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign
YOURS = "yours"
DEMONSTRATION = '''def _demonstration():
    from random import Random

    # Words from the CMU Pronouncing Dictionary, as spelling,vowels,stress.
    WORDS = """
{words}
    """.split()

    def example(word):
        spelling, vowels, stress = word.split(",")
        vowels = vowels.split("-")
        rows = [
            {{vowel: 1, (i, len(vowels)): 1, (spelling[-2:], len(vowels) - i): 1}}
            for i, vowel in enumerate(vowels)
        ]
        return tagging(rows, "012"), tuple(stress)

    def with_teacher(problem, gold):
        def loss(state):
            return sum(label != right for label, right in zip(state, gold))

        return problem, loss, lambda problem, state: gold[len(state)]

    train, test = [*map(example, WORDS[:300])], [*map(example, WORDS[300:])]
    search = train_laso(train)
    policy = train_searn([with_teacher(*pair) for pair in train], Random(0))
    outputs = {{
        "LaSO": [tuple(search(problem)[-1][0][1]) for problem, _ in test],
        "SEARN": [goal_reached(problem, policy) for problem, _ in test],
    }}
    for name, found in outputs.items():
        right = sum(output == gold for output, (_, gold) in zip(found, test))
        print(name, "stresses", right, "of", len(test), "new words correctly.")


if __name__ == "__main__":
    _demonstration()'''


class Definition(NamedTuple):
    """A statement at the top level of a cell, and the global names that it uses."""

    text: str
    uses: list[str]
    is_import: bool


def definitions(code: str) -> Iterator[tuple[str, Definition]]:
    """Each name that some code imports, defines or assigns, with the statement that does so."""
    lines = code.split("\n")
    for node in ast.parse(code).body:
        if isinstance(node, KEPT):
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            text = "\n".join(lines[first - 1 : node.end_lineno])
            table = symtable.symtable(ast.unparse(node), "cell", "exec")
            for symbol in table.get_symbols():
                if symbol.is_assigned() or symbol.is_imported():
                    yield (
                        symbol.get_name(),
                        Definition(text, _uses(table), isinstance(node, IMPORTS)),
                    )


def _uses(table: symtable.SymbolTable) -> list[str]:
    names = [s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()]
    return names + [name for child in table.get_children() for name in _uses(child)]


_defined: dict[str, Definition] = {}  # the latest of each name, among the cells run so far


def _note_cell(result: Any) -> None:
    with suppress(SyntaxError):
        if result and result.info:
            _defined.update(definitions(shell.transform_cell(result.info.raw_cell)))


if shell := get_ipython():
    shell.events.register("post_run_cell", _note_cell)


def needed(name: str, defined: dict[str, Definition]) -> list[Definition]:
    """A name's definition, after those that it depends on. The other steps are left out."""
    seen = {name, *STEPS}

    def visit(name: str) -> Iterator[Definition]:
        for used in defined[name].uses:
            if used in defined and used not in seen:
                seen.add(used)
                yield from visit(used)
        yield defined[name]

    return list(visit(name))


class Program:
    """The learner's steps that pass their checks, our stand-ins for the others, and `glue`.

    Each of these functions is an attribute. They run from `source`, and see nothing else.
    """

    def __init__(self, *glue: Callable[..., Any]) -> None:
        defined = _defined | {n: d for f in glue for n, d in definitions(inspect.getsource(f))}
        parts = {name: [_stand_in(exercise)] for name, exercise in STEPS.items()}
        self.whose = dict.fromkeys(STEPS, "ours: yours is not written yet")
        for name in (name for name in STEPS if name in defined):
            tried = parts | {name: needed(name, defined)}
            self.whose[name] = _try(name, tried) or self.whose[name]
            if self.whose[name] == YOURS:
                parts = tried
        self.source = _joined(parts | {f.__name__: needed(f.__name__, defined) for f in glue})
        self._names = _run(self.source)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("_names", ()):
            raise AttributeError(f"Your program has no {name!r}.")
        return self._names[name]

    def _repr_html_(self) -> str:
        rows = {name: {"whose": whose} for name, whose in self.whose.items()}
        return f"{show_table(rows, 'part').data}<p>{lines_of_code(self.source)} lines of code.</p>"

    def script(self) -> str:
        """The whole file: the program, and a demonstration with its own data."""
        words = [
            f"{w.spelling},{'-'.join(stress.vowels_and_clusters(w.phones)[0])},"
            + "".join(map(str, w.stress))
            for w in stress.words("train", 400)
        ]
        data = textwrap.indent(textwrap.fill(" ".join(words), 96, break_on_hyphens=False), "    ")
        borrowed = [name for name, whose in self.whose.items() if whose != YOURS]
        note = f"\n# The course's stand-ins: {', '.join(borrowed)}." if borrowed else ""
        demonstration = DEMONSTRATION.format(words=data)
        return (
            f'"""Learning to search: LaSO and SEARN."""{note}\n\n{self.source}\n\n{demonstration}\n'
        )

    def save(self, path: str | Path) -> None:
        """Write the file. If the name is taken by other text, add a number to it."""
        if YOURS not in self.whose.values():
            print("No part is yours yet, so nothing was written.")
            return
        path, text = Path(path), self.script()
        for n in count(1):
            free = path.with_stem(f"{path.stem}_{n}") if n > 1 else path
            if not free.exists():
                free.write_bytes(text.encode())
            if free.is_file() and free.read_bytes() == text.encode():
                print(f"Your program is in {free}. To run it in a terminal: python {free}")
                return


def _stand_in(exercise: Exercise) -> Definition:
    return Definition(inspect.getsource(exercise.right).rstrip(), [], False)


def _try(name: str, parts: dict[str, list[Definition]]) -> str:
    """Whose the step is to be, and why; or nothing, if the learner's is blank."""
    nodes = (node for part in parts[name] for node in ast.walk(ast.parse(part.text)))
    if any("l2s_lab" in ast.unparse(node) for node in nodes if isinstance(node, IMPORTS)):
        return "ours: yours uses l2s_lab"
    loaded = guarded(lambda: _run(_joined(parts))[name])
    if loaded.error:
        return f"ours: outside the notebook, yours stops with {loaded.said or 'an endless loop'}"
    verdict = examine(STEPS[name], loaded.value)
    failed = f"ours: yours fails its check. {verdict.reason}"
    return {SOLVED: YOURS, NOT_ATTEMPTED: ""}.get(verdict.status, failed)


def _joined(parts: dict[str, list[Definition]]) -> str:
    statements = {part.text: part.is_import for group in parts.values() for part in group}
    imports = "\n".join(text for text, is_import in statements.items() if is_import)
    others = [text for text, is_import in statements.items() if not is_import]
    return "\n\n\n".join(filter(None, [imports, *others])) + "\n"


def _run(source: str) -> dict[str, Any]:
    names, file = {"__name__": "your_program"}, "your program"
    linecache.cache[file] = (len(source), None, source.splitlines(True), file)  # for tracebacks
    exec(compile(source, file, "exec"), names)
    return names


def lines_of_code(source: str) -> int:
    """The lines that are not blank, a comment or a docstring."""
    docstrings = {
        line
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        for line in range(node.lineno, (node.end_lineno or 0) + 1)
    }
    lines = enumerate(map(str.strip, source.split("\n")), 1)
    return sum(n not in docstrings and line[:1] not in ("", "#") for n, line in lines)
