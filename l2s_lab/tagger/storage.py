"""A model file: a NumPy .npz archive with a JSON header, and no pickle."""

import io
import json
import zipfile
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from l2s_lab.data.paths import FilePath, existing
from l2s_lab.files import replace
from l2s_lab.learning import Learner
from l2s_lab.search.arguments import require_choice
from l2s_lab.tagger import settings
from l2s_lab.tagger.arrays import zeros
from l2s_lab.tagger.fitted import Fitted
from l2s_lab.tagger.inputs import Reader
from l2s_lab.tagger.model import Weights
from l2s_lab.tagger.rows import version_of
from l2s_lab.tagger.settings import CLASSIFIERS, LEARNERS, NOT_SAVED
from l2s_lab.tagger.templates import FEATURE_SETS
from l2s_lab.tagger.vocabulary import Fixed

HEADER, VERSION = "l2s-lab-tagger", 3


def write(path: FilePath, fitted: Fitted, auto_cost: bool) -> None:
    """Write a whole file or nothing, and replace only a model file."""
    if (weights := fitted.weights) is None:
        raise ValueError(
            "Only the library's own learners, with linear weights, can be saved. This model "
            "needs pickle: write joblib.dump(tagger, path), and open it with l2s_lab.load."
        )
    path = Path(path).expanduser().resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent} to save {path.name} in.")
    if path.is_dir() or path.exists() and path.stat().st_size and not _is_model(path):
        raise FileExistsError(f"{path} exists and is not a saved Tagger. Choose another name.")
    saved = {"learner": fitted.learner, "loss": fitted.loss, "miss_cost": fitted.miss_cost}
    saved |= {"auto_cost": auto_cost, **vars(fitted.reader)}
    header = {
        "version": VERSION,
        "settings": {name: _to_json(value) for name, value in saved.items()},
        "labels": weights.labels,
        "history": weights.history,
        "names": weights.vocabulary.names,
    }
    arrays: dict[str, Any] = {
        HEADER: np.frombuffer(json.dumps(header, default=np.generic.item).encode(), np.uint8),
        "codes": weights.codes,
        "weights": weights.stack[:, 1:, : len(weights.labels)],
    }
    if weights.sizes is not None:
        arrays["sizes"] = weights.sizes[1:, : len(weights.labels)]
    np.savez_compressed(archive := io.BytesIO(), **arrays)
    replace(path, archive.getvalue())


def read(path: FilePath) -> tuple[Fitted, bool]:
    """What `write` was given, with NOT_SAVED in place of functions."""
    with open(existing(path), "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                if archive.zip is None or archive.zip.testzip():  # NumPy must not parse damage.
                    raise ValueError("A checksum is wrong.")
                header = json.loads(archive[HEADER].tobytes())
                if header["version"] <= VERSION:
                    return _fitted(header["settings"], _weights(header, archive))
        except MemoryError:
            raise
        except Exception as error:  # each decompressor and parser has errors of its own
            raise ValueError(f"{path} is damaged, or is not a saved Tagger.") from error
    raise ValueError(
        f"{path} is a Tagger file of version {header['version']}, and this l2s-lab reads up to "
        f"version {VERSION}. Upgrade l2s-lab."
    )


def _to_json(value: Any) -> Any:
    """A setting as the file holds it."""
    untrained = type(value) in CLASSIFIERS.values() and not value.scorer.weights
    if untrained or isinstance(value, Learner):
        parts = {name: _to_json(part) for name, part in value.get_params(deep=False).items()}
        return {"kind": type(value).__name__, "settings": parts}
    return value if value is None or isinstance(value, str | Real | np.bool_) else NOT_SAVED


def _learner(saved: dict[str, Any]) -> Learner:
    kind, parts = LEARNERS[saved["kind"]], dict(saved["settings"])
    if isinstance(classifier := parts.get("classifier"), dict):
        parts["classifier"] = CLASSIFIERS[classifier["kind"]](**classifier["settings"])
    kind(**{name: part for name, part in parts.items() if part != NOT_SAVED}).validate()
    return settings.checked_learner(kind(**parts))


def _fitted(saved: dict[str, Any], weights: Weights) -> tuple[Fitted, bool]:
    learner, loss = _learner(saved["learner"]), saved["loss"]
    require_choice("features", saved["features"], (*FEATURE_SETS, NOT_SAVED))
    require_choice("loss", loss, (*settings.LOSSES, NOT_SAVED))
    miss_cost = float(saved.get("miss_cost", 0))  # A file of version 1 has none.
    settings.check_miss_cost(miss_cost, learner, loss)
    reader = Reader(saved["features"], int(saved["columns"]), version_of(saved))
    fitted = Fitted(reader, weights.labels, weights.history, loss, learner, weights, miss_cost)
    fitted.index_features()
    return fitted, saved.get("auto_cost", "miss_cost" not in saved)


def _weights(header: dict[str, Any], archive: Any) -> Weights:
    """Kernels check no index, so this checks every shape."""
    codes, saved = archive["codes"], archive["weights"]
    labels, names, history = tuple(header["labels"]), header["names"], header["history"]
    if not (history == "all" or history >= 0) or not labels or len(set(labels)) < len(labels):
        raise ValueError("The history or the labels are impossible.")
    if not len(saved) or saved.shape[1:] != (len(names) + len(codes), len(labels)):
        raise ValueError("The weights have the wrong shape.")
    stack = zeros(len(saved), saved.shape[1] + 1, len(labels))
    stack[:, 1:, : len(labels)] = saved
    weights = Weights(labels, history, Fixed(names), codes.astype(np.int64, casting="safe"), stack)
    if "sizes" in archive:
        weights.sizes = np.zeros((*stack.shape[1:], 2))
        weights.sizes[1:, : len(labels)] = archive["sizes"]
    ids = weights.layout.end - weights.layout.first
    if codes.ndim != 1 or ((codes < 0) | (codes >= ids)).any() or not np.isfinite(stack).all():
        raise ValueError("A history feature or a weight is out of range.")
    return weights


def _is_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{HEADER}.npy" in archive.namelist()
    except zipfile.BadZipFile:
        return False
