"""A pytest plugin that loads nbval, and writes its cells' outputs, in order, to outputs.json."""

import json
from pathlib import Path

import quick_start  # noqa: F401

pytest_plugins = ["nbval.plugin"]


def pytest_configure():
    import nbval.kernel

    nbval.kernel.pformat = type  # nbval lays out every message for a log that is switched off.


def pytest_sessionfinish(session):
    outputs = [item.test_outputs or [] for item in session.items]
    Path("outputs.json").write_text(json.dumps(outputs), encoding="utf-8")
