import re
from itertools import product
from statistics import fmean
from xml.etree import ElementTree

import pytest

from l2s_lab import LOLS, SEARN, DAgger, LaSO
from l2s_lab.learning import deviations, random_policy, run
from l2s_lab.lessons.lesson07.exercises import loop
from l2s_lab.search import Example
from l2s_lab.tasks import road
from l2s_lab.tasks.road import Car, Drive, Road
from l2s_lab.tasks.road_map import RoadMap
from l2s_lab.views.road import fan, fan_explorer, race, race_explorer


def always(action):
    return lambda problem, state: action


def test_a_missed_bend_worked_by_hand():
    drive = Drive(Road([0, 1] + [0] * 18))
    path = run(drive.problem, always("straight"))
    assert [car.offset for car in path] == [0, 0, *range(-1, -12, -1)]
    assert path[-1].crashed and not path[-2].crashed
    # 0.1 + 0.2 + ... + 1, then 1 for the crash and for each of the 8 steps not driven.
    assert drive.loss(path[-1]) == pytest.approx(5.5 + 1 + 8)
    assert drive.loss(Car(20)) == 0


def test_goodness_and_the_reference_on_the_centre_line_agree_with_exhaustive_search():
    for bends in product([-1, 0, 1], repeat=3):
        drive = Drive(Road([*bends, 0]))
        states = {s for seed in range(20) for s in run(drive.problem, random_policy(seed))}
        for state in states | set(run(drive.problem, road.teacher)):
            assert drive.is_good(state) == (Example.best_loss(drive, state) == 0)
            if drive.is_good(state) and state.step < 4:
                after = {a: drive.problem.result(state, a) for a in drive.problem.actions(state)}
                best = [a for a, s in after.items() if Example.best_loss(drive, s) == 0]
                assert drive.reference(state) == best


def test_the_teacher_keeps_to_the_centre_line_and_returns_to_it():
    for drive in road.examples(10, seed=1):
        assert drive.loss(run(drive.problem, road.teacher)[-1]) == 0
        for offset, heading in product([-5, 0, 5], [-1, 0, 1]):
            end = run(drive.problem, road.teacher, Car(10, offset, heading))[-1]
            assert end[:3] == (60, 0, 0)


def test_a_seed_fixes_the_roads_whatever_their_number_and_length():
    short, long = road.examples(2, seed=3, horizon=20)[1], road.examples(5, seed=3, horizon=200)[1]
    assert short.problem.bends == long.problem.bends[:20] and long.problem.horizon == 200
    assert short.problem.state_features(Car(7)) == long.problem.state_features(Car(7))
    assert len({d.problem.bends for seed in (0, 1) for d in road.examples(8, seed=seed)}) == 16


