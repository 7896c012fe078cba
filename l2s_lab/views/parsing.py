"""Dependency trees, and a parser's run: stack, buffer, arcs and what each move costs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, count, pairwise
from typing import NamedTuple

from l2s_lab.learning import run
from l2s_lab.search.problem import Action, Problem, State
from l2s_lab.tasks.parsing import LEFT, RIGHT, SHIFT, Configuration, Parsed, Parsing
from l2s_lab.views.controls import Explorer, typed
from l2s_lab.views.panels import CHAR, COLOURS, LINE, Drawing, Frame, Row, Table, svg_text, text
from l2s_lab.views.stepper import Stepper, opening

__all__ = ["draw_tree", "follow", "parsing_explorer", "parsing_frames"]

Heads = Sequence[int | None]
RISE, MIDDLE = 16, 'text-anchor="middle"'  # RISE: the pixels between an arc and the next one out
LETTERS = {"S": SHIFT, "L": LEFT, "R": RIGHT}


class Move(NamedTuple):
    """One step of a parser. `values` holds a cost or a score for each legal action."""

    state: Configuration
    values: Mapping[str, float]
    action: str
    after: Configuration


def draw_tree(words: Sequence[str], heads: Heads, tags: Sequence[str] = ()) -> Drawing:
    """A sentence with an arrow from each head to its dependent. `heads[i - 1]` is word i's."""
    if len(heads) != len(words) or len(tags) not in (0, len(words)):
        raise ValueError(f"There are {len(words)} words, {len(heads)} heads and {len(tags)} tags.")
    if strays := [h for h in heads if h is not None and h not in range(len(words) + 1)]:
        raise ValueError(f"A head is a number from 0 to {len(words)}, unlike {strays[0]!r}.")
    return _drawing("", words, heads, ["", *(tags or [""] * len(words))])


def parsing_frames(
    problem: Parsing, moves: Iterable[Move], gold: Heads | None = None
) -> list[Frame]:
    """A "move" frame before each move, and an "end". Without `gold`, the values are scores."""
    names = [f"{word}:{i}" for i, word in enumerate(["root", *problem.words])]
    measure = "score" if gold is None else "cost"

    def scene(state: Configuration) -> list[Table | Drawing]:
        places = dict.fromkeys(state.buffer, "buffer") | dict.fromkeys(state.stack, "stack")
        notes = [places.get(i, "") for i in range(len(names))]
        title = "Arcs so far" + ("" if gold is None else " (above) and gold arcs (below)")
        arcs = [f"{head}→{word}" for head, word in _arcs(state.heads)]
        rows = [
            Row(["stack", " ".join(names[i] for i in state.stack)]),
            Row(["buffer", " ".join(names[i] for i in state.buffer) or "empty"]),
            Row(["arcs", " ".join(arcs) or "none"]),
        ]
        key = "The stack's top is on the right, and the buffer's front on the left."
        table = Table("State", ["part", "holds"], rows, key)
        return [_drawing(title, problem.words, state.heads, notes, gold, least=6), table]

    frames, end, (moves, stopped) = [], problem.initial, opening(moves)
    for state, values, action, end in moves:
        new = sorted(set(_arcs(end.heads)) - set(_arcs(state.heads)))
        made = [f"makes {names[head]} the head of {names[word]}" for head, word in new]
        pushed = [f"pushes {names[i]} onto the stack" for i in end.stack if i not in state.stack]
        caption = f"Next, {action} {' and '.join(made + pushed) or 'builds nothing'}"
        if len(values) == 1:
            caption += "; no other move is legal."
        else:
            caption += f", at a {measure} of {text(values[action])}." if values else "."
        rows = [
            Row([a, values.get(a, "not legal" if values else "")], "active" if a == action else "")
            for a in LETTERS.values()
        ]
        table = Table("Moves", ["move", measure], rows)
        frames.append(Frame(caption, [*scene(state), table], kind="move"))
    if stopped:
        return frames + stopped
    caption = "The parse is complete." if problem.is_goal(end) else "The run stops here."
    if gold is not None and problem.is_goal(end):
        wrong = sum(a != b for a, b in zip(end.heads, gold))
        caption = f"The parse is complete, with {wrong} of its {len(gold)} heads wrong."
    return [*frames, Frame(caption, scene(end), kind="end")]


