"""The `l2s-lab` command. A sub-command is imported only when it runs, so `--help` is quick."""

import io
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name

from l2s_lab.course.commands import HOME, WHERE, complain
from l2s_lab.course.grading import commands as grading


def main(argv: Sequence[str] | None = None) -> int:
    """Run a sub-command and return its exit status, which is 2 for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)  # not every locale has Δ
    args = _parser().parse_args(argv)
    try:
        return resolve_name(f"l2s_lab.course.{args.run}")(args) or 0
    except (OSError, ValueError) as error:
        return complain(error)
    except ModuleNotFoundError as error:
        if error.name != "nbgrader":
            raise
        return complain("Grading needs nbgrader. Install it with: pip install nbgrader==0.9.6")
    except KeyboardInterrupt:
        return 130


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="l2s-lab", description="A course on learning to search.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: str, about: str) -> Callable[..., object]:
        sub = commands.add_parser(name, help=about.partition("\n")[0], description=about)
        sub.set_defaults(run=run)
        return sub.add_argument

    about = "Copy the lessons to a folder, or update them there, and open JupyterLab."
    add = command("start", "saved.commands:start", about)
    default = f"default: {HOME}, or . if lessons are here"
    add("folder", nargs="?", type=Path, metavar="DIR", help=default)
    add("--port", type=int, help="default: 8888, or the next one that is free")
    add("--no-browser", action="store_true", help="print JupyterLab's address, but do not open it")
    add("--no-lab", action="store_true", help="only lay out the lessons")

    save = """Save your work in all the lessons to one new file.
    If anything is left out, such as a file that is no notebook, the exit status is 1."""
    restore = "Put an answers file, or a notebook, back into the lessons.\nClose them first."
    for name, about in ("save", save), ("restore", restore):
        add = command(name, f"saved.commands:{name}", about)
        add("file", type=Path, metavar="FILE")
        add("folder", nargs="?", type=Path, metavar="DIR", help=WHERE)

    command("fetch", "fetch:fetch", "Download the corpora now, to work offline later.")
    grading.add_commands(command)

    add = command("build", "building.publish:publish", "Turn lesson sources into blank notebooks.")
    add("sources", nargs="*", type=Path, metavar="SOURCE", help="default: notebooks/source/*.py")
    add("--exercises", action="append", default=[], metavar="MODULE_OR_FILE", help="your own")
    add("--output", type=Path, default="notebooks", metavar="DIR", help="default: notebooks")
    return parser
