"""Mend a notebook that departs from the schema, as those that editors and scripts save often do.

Jupyter opens such a notebook, so we must. Every cell's text and pictures are kept. Metadata of the
wrong type is dropped, and a missing field gets its default.
"""

import json
import re
from typing import Any
from uuid import uuid4

import nbformat
from nbformat import NotebookNode

# The type of each metadata field that the schema or the course relies on.
_TYPES: dict[str, Any] = {
    **dict.fromkeys(["name", "format", "title", "exercise", "file_extension", "mimetype"], str),
    **dict.fromkeys(["pygments_lexer", "display_name", "lesson", "edition"], str),
    **dict.fromkeys(["jupyter", "nbgrader", "kernelspec", "language_info", "l2s_lab"], dict),
    **dict.fromkeys(["collapsed", "scrolled"], bool),
    **dict.fromkeys(["authors", "tags", "cells"], list),
    "codemirror_mode": (str, dict),
}
_TRANSIENT = {"execution", "trusted", "signature", "orig_nbformat", "orig_nbformat_minor"}
_REQUIRED = {
    "kernelspec": {"name": "python3", "display_name": "Python 3"},
    "language_info": {"name": "python"},
    "l2s_lab": {},
}


def sound(data: dict[str, Any]) -> NotebookNode:
    """A valid notebook of format 4.5, from a file's JSON."""
    data = whole_characters(data)
    if "cells" not in data:  # format 3 or earlier
        data = nbformat.reads(json.dumps(data), 4)
    metadata = _metadata(data)
    for name in _REQUIRED.keys() & metadata.keys():
        metadata[name] = _REQUIRED[name] | _metadata(metadata, name)
    cells: dict[str, dict[str, Any]] = {}
    for cell in data["cells"]:
        id = str(cell.get("id") or "")
        if id in cells or not re.fullmatch(r"[\w-]{1,64}", id, re.ASCII):
            id = uuid4().hex[:8]
        cells[id] = {"id": id, **_cell(cell)}
    version = {"nbformat": 4, "nbformat_minor": 5}
    return nbformat.from_dict({"cells": list(cells.values()), "metadata": metadata, **version})


def new_cell(kind: str, source: str, id: str = "", **fields: object) -> NotebookNode:
    """A valid cell of any type. nbformat's own makers validate each cell, which is slow."""
    cell = _cell({"cell_type": kind, "source": source, **fields})
    return nbformat.from_dict({"id": id or uuid4().hex[:8], **cell})


def whole_characters(data: Any) -> Any:
    """JSON data with "?" for each half of an emoji, which JavaScript can write and UTF-8 cannot."""
    return json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))


def _cell(cell: dict[str, Any]) -> dict[str, Any]:
    kind = cell["cell_type"] if cell.get("cell_type") in ("code", "markdown") else "raw"
    new = {"cell_type": kind, "metadata": (metadata := _metadata(cell))}
    new["source"] = _text(cell.get("source")).replace("\r\n", "\n")
    if "tags" in metadata:
        tags = (part.strip() for tag in metadata["tags"] for part in str(tag).split(","))
        metadata["tags"] = list(dict.fromkeys(filter(None, tags)))
    if kind == "code":
        new["execution_count"] = _count(cell)
        new["outputs"] = list(filter(None, map(_output, _field(cell, "outputs", list))))
    elif attachments := _field(cell, "attachments", dict):
        new["attachments"] = {name: _bundle(attachments, name) for name in attachments}
    return new


def _output(output: Any) -> dict[str, Any] | None:
    """An output with just the fields of its type, or None if Jupyter would not show it."""
    fields: dict[str, Any]
    match kind := _field(output, "output_type", str):
        case "stream":
            fields = {"name": _text(output.get("name")) or "stdout"}
            fields["text"] = _text(output.get("text"))
        case "error":
            fields = {name: _text(output.get(name)) for name in ("ename", "evalue")}
            fields["traceback"] = list(map(str, _field(output, "traceback", list)))
        case "display_data" | "execute_result":
            fields = {"data": _bundle(output, "data"), "metadata": _field(output, "metadata", dict)}
            fields |= {"execution_count": _count(output)} if kind == "execute_result" else {}
        case _:
            return None
    return {"output_type": kind, **fields}


def _bundle(holder: dict[str, Any], name: str) -> dict[str, Any]:
    """A value for each MIME type. It is text unless the type is JSON."""
    is_json = re.compile(r"application/(.*\+)?json").fullmatch
    return {k: v if is_json(k) else _text(v) for k, v in _field(holder, name, dict).items()}


def _metadata(holder: dict[str, Any], name: str = "metadata") -> dict[str, Any]:
    """A dictionary of metadata, without its transient fields and those of the wrong type."""
    fields = _field(holder, name, dict)
    kept = {k: v for k, v in fields.items() if isinstance(v, _TYPES.get(k, object))}
    if not re.fullmatch(".+", kept.get("name", "")):
        kept.pop("name", None)
    return {k: v for k, v in kept.items() if k not in _TRANSIENT}


def _field(holder: Any, name: str, kind: type) -> Any:
    """A field if it has this type, or else the type's empty value."""
    value = holder.get(name) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def _text(value: Any) -> str:
    return "".join(map(str, value)) if isinstance(value, list) else str(value or "")


def _count(holder: dict[str, Any]) -> int | None:
    count = holder.get("execution_count")
    return count if type(count) is int and count >= 0 else None