def parsing_explorer(example: Parsed, moves: str = "") -> Explorer:
    """Step through the moves that are typed, such as "S L S". The reference makes the rest."""
    problem = example.problem

    def draw(moves: str) -> Stepper:
        wanted, turns = read_moves(moves), count()

        def policy(problem: Problem, state: State) -> Action:
            if (t := next(turns)) >= len(wanted):
                return example.reference(state)[0]
            if wanted[t] not in (legal := problem.actions(state)):
                raise ValueError(
                    f"Move {t + 1} cannot be {wanted[t]}: only {legal[0]} is legal there."
                )
            return wanted[t]

        steps = follow(problem, policy, example.costs)
        if len(wanted) > len(steps):
            raise ValueError(f"The parse ends after {len(steps)} moves; you typed {len(wanted)}.")
        return Stepper(parsing_frames(problem, steps, example.gold))

    return Explorer(draw, moves=typed("First moves", moves, 420))


def follow(
    problem: Parsing,
    policy: Callable[[Problem, State], Action],
    values: Callable[[Configuration], Mapping[str, float]],
) -> list[Move]:
    """A policy's moves, each with the `values` of the state that it was made in."""
    return [
        Move(a, values(a), next(m for m in problem.actions(a) if problem.result(a, m) == b), b)
        for a, b in pairwise(run(problem, policy))
    ]


def read_moves(typed_text: str) -> list[str]:
    """Read moves as people type them: "S L S", "sls" or "shift, left, shift"."""
    letters = typed_text.upper()
    for letter, name in LETTERS.items():
        letters = letters.replace(name, letter)
    letters = "".join(c for c in letters if c not in " \t,;'\"[]()")
    if not set(letters) <= set(LETTERS):
        raise ValueError(f"Cannot read {typed_text!r}. Write the moves as S, L and R.")
    return [LETTERS[letter] for letter in letters]


def _drawing(
    title: str,
    words: Sequence[str],
    heads: Heads,
    notes: Sequence[str],
    gold: Heads | None = None,
    least: int = 2,
) -> Drawing:
    """Words over their numbers and notes. Arcs go above them, and any gold arcs below."""
    names = ["root", *words]
    widths = [CHAR * max(len(name), len(note), least) + 14 for name, note in zip(names, notes)]
    xs = [edge - width / 2 for edge, width in zip(accumulate(widths), widths)]
    ours, theirs = _levels(heads), _levels(gold or ())
    room = max([1, *ours.values(), *theirs.values()])  # the same in every frame of a run
    top = RISE * room + 10
    bottom = top + LINE * (3 if any(notes) else 2)
    parts = []
    for i, (x, name, note) in enumerate(zip(xs, names, notes)):
        for row, content in enumerate([name, str(i), note]):
            bold = ' font-weight="bold"' if row == 0 else ""
            parts.append(svg_text(x, top + 15 + LINE * row, content, MIDDLE + bold))
    for (head, word), level in ours.items():
        wrong = gold is not None and gold[word - 1] != head
        parts.append(_arrow(xs[head], xs[word], top, -RISE * level, wrong))
    parts += [_arrow(xs[h], xs[word], bottom, RISE * n, False) for (h, word), n in theirs.items()]
    said = ", ".join(f"{names[head]} to {names[word]}" for head, word in sorted(ours))
    alt = f"Arcs over the words {' '.join(words)}: {said or 'none yet'}."
    key = "" if gold is None else "An arrow runs from head to dependent. Dashed, with ✗: wrong."
    height = bottom + RISE * max(theirs.values(), default=0) + 4
    return Drawing(title, sum(widths), height, "".join(parts), alt, key)


def _arcs(heads: Heads) -> list[tuple[int, int]]:
    return [(head, word) for word, head in enumerate(heads, 1) if head is not None]


def _levels(heads: Heads) -> dict[tuple[int, int], int]:
    """How far out each arc (head, dependent) is drawn: beyond all shorter ones that it overlaps."""
    levels: dict[tuple[int, int], int] = {}
    for arc in sorted(_arcs(heads), key=lambda arc: abs(arc[0] - arc[1])):
        under = (n for a, n in levels.items() if min(a) < max(arc) and min(arc) < max(a))
        levels[arc] = 1 + max(under, default=0)
    return levels


def _arrow(start: float, end: float, y: float, rise: float, wrong: bool) -> str:
    """An arc from one word to another, which leaves the line `y` by `rise` pixels."""
    side, out = (6 if end > start else -6), (6 if rise > 0 else -6)
    x, far = start + side, y + rise
    colour = COLOURS["bad"] if wrong else "currentColor"
    path = (
        f"M{x:.1f} {y}V{far - out}q0 {out} {side} {out}H{end - side:.1f}q{side} 0 {side} {-out}V{y}"
    )
    dashes = ' stroke-dasharray="4 3"' if wrong else ""
    return (
        f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="1.4"{dashes}/>'
        f'<path d="M{end:.1f} {y}l-3.5 {out}h7z" fill="{colour}"/>'
        + (svg_text((x + end) / 2, far + 4, "✗", MIDDLE) if wrong else "")
    )
