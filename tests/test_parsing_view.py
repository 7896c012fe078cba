"""The drawing of a tree, and the parser's stepper."""

from itertools import permutations
from xml.etree import ElementTree

import pytest

from l2s_lab.learning import deviations, random_policy, reference_policy
from l2s_lab.tasks.parsing import Parsed, Parsing
from l2s_lab.views.parsing import draw_tree, follow, parsing_explorer, parsing_frames, read_moves

WORDS, HEADS = ["book", "a", "flight", "to", "Boston"], [0, 3, 1, 5, 3]
FLIGHT = Parsed(Parsing(WORDS, ["_"] * 5), HEADS)


def svg(drawing):
    return ElementTree.fromstring(f"<svg>{drawing.body}</svg>")


def arcs_drawn(drawing):
    """Each arc as (head, dependent, how far from the top), read back from the picture."""
    root = svg(drawing)
    xs = [float(t.get("x")) for t in root.iter("text") if t.get("font-weight")]
    paths = [path.get("d")[1:] for path in root.iter("path")]

    def word_at(path):
        return min(range(len(xs)), key=lambda i: abs(xs[i] - float(path.split()[0])))

    return [
        (word_at(line), word_at(tip), float(line.split("V")[1].split("q")[0]))
        for line, tip in zip(paths[::2], paths[1::2])
    ]


def test_arrows_run_from_head_to_dependent_and_outer_arcs_are_higher():
    arcs = arcs_drawn(draw_tree(WORDS, HEADS))
    assert sorted((word, head) for head, word, _ in arcs) == list(enumerate(HEADS, 1))
    for (*inner, y), (*outer, outer_y) in permutations(arcs, 2):
        if min(outer) <= min(inner) and max(inner) <= max(outer):
            assert 0 < outer_y < y


def test_words_stay_text():
    words = ["<b>", '"&', "$x$"]
    picture = draw_tree(words, [0, 1, 1], ["<i>"] * 3)
    ElementTree.fromstring(picture._repr_mimebundle_()["text/html"])
    assert {*words, "<i>"} <= {t.text for t in svg(picture).iter("text")}


@pytest.mark.parametrize("heads, cause", [([0], "2 words, 1 heads"), ([0, 3], "unlike 3")])
def test_heads_that_do_not_fit_are_refused(heads, cause):
    with pytest.raises(ValueError, match=cause):
        draw_tree(["a", "b"], heads)


@pytest.mark.parametrize("seed", range(5))
def test_frames_show_the_state_and_the_regrets_of_roll_outs(seed):
    moves = follow(FLIGHT.problem, random_policy(seed), FLIGHT.costs)
    *frames, last = parsing_frames(FLIGHT.problem, moves, HEADS)
    steps = deviations(FLIGHT, random_policy(seed), reference_policy(FLIGHT))
    for frame, step in zip(frames, steps, strict=True):
        _, state, costs = frame.panels
        for row, part in zip(state.rows, step.state[:2]):
            shown = [int(name.split(":")[1]) for name in row.cells[1].split() if ":" in name]
            assert shown == list(part)
        legal = dict(row.cells for row in costs.rows if row.cells[1] != "not legal")
        assert legal == dict(zip(step.actions, step.regrets))
        assert [row.cells[0] for row in costs.rows if row.mark] == [step.taken]
    wrong = FLIGHT.loss(moves[-1].after)
    assert f"{wrong} of its 5" in last.caption and last.panels[0].body.count("✗") == wrong
    ElementTree.fromstring(last.svg())


@pytest.mark.parametrize("typed", ["S L R", "slr", " Shift, left; RIGHT ", "['SHIFT', 'L', 'r']"])
def test_moves_are_read_as_people_type_them(typed):
    assert read_moves(typed) == ["SHIFT", "LEFT", "RIGHT"]


def test_the_explorer_makes_the_typed_moves_and_the_reference_makes_the_rest():
    explorer = parsing_explorer(FLIGHT)
    assert "0 of its 5" in explorer.view.frames[-1].caption
    explorer.controls["moves"].value = "S S L S R"
    assert "head of flight:3, at a cost of 1" in explorer.view.frames[4].caption
    assert "1 of its 5" in explorer.view.frames[-1].caption


@pytest.mark.parametrize(
    "typed, cause", [("L", "only SHIFT"), ("S X", "Cannot read"), ("SR" * 6, "after 10 moves")]
)
def test_bad_moves_get_a_message_and_leave_the_view(typed, cause):
    explorer = parsing_explorer(FLIGHT)
    view, explorer.controls["moves"].value = explorer.view, typed
    assert cause in explorer.message.value and explorer.view is view
