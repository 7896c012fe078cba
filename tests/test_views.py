from fractions import Fraction
from itertools import combinations, product
from xml.etree import ElementTree

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from own_problem import Segmented

from l2s_lab import LaSO
from l2s_lab.learning import LinearScorer, deviations, random_policy, reference_policy
from l2s_lab.lessons.trees import Tree
from l2s_lab.search import beam, decode, search
from l2s_lab.tasks import Labelled, Labelling, abc
from l2s_lab.views import (
    Explorer,
    Frame,
    Slider,
    Stepper,
    choice,
    draw_space,
    laso_explorer,
    laso_frames,
    plot,
    search_explorer,
    search_frames,
    searn_explorer,
    searn_frames,
    show_table,
    space_explorer,
)
from l2s_lab.views.explorers import parse_weights

HOSTILE = ["<b>", "a$b$", r"$\oops$", "</script>&"]


def every_stepper(example):
    problem = example.problem
    yield Stepper(search_frames(problem, search(problem, LinearScorer(), beam(2))))
    for update in ("mean", "best", "early", "max-violation"):
        steps = LaSO(2, update=update).steps(example, LinearScorer())
        yield Stepper(laso_frames(example, steps, update=update))
    for roll_out in (None, reference_policy(example)):
        yield Stepper(searn_frames(example, deviations(example, random_policy(), roll_out), 0.5))


@pytest.mark.parametrize(
    "example",
    [
        abc(any_order=True),
        Segmented("no tab"),
        Labelled(Labelling(HOSTILE[:3], HOSTILE), HOSTILE[1:]),
        Labelled(Labelling(range(12), [f"tag{i}" for i in range(9)]), ["tag3", "tag5"] * 6),
    ],
    ids=["any order", "own problem", "hostile text", "long"],
)
def test_every_frame_renders_and_text_stays_text(example):
    for stepper in every_stepper(example):
        assert "<b>" not in "".join(stepper.trace["panels"]) + stepper.image()
        assert stepper.page().count("</script>") == 1
        for frame in stepper.frames:
            assert frame.caption.endswith(".")
            assert ElementTree.fromstring(frame.svg())[0].text == frame.caption


def test_text_stays_text_in_figures_and_tables(tmp_path):
    for picture in [
        draw_space(Labelled(Labelling("p", HOSTILE), HOSTILE[:1])),
        plot({name: {1: 1, 2: [1, 3]} for name in HOSTILE}, HOSTILE[2], HOSTILE[0]),
    ]:
        assert "<b>" not in picture.image()  # and maths that cannot be parsed would have raised
        picture.save(tmp_path / "figure.svg")
        assert ElementTree.parse(tmp_path / "figure.svg").getroot().tag.endswith("svg")
    assert "<b>" not in show_table({"<b>": {"<b>": "<b>"}}, "<b>").data


@pytest.mark.parametrize(("any_order", "states", "good"), [(False, 40, 4), (True, 64, 8)])
def test_the_whole_space_is_drawn_with_no_labels_overlapping(any_order, states, good):
    figure = draw_space(abc(any_order=any_order)).figure
    FigureCanvasAgg(figure).draw()
    labels = figure.axes[0].texts
    assert (len(labels), sum("✓" in label.get_text() for label in labels)) == (states, good)
    boxes = [label.get_bbox_patch().get_window_extent() for label in labels]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_a_bigger_space_is_shown_in_part_with_a_note():
    assert "showing the y-good states and their children." in draw_space(abc("ABCAB")).alt
    assert "showing depths 0 to 3" in draw_space(abc("ABCAB").problem).alt
    alt = draw_space(abc("ABCABCAB", any_order=True)).alt
    assert "states: 65,536" in alt and "the y-good states at depths 0 to 2" in alt
    assert "36 of the 50 states at depth 1" in draw_space(Labelling("p", range(50))).alt
    alt = draw_space(abc("ABCAB"), marked=[tuple("CCCCC")]).alt
    assert "Marked but not drawn: C C C C C" in alt


