"""The base class of results: immutability, the sample summary, printing and conversion."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, dataclass_transform

from rocwise._display import Summary, to_json_value
from rocwise._frozen import Frozen
from rocwise._results.censoring import Censoring
from rocwise._results.outcome import OutcomeSummary
from rocwise._types import Direction, Label


class SampleSummary(NamedTuple):
    """The sample of a result. With ``counts=``, the class sizes are subjects, not rows."""

    pos_label: Label
    #: One direction, one for each marker, or None where no score is ranked.
    direction: Direction | tuple[Direction, ...] | None
    n_positive: int
    n_negative: int
    n_dropped: int
    weighted: bool = False
    clustered: bool = False
    #: None unless the user listed the negative labels.
    neg_label: Label = None
    #: An entry for each marker that has scores beyond a detection limit.
    censoring: tuple[Censoring, ...] = ()
    #: Set if the class of some subjects may be unknown.
    outcome: OutcomeSummary | None = None

    @property
    def rule(self) -> str | None:
        """The comparison that classifies a subject as positive."""
        if self.direction is None:
            return None
        directions = (self.direction,) if isinstance(self.direction, str) else self.direction
        rules = [f"score {'>' if item == 'higher' else '<'} threshold" for item in directions]
        if len(set(rules)) == 1:
            return rules[0]
        if len(rules) > 4:
            return "score > or < threshold, by marker"
        return ", ".join(f"{rule} for marker {number}" for number, rule in enumerate(rules, 1))

    def describe(self) -> str:
        """Return the line that ends a printed result."""
        positive, negative = (
            "" if label is None else f" (label {label!r})"
            for label in (self.pos_label, self.neg_label)
        )
        dropped = f", {self.n_dropped} dropped" if self.n_dropped else ""
        rule = f"; positive when {self.rule}" if self.rule else ""
        design = ", with sampling weights" * self.weighted + ", in clusters" * self.clustered
        sizes = f"{self.n_positive} positive{positive}, {self.n_negative} negative{negative}"
        sizes += self.outcome.describe() if self.outcome else ""
        return f"{sizes}{design}{dropped}{rule}"


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def result[T](cls: type[T]) -> type[T]:
    """Make a subclass of `Result` a frozen, keyword-only dataclass."""
    return dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)


@result
class Result(Frozen):
    """An immutable result that prints as a table. Subclasses supply `_build_summary`."""

    context: SampleSummary | None = None

    @property
    def n_positive(self) -> int | None:
        """Subjects with the condition."""
        return self.context.n_positive if self.context else None

    @property
    def n_negative(self) -> int | None:
        """Subjects without the condition."""
        return self.context.n_negative if self.context else None

    @property
    def n_dropped(self) -> int:
        """Rows dropped by ``nan_policy="omit"``."""
        return self.context.n_dropped if self.context else 0

    @property
    def pos_label(self) -> Label:
        """The label, or labels, taken as positive."""
        return self.context.pos_label if self.context else None

    @property
    def neg_label(self) -> Label:
        """The label, or labels, passed as negative; None if they were not listed."""
        return self.context.neg_label if self.context else None

    @property
    def direction(self) -> Direction | tuple[Direction, ...] | None:
        """Which scores indicate the condition."""
        return self.context.direction if self.context else None

    @property
    def censoring(self) -> tuple[Censoring, ...]:
        """For each marker with scores beyond a detection limit, their counts and treatment."""
        return self.context.censoring if self.context else ()

    def to_dict(self) -> dict[str, Any]:
        """Return values valid in strict JSON: NaN is ``None`` and infinity ``"Infinity"``."""
        values = self._get_public_values() | self._get_context_values()
        return {name: to_json_value(value) for name, value in values.items()}

    def _get_context_values(self) -> dict[str, Any]:
        values = self.context._asdict() | {"rule": self.context.rule} if self.context else {}
        optional_names = ("censoring", "outcome")
        return {name: item for name, item in values.items() if item or name not in optional_names}

    def _get_public_values(self) -> dict[str, Any]:
        names = (f.name for f in fields(self) if f.name != "context" and f.name[0] != "_")
        return {name: getattr(self, name) for name in names}

    def _build_summary(self) -> Summary:
        raise NotImplementedError

    def _build_full_summary(self) -> Summary:
        summary = self._build_summary()
        notes = [*summary.notes, self.context.describe()] if self.context else summary.notes
        return summary._replace(notes=[*notes, *(item.describe() for item in self.censoring)])

    def __repr__(self) -> str:
        return self._build_full_summary().to_text()

    def _repr_html_(self) -> str:
        return self._build_full_summary().to_html()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(_to_hashable(self.to_dict()))


def _to_hashable(value: object) -> object:
    """Convert nested dicts and lists so that equal values have equal hashes."""
    if isinstance(value, dict):
        return frozenset((key, _to_hashable(item)) for key, item in value.items())
    return tuple(map(_to_hashable, value)) if isinstance(value, list) else value
