"""The second part's model, or one line that says why there is none."""

from importlib.util import find_spec
from pathlib import Path

from l2s_lab.tasks.language import LanguageModel

__all__ = ["load_model", "ready"]

INSTALL = 'Skipped. To run this cell, run %pip install "l2s-lab[lm]" and restart the kernel.'


def has_extra() -> bool:
    """Is the extra `lm` installed?"""
    return all(map(find_spec, ["torch", "transformers"]))


def load_model(name: str | Path) -> LanguageModel | None:
    """A causal Hugging Face model, by name or from a folder. If that fails, print why."""
    if not has_extra():
        print(INSTALL)
        return None
    from l2s_lab.lessons.lesson14.language_torch import HuggingFaceModel, ModelUnavailable

    try:
        return HuggingFaceModel(name)
    except ModelUnavailable as error:
        print(error)
        return None


def ready(model: LanguageModel | None) -> bool:
    """Is there a model? If not, print what to do."""
    if model is None:
        print("This cell needs a model: see what load_model said." if has_extra() else INSTALL)
    return model is not None
