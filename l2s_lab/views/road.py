"""The road in the stepper: many cars at once, and roll-outs that fan out from one."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from uuid import uuid4

from l2s_lab.learning import Deviation, run
from l2s_lab.learning.policies import Policy
from l2s_lab.tasks.road import LANE, Car, Drive, Road, examples
from l2s_lab.tasks.road_map import ASPHALT, CAR, CRASH, ORANGE, RoadMap
from l2s_lab.views.controls import Explorer, Slider, choice
from l2s_lab.views.explorers import named_deviations
from l2s_lab.views.panels import CHAR, Drawing, Frame, Row, Table, svg_text, text
from l2s_lab.views.stepper import Stepper

__all__ = ["fan", "fan_explorer", "race", "race_explorer"]

MAX_STEPS, MAX_CARS = 300, 100
MOVES = {"left": "turn left", "straight": "go straight", "right": "turn right"}
TRACK = 'fill="none" stroke="#8fd3ff" stroke-width="1.5" stroke-opacity="0.45"'
LAST_TRACK = f'fill="none" stroke="{ORANGE}" stroke-width="2"'
ROLL_IN = 'fill="none" stroke="#fff" stroke-width="2.5"'
ROLL_OUTS = {
    "left": 'fill="none" stroke="#8fd3ff" stroke-width="2.5" stroke-dasharray="8 3"',
    "straight": 'fill="none" stroke="#7be0a8" stroke-width="2.5"',
    "right": 'fill="none" stroke="#ffa9dc" stroke-width="2.5" stroke-dasharray="2.5 2.5"',
}


class Stage:
    """A road's map, and the shapes that all frames share. The legend's SVG defines those once."""

    def __init__(self, road: Road, margin: int) -> None:
        if road.horizon > MAX_STEPS:
            raise ValueError(f"A stepper shows {MAX_STEPS} steps; this road has {road.horizon}.")
        self.map, self.id = RoadMap(road.bends, LANE, margin), f"r{uuid4().hex[:6]}"
        self.shapes = {"road": self.map.road(), "car": CAR, "crash": CRASH}

    def use(self, shape: str, attributes: str = "") -> str:
        return f'<use href="#{self.id}{shape}" {attributes}/>'

    def car(self, car: Car) -> str:
        place = self.map.place(car.step, car.offset, car.heading)
        return self.use("crash" if car.crashed else "car", f'transform="{place}"')

    def track(self, path: Sequence[Car], style: str) -> str:
        return f'<path d="{self.map.curve(path[0].step, [c.offset for c in path])}" {style}/>'

    def key(self, lines: Mapping[str, str]) -> Drawing:
        """The legend, for these names and line styles. It also defines the shared shapes."""
        shapes = "".join(f'<g id="{self.id}{name}">{svg}</g>' for name, svg in self.shapes.items())
        signs = {name: f'<path d="M-13 0h26" {style}/>' for name, style in lines.items()}
        parts, x = [f"<defs>{shapes}</defs>"], 0.0
        for name, sign in (signs | {"crash": CRASH}).items():
            patch = f'<rect x="-17" y="-9" width="34" height="18" rx="4" fill="{ASPHALT}"/>'
            parts.append(f'<g transform="translate({x + 17:.0f} 10)">{patch}{sign}</g>')
            parts.append(svg_text(x + 40, 14, name))
            x += 60 + CHAR * len(name)
        alt = f"Key: {', '.join(lines)}, and a cross for a crash."
        return Drawing("", x, 20, "".join(parts), alt)


def race(drivers: Mapping[str, Any], drive: Drive, *, cars: int = 20, start: int = -1) -> Stepper:
    """Many runs of each driver on one road, a step to a frame, opening at `frames[start]`.

    A driver is a policy, or a trained SEARN, DAgger or LOLS. Each car has its own instrument
    errors, and every driver gets the same cars.
    """
    if not drivers or not 1 <= cars <= MAX_CARS:
        raise ValueError(f"A race needs a driver, and from 1 to {MAX_CARS} cars.")
    road = drive.problem
    stage = Stage(road, margin=10)
    fleet = [Road(road.bends, noise=road.noise, seed=road.seed + i) for i in range(cars)]
    runs = {
        name: [run(one, d.policy(one) if hasattr(d, "policy") else d) for one in fleet]
        for name, d in drivers.items()
    }
    for i, paths in enumerate(runs.values()):
        tracks = [stage.track(path, TRACK) for path in paths]
        tracks += [stage.track(_last_stray(p), LAST_TRACK) for p in paths if p[-1].crashed]
        stage.shapes[f"tracks{i}"] = "".join(tracks)
    key = stage.key({"a car's track": TRACK, "from the centre line to a crash": LAST_TRACK})

    frames = []
    for step in range(road.horizon + 1):
        panels, counts = [], []
        for i, (name, paths) in enumerate(runs.items()):
            now = [path[min(step, len(path) - 1)] for path in paths]
            driving = sum(not car.crashed for car in now)
            clip, x = f"{stage.id}to{i}", stage.map.point(step, 0)[0]
            body = (
                f'<clipPath id="{clip}"><rect width="{x}" height="100%"/></clipPath>'
                + stage.use("road")
                + stage.use(f"tracks{i}", f'clip-path="url(#{clip})"')
                + "".join(dict.fromkeys(map(stage.car, now)))
            )
            title = f"{name[:1].upper()}{name[1:]}: {driving} of {cars} on the road"
            size = stage.map.width, stage.map.height
            panels.append(Drawing(title, *size, body, title, smallest=0.4))
            counts.append(f"{cars - driving} for {name}")
        caption = f"Step {step} of {road.horizon}. Crashes so far: {', '.join(counts)}."
        frames.append(Frame(caption, [*panels, key], kind="step"))
    return Stepper(frames, start, seconds=0.12)


def race_explorer(drivers: Mapping[str, Any], *, seed: int, start: int = -1) -> Explorer:
    """`race`, with a slider that chooses among the first ten roads of this seed."""
    drives = examples(10, seed=seed)
    number = Slider("Road", 1, 1, len(drives), 1)
    number.restarts = True
    return Explorer(lambda number: race(drivers, drives[number - 1], start=start), number=number)


def fan(drive: Drive, steps: Iterable[Deviation]) -> Stepper:
    """A frame for each state of a roll-in: the three roll-outs from it, each with its loss."""
    stage, steps = Stage(drive.problem, margin=64), list(steps)
    if not all(step.paths for step in steps):
        raise ValueError("There are no roll-outs to draw: give `deviations` a roll-out policy.")
    key = stage.key({"roll-in": ROLL_IN} | ROLL_OUTS)
    frames = []
    for t, step in enumerate(steps):
        ends = [path[-1] for path in step.paths]
        parts = [stage.use("road"), stage.track([s.state for s in steps[: t + 1]], ROLL_IN)]
        for action, path in zip(step.actions, step.paths):
            parts.append(stage.track([step.state, *path], ROLL_OUTS[action]))
        parts += [stage.car(car) for car in [*ends, step.state] if car.crashed or car is step.state]
        labels = [f"{action} {text(loss)}" for action, loss in zip(step.actions, step.losses)]
        parts += _labels(stage.map, ends, labels)
        fates = [f"crashes at step {end.step}" if end.crashed else "finishes" for end in ends]
        rows = [
            Row([action, outcome, loss, cost], "" if cost else "good")
            for action, outcome, loss, cost in zip(step.actions, fates, step.losses, step.regrets)
        ]
        alt = f"The losses of the roll-outs: {', '.join(labels)}."
        size = stage.map.width + 125, stage.map.height
        panels: list[Drawing | Table] = [
            Drawing("Roll-outs and their losses", *size, "".join(parts), alt, smallest=0.63),
            key,
            Table("One training example", ["action", "the roll-out", "loss", "cost"], rows),
        ]
        best = " or ".join(MOVES[a] for a, cost in zip(step.actions, step.regrets) if not cost)
        advice = f"it is cheapest to {best}" if any(step.regrets) else "all three losses are equal"
        where = drive.problem.describe(step.state)
        caption = f"At {where}, {advice}. The roll-in will {MOVES[step.taken]}."
        frames.append(Frame(caption, panels, kind="costs"))
    return Stepper(frames, seconds=0.6)


def fan_explorer(
    drive: Drive, learned: Policy, *, roll_in: str = "learned", roll_out: str = "learned"
) -> Explorer:
    """`fan`, with a choice of policies: "reference", "learned", or an even "mixture" of the two."""
    names = ["reference", "learned", "mixture"]
    return Explorer(
        lambda **chosen: fan(drive, named_deviations(drive, learned, beta=0.5, **chosen)),
        roll_in=choice("Roll-in", names, roll_in),
        roll_out=choice("Roll-out", names, roll_out),
    )


def _last_stray(path: Sequence[Car]) -> Sequence[Car]:
    """The end of a path, from its last state on the centre line."""
    return path[max(t for t, car in enumerate(path) if car.offset == 0) :]


def _labels(road: RoadMap, ends: Sequence[Car], labels: Sequence[str]) -> list[str]:
    """Text beyond the finish line, or beside a crash and clear of the road and of other text."""
    parts: list[str] = []
    taken: list[tuple[float, float]] = []
    for i, (end, label) in enumerate(zip(ends, labels)):
        x, y = road.point(end.step, 0)
        if not end.crashed:
            parts.append(svg_text(x + 14, y - 14 + 20 * i, label, 'font-size="16"'))
            continue
        side = 1 if end.offset > 0 else -1
        near = range(max(0, end.step - 5), min(road.horizon, end.step + 5) + 1)
        y = side * max(side * road.point(t, end.offset)[1] for t in near) + 5 + 16 * side
        while any(abs(x - other_x) < 130 and abs(y - other_y) < 16 for other_x, other_y in taken):
            y += 4 * side
        taken.append((x, y))
        parts.append(svg_text(x, y, label, 'font-size="16" text-anchor="middle"'))
    return parts
