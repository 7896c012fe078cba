import gc
import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import quick_start  # noqa: F401
from hypothesis import settings
from jupyter_client import KernelManager

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
os.environ.setdefault("OMP_NUM_THREADS", "1")

ROOT = Path(__file__).parents[1]
collect_ignore_glob = [] if find_spec("torch") else ["test_torch_*"]  # they need the `lm` extra


def code_blocks(page):
    """The Python examples of a page in docs/."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def doom_kernels(monkeypatch):
    """A function that makes the next n kernels die as they start."""

    def doom(n):
        usual, doomed = KernelManager.format_kernel_cmd, [[sys.executable, "-c", "pass"]] * n

        def command(self, *args, **kwargs):
            return doomed.pop() if doomed else usual(self, *args, **kwargs)

        monkeypatch.setattr(KernelManager, "format_kernel_cmd", command)

    return doom


def pytest_collection_modifyitems(items):
    """The lessons go first, from the last one back, so that no worker ends alone on a long one."""
    lessons = [item for item in items if item.name.startswith("test_only_blank_answers_fail")]
    items[:] = lessons[::-1] + [item for item in items if item not in lessons]


def pytest_collection_finish():
    gc.freeze()  # The garbage collector need not go through every imported module again and again.
