"""What the sub-commands of `l2s-lab` share."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path

# `command(name, "module:function", about)` adds a sub-command and returns its `add_argument`. The
# function takes the parsed arguments, and returns the exit status or None.
Command = Callable[[str, str, str], Callable[..., object]]

HOME = Path("my-lessons")
WHERE = f"default: the first of ., {HOME} and notebooks that holds lessons"


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)


def complain(error: object) -> int:
    """Report bad input, and return the exit status for it."""
    print(f"l2s-lab: {error}", file=sys.stderr)
    return 2
