"""What data an estimator supports. Everything else is rejected here."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from rocwise._errors import Function, InputError, Message, Parameter

#: A property of the data that an estimator must declare before it receives such data.
type Feature = Literal[
    "counts",
    "sample_weight",
    "cluster",
    "available",
    "covariates",
    "censored",
    "survival",
    "unverified",
    "multiclass",
]

DESIGN_FEATURES: frozenset[Feature] = frozenset({"counts", "sample_weight", "cluster"})
OUTCOME_FEATURES: frozenset[Feature] = frozenset({"survival", "unverified"})
#: The parameter that brings each of the other features, and its description.
_SOURCES: dict[Feature, tuple[str, Message]] = {
    "available": ("nan_policy", t"{Parameter('nan_policy', 'available')}"),
    "censored": ("y_score", "scores beyond a detection limit"),
    "survival": ("y_true", "a survival outcome"),
    "unverified": ("y_true", "a partly verified outcome"),
}
_OMIT_HINT = t"pass {Parameter('nan_policy', 'omit')} to use the complete rows"
_ROC_HINT = t"use {Function('roc')} and its empirical methods, which do"


class Support(NamedTuple):
    """The declaration of an estimator or test."""

    #: How messages refer to it.
    subject: Message
    features: frozenset[Feature]
    #: What to use for data that it rejects. Dropping the argument would give a wrong result.
    hint: Message | None = None

    @classmethod
    def of_function(cls, name: str, *features: Feature, hint: Message | None = None) -> Support:
        """Declare that the public function `name` supports `features`."""
        return cls(t"{Function(name)}", frozenset(features), hint)

    def check(self, features: Iterable[Feature]) -> None:
        """Raise unless all `features` of the data are supported."""
        for feature in features:
            if feature not in self.features:
                parameter, description = _SOURCES.get(feature, (feature, t"{Parameter(feature)}"))
                raise InputError(
                    t"{self.subject} does not support {description}",
                    parameter=parameter,
                    hint=self.hint or (_OMIT_HINT if feature == "available" else _ROC_HINT),
                )
