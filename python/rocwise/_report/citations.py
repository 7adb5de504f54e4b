"""Numbered citations for a methods paragraph."""

from collections.abc import Iterable, Mapping

from rocwise._core import VERSION
from rocwise._plot.text import to_single_line
from rocwise._report.document import Methods
from rocwise._report.formatting import join_items
from rocwise._report.method_descriptions import REFERENCES

#: Precedes the name of a method that has no description.
FALLBACK_DESCRIPTION = "the method that rocwise calls"


class Citations(dict[str, str]):
    """Numbers each key of `REFERENCES` in the order of its first citation."""

    def __missing__(self, key: str) -> str:
        self[key] = f"[{len(self) + 1}]"
        return self[key]

    def cite(self, template: str) -> str:
        """Replace each ``{key}``. `template` must hold no user text, which may contain braces."""
        return template.format_map(self)

    def describe(self, descriptions: Mapping[str, str], method: str) -> str:
        return self.cite(descriptions.get(method, f"{FALLBACK_DESCRIPTION} '{method}'"))

    def describe_by_subject(
        self, descriptions: Mapping[str, str], usages: Iterable[tuple[str, str]]
    ) -> str:
        """From (method, subject) pairs, "A" if all share it, or else "A for x, and B for y"."""
        subjects_by_method: dict[str, dict[str, None]] = {}
        for method, subject in usages:
            subjects_by_method.setdefault(method, {})[subject] = None
        if len(subjects_by_method) == 1:
            return self.describe(descriptions, *subjects_by_method)
        *leading, last = (
            f"{self.describe(descriptions, method)} for {join_items(subjects)}"
            for method, subjects in subjects_by_method.items()
        )
        return f"{'; '.join(leading)}{';' if len(leading) > 1 else ','} and {last}"

    def build_methods(self, sentences: Iterable[str]) -> Methods:
        """Join `sentences`, add the software version, and list the cited references."""
        text = " ".join([*sentences, f"All analyses used rocwise {VERSION}."])
        return Methods(to_single_line(text), tuple(REFERENCES[key] for key in self))
