"""`l2s-lab start`, `save` and `restore`."""

import os
import sysconfig
from argparse import Namespace
from pathlib import Path
from urllib.parse import quote

from l2s_lab.course.commands import HOME, complain, say
from l2s_lab.course.notebooks import LESSONS
from l2s_lab.course.saved import answers
from l2s_lab.course.saved.answers_file import MAX_BYTES
from l2s_lab.course.saved.folders import LESSON, is_home, lessons_folder
from l2s_lab.course.saved.layout import last_used, lay_out
from l2s_lab.files import replace


def start(args: Namespace) -> None:
    first = min(LESSONS.glob(LESSON), default=Path()).name
    folder = (args.folder or (Path() if is_home() or Path(first).is_file() else HOME)).expanduser()
    say(lay_out(folder))
    if args.no_lab:
        return
    from jupyterlab.labapp import LabApp

    page = f"/lab/tree/{quote(last_used(folder) or first)}"
    argv = [f"--LabApp.default_url={page}", "--ServerApp.root_dir=."]
    if args.port is not None:
        argv.append(f"--port={args.port}")
    if args.no_browser:
        argv.append("--no-browser")
    if os.name == "posix" and os.geteuid() == 0:  # as in a container
        argv.append("--allow-root")
    # Terminals and cells then find `l2s-lab`, even if this environment was not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    # Without a named shell, Jupyter may start a login shell, which resets PATH.
    shell = {"shell_command": [os.environ.get("SHELL", "sh")]} if os.name == "posix" else {}
    os.chdir(folder)
    LabApp.initialize_server(argv, terminado_settings=shell).start()


def save(args: Namespace) -> int:
    if args.file.exists():
        raise ValueError(f"{args.file} exists, and may hold other answers: choose a new name.")
    saved = answers.save(lessons_folder(args.folder))
    replace(args.file, saved.text.encode())
    say(saved.report)
    for line in saved.left_out:
        complain(line)
    return 1 if saved.left_out else 0


def restore(args: Namespace) -> None:
    with args.file.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    _, report = answers.restore(lessons_folder(args.folder), content, args.file.name)
    say(report)
