"""Private homework: write the students' copy of an author's modules.

A copy holds what the lessons use, and a `Sealed` record of each exercise that they set. All else
is left out. If the copy would need anything that gives an answer away, it is refused.
"""

import ast
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten
from typing import Any

from l2s_lab.course.grading.excerpt import Modules, Statement
from l2s_lab.course.scopes import bound, python_of
from l2s_lab.exercises.checker import SOLVED, judged
from l2s_lab.exercises.exercise import Exercise, find
from l2s_lab.exercises.guard import Complaint
from l2s_lab.exercises.sealed import dumps, loads
from l2s_lab.exercises.trial import cases

LESSON = "the lesson"
HEADER = '"""For a homework\'s notebook. Keep this file beside it."""'
SHARED = ("case", "use", "twins")  # the parts of an exercise that students' checks run
_TRY = """\
import json, sys
from l2s_lab.course.grading.homework import fingerprint
modules, ids = json.loads(sys.argv[1])
for module in modules: __import__(module)
print("\\n" + json.dumps(list(map(fingerprint, ids))))"""


def students_copies(
    files: Sequence[Path], data: Sequence[Path], exercises: Sequence[Exercise], cells: Sequence[str]
) -> dict[str, str]:
    """The text to hand out under each file's name, for lessons with these cells of code."""
    texts = {file.stem: file.read_text(encoding="utf-8-sig") for file in files}
    modules = Modules(texts | {LESSON: "\n".join(map(_python, cells))})
    calls = _calls(modules)
    lesson = [one for one in modules.statements if one.module == LESSON]
    roots, replaced, sealed = list(lesson), [], {name: list[str]() for name in texts}
    for exercise in exercises:
        maker, call = _call(exercise, calls)
        parts = {k.arg: k.value for k in call.keywords if k.arg in SHARED}
        if missing := [name for name in SHARED if getattr(exercise, name) and name not in parts]:
            raise ValueError(f"{exercise.id}: write `{missing[0]}=` in its `Exercise(...)`.")
        roots += [Statement(maker.module, ast.Expr(part)) for part in parts.values()]
        target = ""
        if getattr(maker.node, "value", None) is call:  # the lesson may import it by its name
            replaced.append(maker)
            target = "".join(f"{name} = " for name in bound(maker.node))
        sealed[maker.module].append(target + _sealed(exercise, parts))

    needed = modules.needed_by(roots, replaced)
    secrets = {one: why for e in exercises for one, why in _secrets(e, modules, files)}
    secrets = _their_helpers(secrets, calls, modules, lesson) | secrets
    for one, user in needed.items():
        if one in secrets:
            raise ValueError(
                f"{_named(one)} must stay private, but {_named(user)} needs it. It {secrets[one]}."
            )
    copies = {f"{name}.py": _copy(name, modules, needed, sealed[name]) for name in texts}
    _try_out(copies, data, exercises)
    return copies


def is_own(exercise: Exercise) -> bool:
    """Is this an author's exercise? The course's are installed with their solutions."""
    return not exercise.right.__module__.startswith("l2s_lab.")


def _copy(name: str, modules: Modules, needed: Collection[Statement], sealed: list[str]) -> str:
    own = [one for one in modules.statements if one.module == name]
    kept = [one for one in own if one in needed or _always(one.node, modules.texts)]
    blocks = [HEADER]
    for is_import, group in groupby(kept, lambda one: one.is_import):
        blocks.append(("\n" if is_import else "\n\n\n").join(map(modules.text, group)))
    blocks += ["from l2s_lab.exercises.sealed import Sealed", *sealed] if sealed else []
    return "\n\n\n".join(blocks) + "\n"


def _python(cell: str) -> str:
    """A cell without its magics, or nothing if it does not compile."""
    with suppress(SyntaxError):
        untimed = re.sub(r"^(\s*)%%?time\b ?", r"\1", cell, flags=re.MULTILINE)
        return ast.unparse(ast.parse(python_of(untimed)))
    return ""


def _calls(modules: Modules) -> list[tuple[Statement, ast.Call]]:
    """Each `Exercise(...)`, and the statement that holds it."""
    return [
        (one, node)
        for one in modules.statements
        if one.module != LESSON
        for node in ast.walk(one.node)
        if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "Exercise"
    ]


def _call(
    exercise: Exercise, calls: list[tuple[Statement, ast.Call]]
) -> tuple[Statement, ast.Call]:
    for one, call in reversed(calls):
        ids = [*call.args[:1], *(k.value for k in call.keywords if k.arg == "id")]
        if any(isinstance(node, ast.Constant) and node.value == exercise.id for node in ids):
            return one, call
    raise ValueError(
        f'To keep an exercise private, write `Exercise("{exercise.id}", ...)` with its id spelt '
        "out, in a file that you name with --exercises."
    )


def _secrets(
    exercise: Exercise, modules: Modules, files: Sequence[Path]
) -> Iterator[tuple[Statement, str]]:
    """The statements that hold the exercise's answers, right and wrong."""
    roles = [("the solution", exercise.right), ("the oracle", exercise.oracle)]
    roles += [("the judge", exercise.judge), *(("an answer", a) for a in exercise.alternatives)]
    roles += [("a wrong answer", mistake.answer) for mistake in exercise.mistakes]
    names = {file.resolve(): file.stem for file in files}
    for role, function in roles:
        file, line = _place(function)
        for one in modules.statements:
            if one.module == names.get(file) and line in one.lines:
                yield one, f"holds {role} of {exercise.id}"


