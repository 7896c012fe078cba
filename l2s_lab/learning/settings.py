"""Settings that scikit-learn can read and change."""

import copy
from inspect import signature
from typing import Any, Self

from l2s_lab.search.arguments import require_choice


class Settings:
    """The arguments of `__init__` are the settings. Those of a part are named "part__name"."""

    def validate(self) -> None:
        """Raise ValueError if a setting is wrong."""

    def part(self, name: str) -> Any:
        """The object that a setting stands for, which may have settings of its own."""
        return getattr(self, name)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The settings by name; if `deep`, those of its parts too."""
        names = [name for name in signature(type(self)).parameters if hasattr(self, name)]
        params = {name: getattr(self, name) for name in names}
        for name in names if deep else ():
            if hasattr(part := self.part(name), "get_params"):
                params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Change settings, by the names of `get_params`. A part is copied before it is changed."""
        for name, value in sorted(params.items()):  # "part" comes before "part__name".
            require_choice(f"A setting of {type(self).__name__}", name, tuple(self.get_params()))
            name, _, inner = name.partition("__")
            if inner:
                value = copy.deepcopy(self.part(name)).set_params(**{inner: value})
            setattr(self, name, value)
        return self


class Estimator(Settings):
    """What scikit-learn asks of a model. It is imported only by those who use it."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "epochs_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        inputs = InputTags(two_d_array=False, string=True, dict=True)
        return Tags(estimator_type=None, target_tags=TargetTags(required=False), input_tags=inputs)

    def __sklearn_clone__(self) -> Self:
        """An untrained copy. A scorer or classifier to start from keeps its weights."""
        return type(self)(**copy.deepcopy(self.get_params(deep=False)))

    def require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not trained yet: call fit first.")