def test_the_stepper_follows_the_librarys_path():
    problem, scorer = Tree(3, "ABC"), LinearScorer({"A": 2, "B": 1, "BC": 4, "BCB": 1})
    explorer = search_explorer(problem, scorer)
    for width, kind in product([1, 2, 0], ["best-first", "level"]):
        explorer.controls["beam"].value, explorer.controls["search"].value = width, kind
        goal = decode(problem, scorer, beam(width or None), level=kind == "level")
        assert explorer.view.frames[-1].caption.startswith(f"Pop ({problem.describe(goal.state)})")


@pytest.mark.parametrize(
    "make",
    [
        search_explorer,
        laso_explorer,
        lambda: laso_explorer(word="university"),
        searn_explorer,
        lambda: searn_explorer(word="university"),
        lambda: space_explorer("AB", slots=2),
    ],
)
def test_every_value_of_every_control_draws(make):
    explorer = make()
    for control in explorer.controls.values():
        start = control.value
        values = getattr(control, "_options_values", ())
        for value in (control.min, control.max) if isinstance(control, Slider) else values:
            control.value = value
            assert not explorer.message.value, (control.description, value)
        control.value = start


def test_an_error_is_shown_and_the_view_is_kept():
    explorer = laso_explorer(word="banana")
    view = explorer.view
    explorer.controls["word"].value = "<b>"
    assert "&lt;b&gt;" in explorer.message.value and explorer.view is view
    explorer.controls["word"].value = "Tomato"
    assert not explorer.message.value and "tomato" in explorer.view.frames[0].heading


def test_a_view_that_cannot_be_rendered_does_not_replace_the_one_shown():
    panels = choice("Panels", {"none": [], "broken": ["not a panel"]}, [])
    explorer = Explorer(lambda panels: Stepper([Frame("A frame.", panels)]), panels=panels)
    view, panels.label = explorer.view, "broken"
    assert "has not changed" in explorer.message.value and explorer.view is view


def test_a_widget_has_a_static_fallback_and_a_frame_saves(tmp_path):
    explorer = laso_explorer()
    for view in explorer, explorer.view:
        html = view._repr_mimebundle_()["text/html"]
        assert '<img alt="Pop' in html and html.count("Run All Cells") == 1
    explorer.save(tmp_path / "frame.svg", frame=5)
    assert "type 1 error" in ElementTree.parse(tmp_path / "frame.svg").getroot()[0].text
    with pytest.raises(ValueError, match="no frame 99"):
        explorer.save(tmp_path / "frame.svg", 99)


@pytest.mark.parametrize(
    "typed", ["pA=3, rC=-5/2", "PA 3; rc: −2.5", "{'pA': 3, 'rC': -2.5}", " pA = 3  rC = -2.5, "]
)
def test_weights_as_people_type_them(typed):
    assert parse_weights(typed) == {"pA": 3, "rC": Fraction(-5, 2)}


@pytest.mark.parametrize("typed", ["pA=2,5", "pD=1", "pA", "pA=1/0", "pA=1.5/2", "pA=1, pA=2"])
def test_unclear_weights_are_refused(typed):
    with pytest.raises(ValueError, match="weights"):
        parse_weights(typed)


class Drawn(Labelling):
    def picture(self, state):
        return f'<svg viewBox="0 0 4 1"><text>drawn {self.describe(state)}</text></svg>'


def test_frames_have_kinds_and_show_the_problems_picture():
    search_run, laso_run, *_, searn_run = every_stepper(Labelled(Drawn("p", "ABC"), "C"))
    assert [f.kind for f in search_run.frames] == ["pop", "expand", "goal"]
    kinds = ["pop", "expand", "error", "siblings", "update", "restart", "goal"]
    assert [f.kind for f in laso_run.frames] == kinds
    assert [f.kind for f in searn_run.frames[:5]] == ["roll-in", *["roll-out"] * 3, "costs"]
    for frame, states in [
        (search_run.frames[-1], "A"),
        (laso_run.frames[4], "AC"),
        (searn_run.frames[2], "-B"),
    ]:
        drawn = [t.text for t in ElementTree.fromstring(frame.svg()).iterfind(".//{*}svg/{*}text")]
        assert drawn == [f"drawn {state}" for state in states]