def test_instruments_without_noise_read_the_truth():
    features = Road([0, -1], noise=0).state_features(Car(1, 4, 2))
    assert features == {"bias": 1, "bend": -1, "heading": 2, "offset": 4}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: road.examples(1, seed=0, horizon=0), "steps"),
        (lambda: road.examples(1, seed=0, horizon=10**9), "steps"),
        (lambda: road.examples(1, seed=0, noise=float("nan")), "noise"),
        (lambda: road.examples(-1, seed=0), "whole number"),
        (lambda: Road([0, 2]), "bend"),
        (lambda: race({}, Drive(Road([0]))), "driver"),
        (lambda: race({"t": road.teacher}, Drive(Road([0] * 301))), "300"),
        (lambda: fan(d := Drive(Road([0])), deviations(d, road.teacher, None)), "roll-out"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.slow
def test_dagger_and_searn_at_least_halve_the_loss_of_cloning():
    for seed in range(5):
        train, new = road.examples(8, seed=seed), road.examples(50, seed=2000 + seed)
        cloning = DAgger(beta=1, seed=seed).fit(train).mean_loss(new)
        assert DAgger(seed=seed).fit(train).mean_loss(new) < cloning / 2
        assert SEARN(seed=seed).fit(train).mean_loss(new) < cloning / 2


@pytest.mark.slow
def test_it_is_the_learners_own_searn_that_drives():
    def roads_finished(answer):
        return int(re.search(r"final policy finishes (\d+)", loop.reveal(answer)[0])[1])

    def one_round(examples, rounds, *rest):
        return loop.right(examples, 1, *rest)

    assert roads_finished(loop.right) > 90 > 50 > roads_finished(one_round)


@pytest.mark.parametrize("learner", [LaSO, LOLS, SEARN, DAgger])
def test_every_learner_with_its_defaults_beats_every_fixed_action(learner):
    train, new = road.examples(4, seed=0, horizon=25), road.examples(20, seed=1000, horizon=25)
    fixed = [fmean(d.loss(run(d.problem, always(a))[-1]) for d in new) for a in road.ACTIONS]
    assert learner().fit(train).mean_loss(new) < 0.75 * min(fixed)


def test_a_curve_ends_at_its_last_point():
    chart, offsets = RoadMap([1, 0, -1, -1, 0], road.LANE), [0, 1, 3, 2, -4]
    x, y = chart.point(1, 0)
    data = chart.curve(1, offsets).replace("-", " -")
    for command in "ltq":
        data = data.replace(command, "|")
    for move in data.split("|")[1:]:
        x, y = x + int(move.split()[-2]), y + int(move.split()[-1])
    assert (x, y) == chart.point(5, -4)


def test_a_race_counts_each_crash_when_it_happens():
    drive = Drive(Road([0, 1] + [0] * 18))
    frames = race({"<b>": always("straight"), "teacher": road.teacher}, drive, cars=3).frames
    titles = [[panel.title for panel in frame.panels[:2]] for frame in frames]
    assert titles[11] == ["<b>: 3 of 3 on the road", "Teacher: 3 of 3 on the road"]
    assert titles[12] == titles[20] == ["<b>: 0 of 3 on the road", "Teacher: 3 of 3 on the road"]
    assert ["crash" in frame.panels[0].body for frame in frames] == [False] * 12 + [True] * 9
    assert all("<b>" not in frame.svg() for frame in frames)


def test_a_fan_shows_the_losses_of_the_roll_outs():
    drive = road.examples(1, seed=0, horizon=30)[0]
    steps = list(deviations(drive, road.teacher, always("straight")))
    for step, frame in zip(steps, fan(drive, steps).frames, strict=True):
        assert tuple(row.cells[2] for row in frame.panels[2].rows) == step.losses
        assert all(f"{a} {loss:g}<" in frame.svg() for a, loss in zip(step.actions, step.losses))


def test_the_roll_out_does_not_move_the_cars_roll_in():
    drive = road.examples(1, seed=0, horizon=20)[0]
    explorer, roll_ins = fan_explorer(drive, always("left"), roll_in="mixture"), set()
    for name in ("reference", "learned", "mixture"):
        explorer.controls["roll_out"].value = name
        roll_ins.add(tuple(frame.caption.rsplit(", ", 1)[0] for frame in explorer.view.frames))
    assert len(roll_ins) == 1


def test_every_frame_is_well_formed_and_defines_what_it_uses():
    drive = road.examples(1, seed=0, horizon=20)[0]
    views = race_explorer({"random": random_policy()}, seed=0), fan_explorer(drive, always("left"))
    for frame in (frame for explorer in views for frame in explorer.view.frames):
        elements = list(ElementTree.fromstring(frame.svg()).iter())
        used = {e.get("href")[1:] for e in elements if e.get("href")}
        assert used and used <= {e.get("id") for e in elements}
    for state in run(drive.problem, always("left")) + run(drive.problem, road.teacher):
        assert ElementTree.fromstring(drive.problem.picture(state)).get("viewBox")