def _their_helpers(
    secrets: Collection[Statement],
    calls: list[tuple[Statement, ast.Call]],
    modules: Modules,
    lesson: list[Statement],
) -> dict[Statement, str]:
    """The other private statements: each `Exercise(...)`, and functions that only answers use."""
    makers = dict.fromkeys((one for one, _ in calls), "makes an exercise")
    users = [one for one in secrets if one not in makers]
    for one, call in calls:
        judging = (k.value for k in call.keywords if k.arg in ("oracle", "judge"))
        users += [Statement(one.module, ast.Expr(part)) for part in judging]
    helpers = modules.needed_by(users, makers).keys() - modules.needed_by(lesson, makers).keys()
    why = "helps a solution or an oracle: if students may see it, import it in the lesson"
    return {one: why for one in helpers if _is_function(one.node)} | makers


def _place(function: Any) -> tuple[Path, int]:
    """The file and line at which a function begins."""
    while isinstance(function := inspect.unwrap(function), partial):
        function = function.func
    code = getattr(function, "__code__", None)
    return (Path(code.co_filename).resolve(), code.co_firstlineno) if code else (Path(), 0)


def _is_function(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef) or isinstance(getattr(node, "value", None), ast.Lambda)


def _always(node: ast.stmt, own: Mapping[str, str]) -> bool:
    """Must this import be kept even if no code reads the name that it binds?"""
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__" or node.names[0].name == "*"
    return isinstance(node, ast.Import) and node.names[0].name in own


def _named(one: Statement) -> str:
    if one.module == LESSON:
        return LESSON
    code = shorten(ast.unparse(one.node), 50, placeholder=" ...")
    return f"`{getattr(one.node, 'name', code)}` in {one.module}.py"


def _sealed(exercise: Exercise, parts: Mapping[str, ast.expr]) -> str:
    """The code that makes the students' copy of an exercise."""
    values = {
        "hints": list(exercise.hints),
        "kind": exercise.kind,
        "function": exercise.right.__name__,
        "parameters": list(inspect.signature(exercise.right).parameters),
        "task": inspect.getdoc(exercise.right),
        "exact": bool(exercise.oracle),
        "results": _results(exercise),
    }
    lines = [repr(exercise.id), repr(exercise.title)]
    lines += [f"{name}={ast.unparse(part)}" for name, part in parts.items()]
    lines += [f"{name}={value!r}" for name, value in values.items()]
    return "Sealed(\n" + "".join(f"    {line},\n" for line in lines) + ")"


def _results(exercise: Exercise) -> str:
    """The results to hand out, having made sure that the grader would accept the solution's."""
    visible = cases(exercise, seed="")
    try:
        ours = dumps([case.solved() for case in visible])
        wanted = dumps([case.expected for case in visible])
    except Complaint as error:
        advice = "Give it a `use` that returns plain data."
        raise ValueError(f"{exercise.id} cannot be kept private. {error} {advice}") from error
    except Exception as error:
        raise ValueError(f"The solution or oracle of {exercise.id} raised {error!r}.") from error
    if (verdict := judged(exercise, loads(ours), seed="")).status != SOLVED:
        raise ValueError(f"The solution of {exercise.id} fails its own check. {verdict.message}")
    if exercise.case and fingerprint(exercise.id) == fingerprint(exercise.id, seed="another"):
        raise ValueError(f"{exercise.id} has no private cases: its `case` must draw from `rng`.")
    return wanted if exercise.case else "[]"


def _try_out(
    copies: Mapping[str, str], data: Sequence[Path], exercises: Sequence[Exercise]
) -> None:
    """Refuse copies that do not import by themselves, or that draw other cases than ours."""
    names = [[name.removesuffix(".py") for name in copies], [e.id for e in exercises]]
    with TemporaryDirectory() as folder:
        for file in data:
            shutil.copy(file, folder)
        for name, text in copies.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        done = subprocess.run(
            [sys.executable, "-c", _TRY, json.dumps(names)],
            cwd=folder,
            env=os.environ | {"PYTHONHASHSEED": "random", "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
    if done.returncode:
        said = done.stderr.strip().rpartition("\n")[2]
        advice = "Name each module that it needs with --exercises, and each file with --data."
        raise ValueError(f"The students' copy of your code fails: {said}. {advice}")
    for exercise, theirs in zip(exercises, json.loads(done.stdout.splitlines()[-1])):
        if theirs != fingerprint(exercise.id):
            raise ValueError(
                f"The cases of {exercise.id} change from run to run. Its `case` must draw from "
                "`rng` alone, and not depend on the order of a set."
            )


def fingerprint(exercise: str, seed: str = "") -> str:
    """The cases as text, by default the visible ones. It is the same in every process."""
    return _shape([case.arguments for case in cases(find(exercise), seed)])


def _shape(value: Any, depth: int = 8) -> str:
    """A value's contents as text, leaving out what varies between processes, such as addresses."""
    if depth == 0 or inspect.isclass(value) or inspect.ismodule(value):
        return ""
    inner = partial(_shape, depth=depth - 1)
    if isinstance(value, Set | Mapping):
        return ",".join(sorted(map(inner, value.items() if isinstance(value, Mapping) else value)))
    if isinstance(value, list | tuple):
        return f"[{','.join(map(inner, value))}]"
    if inspect.isfunction(value):
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        return inner([held, value.__defaults__])
    if isinstance(value, partial):
        return inner([value.args, value.keywords])
    if hasattr(value, "__dict__"):
        return inner(vars(value))
    return re.sub(r"<.* at 0x\w+>", "", repr(value))
