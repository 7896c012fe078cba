"""Jobs that share one machine. Put them in the order that makes lateness cost least.

The teacher follows a rule of thumb, and is far from the optimum. A learner that only copies it
cannot do better, and one that rolls out can.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import inf, log
from string import ascii_uppercase as NAMES
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from l2s_lab.search import Example, Problem, TooLarge
from l2s_lab.search.arguments import require_whole
from l2s_lab.search.problem import Features

__all__ = ["Job", "Machine", "Schedule", "above_optimum", "examples", "teacher"]

Order: TypeAlias = tuple[str, ...]  # a state: the names of the jobs done so far
MAX_EXACT = 16  # the optimum takes a table with a row for each subset of the jobs


class Job(NamedTuple):
    """A job takes `length` hours, and costs `weight` for each hour that it ends after `due`."""

    length: float
    weight: float
    due: float


class Machine(Problem):
    """Run the jobs one at a time, from hour 0. They are named A, B, C, ... in the order given."""

    initial: Order = ()

    def __init__(self, jobs: Sequence[Sequence[float]], name: str = "") -> None:
        require_whole("The number of jobs", len(jobs), 1, len(NAMES))
        self.jobs, self.name = {letter: Job(*job) for letter, job in zip(NAMES, jobs)}, name
        for job in self.jobs.values():
            if not (0 < job.length < inf and 0 < job.weight < inf and 0 <= job.due < inf):
                raise ValueError(f"A length and a weight are above 0, and `due` from 0 up: {job}.")

    def actions(self, state: Order) -> list[str]:
        return [name for name in self.jobs if name not in state]

    def result(self, state: Order, action: str) -> Order:
        return (*state, action)

    def is_goal(self, state: Order) -> bool:
        return len(state) == len(self.jobs)

    def features(self, state: Order, action: str) -> Features:
        length, weight, due = self.jobs[action]
        slack = due - self.clock(state) - length  # the hours to spare, if it starts now
        return {
            "log length": log(length),
            "log weight": log(weight),
            "hours to spare": max(slack, 0) / 10,
            "hours late": max(-slack, 0) / 10,
            "due": due / 10,
        }

    def clock(self, state: Order) -> float:
        """The hour at which the jobs so far are done."""
        return sum([self.jobs[name].length for name in state])

    def describe(self, state: Order) -> str:
        return "".join(state).ljust(len(self.jobs), "-")

    def picture(self, state: Order) -> str:
        """A Gantt chart with a row for each job. A job still waiting has only its due date."""
        hours = max(self.clock(tuple(self.jobs)), *(job.due for job in self.jobs.values()))
        left, scale, parts = 50, 220 / hours, []
        for row, name in enumerate([*state, *self.actions(state)]):
            (length, weight, due), y = self.jobs[name], 16 * row
            end, flag = self.clock(state[: row + 1]), left + due * scale
            note = f"takes {length:g}"
            if name in state:
                late = end > due
                note = f"✗ costs {weight * (end - due):g}" if late else "✓"
                x, width = left + (end - length) * scale, length * scale
                parts.append(
                    f'<rect x="{x:.1f}" y="{y + 2}" width="{width:.1f}" height="12" '
                    f'fill="{"#e0603a" if late else "#3d8bd9"}"/>'
                )
                if late:
                    dots = 'stroke="currentColor" stroke-dasharray="2 2"'
                    parts.append(f'<path d="M{flag:.1f} {y + 8}H{x + width:.1f}" {dots}/>')
            parts.append(
                f'<text y="{y + 12}">{name} ×{weight:g}</text>'
                f'<path d="M{flag:.1f} {y + 3}l4 5l-4 5l-4 -5z"/>'
                f'<text x="{left + 228}" y="{y + 12}">{note}</text>'
            )
        y = 16 * len(self.jobs) + 3
        return (
            f'<svg viewBox="0 0 370 {y + 18}" width="370" height="{y + 18}" fill="currentColor">'
            f'{"".join(parts)}<path d="M{left} 0V{y}h220" fill="none" stroke="currentColor"/>'
            f'<text y="{y + 14}">×weight</text><text x="{left + 50}" y="{y + 14}">◆ due</text>'
            f'<text x="{left + 220}" y="{y + 14}" text-anchor="end">hour {hours:g}</text></svg>'
        )


class Schedule(Example):
    """A machine with its loss, its exact optimum, and a poor teacher as the reference."""

    problem: Machine

    def loss(self, state: Order) -> float:
        """The weighted tardiness: the sum, over the jobs so far, of weight times hours late."""
        clock = loss = 0.0
        for name in state:
            length, weight, due = self.problem.jobs[name]
            clock += length
            loss += weight * max(clock - due, 0)
        return loss

    def best_loss(self, state: Order) -> float:
        """The loss of the best schedule that begins this way. Only LaSO trains on it."""
        done = sum(1 << NAMES.index(name) for name in state)
        return self.loss(state) + float(_least_to_come(tuple(self.problem.jobs.values()))[done])

    def reference(self, state: Order) -> list[str]:
        """What `teacher` does, which is seldom the best."""
        return [] if self.problem.is_goal(state) else [teacher(self.problem, state)]


def teacher(problem: Any, state: Order) -> str:
    """The reference policy: take the waiting job that is due first."""
    return min(problem.actions(state), key=lambda name: problem.jobs[name].due)


def examples(n: int, *, seed: int, jobs: int = 10) -> list[Schedule]:
    """`n` random days of work. Give another `seed` for days to test on.

    Lengths and weights are from 1 to 10. A job is due at 10 to 70% of the total length.
    """
    require_whole("jobs", jobs, 1, len(NAMES))
    require_whole("n", n, 0)
    days = []
    for i in range(n):
        rng = np.random.default_rng([seed, i])
        lengths, weights = rng.integers(1, 11, (2, jobs))
        dues = np.rint(rng.uniform(0.1, 0.7, jobs) * lengths.sum()).astype(int)
        table = np.transpose([lengths, weights, dues]).tolist()
        days.append(Schedule(Machine(table, f"day {i + 1} of seed {seed}")))
    return days


def above_optimum(orders: Sequence[Order], days: Sequence[Schedule]) -> float:
    """By how many per cent the total loss of these orders exceeds the least that is possible."""
    if len(orders) != len(days) or not days:
        raise ValueError(f"Give one order for each day; got {len(orders)} for {len(days)}.")
    for order, day in zip(orders, days):
        if sorted(order) != list(day.problem.jobs):
            raise ValueError(f"An order names each of its day's jobs once; got {order!r}.")
    loss = sum(day.loss(order) for order, day in zip(orders, days))
    least = sum(day.best_loss(()) for day in days)
    return 100 * (loss / least - 1) if least else inf if loss else 0.0


@lru_cache(maxsize=256)
def _least_to_come(jobs: tuple[Job, ...]) -> np.ndarray:
    """For each set of jobs already done, written in binary, the least that the others can cost.

    The hour depends on which jobs are done and not on their order, so 2ⁿ rows cover n! orders.
    """
    if len(jobs) > MAX_EXACT:
        raise TooLarge(f"The optimum is found for up to {MAX_EXACT} jobs; got {len(jobs)}.")
    length, weight, due = np.transpose(jobs)
    sets, bits = np.arange(2 ** len(jobs))[:, None], 2 ** np.arange(len(jobs))
    done = sets & bits > 0
    ends = (done @ length)[:, None] + length  # when each job would end, if it came next
    costs = np.where(done, inf, weight * np.maximum(ends - due, 0))
    least, counts = np.zeros(len(sets)), done.sum(axis=1)
    for count in reversed(range(len(jobs))):
        rows = counts == count
        least[rows] = (costs[rows] + least[sets[rows] | bits]).min(axis=1)
    return least
