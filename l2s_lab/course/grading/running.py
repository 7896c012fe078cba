"""Run cells as a learner would: in order, past any error, interrupting a cell that never ends."""

import logging
import math
import os
import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeAlias

from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook, new_output, output_from_msg

Outputs: TypeAlias = list[NotebookNode]

START_SECONDS, INTERRUPT_SECONDS = 120, 30
MAX_CHARACTERS = 1_000_000  # of one cell's output
START = "__import__('importlib').import_module('l2s_lab.course.grading.kernel').prepare({folder!r})"
LEFT_OUT = "LeftOut", "It stopped the kernel, or could not be interrupted, so it was left out."


class Code(NamedTuple):
    source: str
    seconds: float


def run(cells: Sequence[Code], folder: Path, env: Mapping[str, str]) -> list[Outputs]:
    """Each cell's outputs, from a new kernel that works in `folder`.

    If the kernel is lost, all starts again. That can happen once by chance, on a busy machine,
    so a cell is left out only when it has lost the kernel twice. The start gets two tries too.
    """
    start = Code(START.format(folder=str(folder.resolve())), START_SECONDS)
    strikes: Counter[int] = Counter()
    while strikes[0] < 2:
        outputs: list[Outputs] = []
        with suppress(RuntimeError, CellTimeoutError), _kernel(env) as kernel:
            outputs.append(kernel.run(start))
            if said := failure(outputs[0]):
                raise OSError(f"The kernel could not be set up. {said}")
            for at, cell in enumerate(cells, 1):
                outputs.append([error(*LEFT_OUT)] if strikes[at] > 1 else kernel.run(cell))
            return outputs[1:]
        strikes[len(outputs)] += 1
    raise OSError("Jupyter could not start a kernel.")


def failure(outputs: Outputs) -> str:
    """The first error among some outputs, in one line, or ""."""
    said = next((f"{o.ename}: {o.evalue}" for o in outputs if o.output_type == "error"), "")
    return " ".join(re.sub(r"\d+\.py, ", "", said).split())  # Drop the kernel's name for the cell.


def error(name: str, message: str) -> NotebookNode:
    return new_output("error", ename=name, evalue=message, traceback=[f"{name}: {message}"])


class _Kernel(NotebookClient):
    """Keeps a cell's first outputs, up to a size, and its last few, which may hold a verdict."""

    def run(self, cell: Code) -> Outputs:
        self.room, self.interrupted = MAX_CHARACTERS, False
        self.first: Outputs = []
        self.last: deque[NotebookNode] = deque(maxlen=4)
        self.timeout = math.ceil(cell.seconds)
        self.execute_cell(new_code_cell(cell.source), 0)
        cut = [new_output("stream", text="\n[Some output was left out.]\n")] * (self.room < 0)
        outputs = [*self.first, *cut, *self.last]
        if not self.interrupted:
            return outputs
        said = f"It did not end within {cell.seconds:g} seconds. Is there an endless loop?"
        return [*(o for o in outputs if o.output_type != "error"), error("Timeout", said)]

    def on_cell_executed(self, execute_reply: dict[str, Any], **_: Any) -> None:  # type: ignore[override]
        self.interrupted = "timed out" in execute_reply["content"]

    def output(self, outs: Outputs, msg: dict[str, Any], *_: Any, **__: Any) -> None:
        with suppress(ValueError):  # The message is no output.
            output = output_from_msg(msg)
            self.room -= len(str(output))
            if self.room >= 0:
                self.first.append(output)
            else:
                self.last.append(output)


@contextmanager
def _kernel(env: Mapping[str, str]) -> Iterator[_Kernel]:
    """A kernel of this very Python. It starts in an empty folder, away from a student's modules."""
    kernel = _Kernel(
        new_notebook(cells=[new_code_cell()]),
        AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[])),
        allow_errors=True,
        shutdown_kernel="immediate",
        startup_timeout=START_SECONDS,
        interrupt_on_timeout=True,
        error_on_timeout={"timed out": True},
        iopub_timeout=INTERRUPT_SECONDS,
        raise_on_iopub_timeout=True,  # if the cell does not heed its interrupt
        log=logging.Logger("unheard", logging.CRITICAL),
    )
    options = {"env": {**os.environ, **env}, "stdout": DEVNULL, "stderr": DEVNULL}
    empty = TemporaryDirectory(ignore_cleanup_errors=True)
    with empty, kernel.setup_kernel(cwd=empty.name, cleanup_kc=True, **options):
        yield kernel
