"""Users' names and labels as literal text, in fonts that have their glyphs."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from rocwise._curves.plot_options import Axes

if TYPE_CHECKING:
    from matplotlib.text import Text

#: matplotlib's font of placeholders. It warns for each glyph unless a text names this font.
_PLACEHOLDER_FAMILY = "Last Resort High-Efficiency"
_MAX_LISTED_CHARACTERS = 10


class MissingGlyphWarning(UserWarning):
    """No installed font has some characters of a figure."""


def to_single_line(text: object) -> str:
    """Replace line breaks and control characters, but not the joiners that some scripts need."""
    return "".join(
        character if character.isprintable() or character in "\u200c\u200d" else " "
        for character in str(text)
    )


def escape_text(text: object, width: int = 48, max_lines: int = 4) -> str:
    """Wrap `text` so that matplotlib neither parses it as mathtext nor omits it from a legend."""
    wrapped = textwrap.fill(to_single_line(text), width, max_lines=max_lines, placeholder="\u2026")
    escaped = wrapped.replace("$", r"\$")
    return "\u200b" + escaped if escaped.startswith("_") else escaped


def add_fallback_fonts(*axes: Axes) -> None:
    """Extend each text's font families to cover its characters. Warn once if no font does."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    unsupported: set[str] = set()
    for text in _iter_texts(axes):
        if text.get_text().isascii():
            continue
        families = [family for family in text.get_fontfamily() if family != _PLACEHOLDER_FAMILY]
        missing = frozenset(filter(str.isprintable, text.get_text()))
        for family in families:
            font = get_font(findfont(FontProperties(family=[family])))
            missing = frozenset(char for char in missing if not font.get_char_index(ord(char)))
        if missing:
            fallbacks, missing = _select_families(missing)
            placeholders = [_PLACEHOLDER_FAMILY] if missing else []
            text.set_fontfamily([*families, *fallbacks, *placeholders])
            unsupported |= missing
    if unsupported:
        listed = " ".join(sorted(unsupported)[:_MAX_LISTED_CHARACTERS])
        suffix = " and others" if len(unsupported) > _MAX_LISTED_CHARACTERS else ""
        warnings.warn(
            f"no installed font has the characters {listed}{suffix}, so the figure shows "
            "placeholders; install a font for that script, such as one of the Noto family, and "
            "run the program again",
            MissingGlyphWarning,
            stacklevel=3,
        )


def _iter_texts(axes: Iterable[Axes]) -> Iterator[Text]:
    """Yield the texts that can hold users' names. `Axes.findobj` would create every tick."""
    for ax in axes:
        yield from ax.texts
        if legend := ax.get_legend():
            yield from legend.get_texts()
        for axis in (ax.xaxis, ax.yaxis):
            yield axis.label
            yield from (tick.label1 for tick in axis.majorTicks)


def _select_families(characters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Cover `characters` greedily with installed families; also return those left uncovered."""
    coverage, families = _load_font_coverage(characters), []
    while coverage:
        family = max(coverage, key=lambda name: len(coverage[name] & characters))
        if not coverage[family] & characters:
            break
        families.append(family)
        characters -= coverage[family]
    return families, characters


@cache
def _load_font_coverage(characters: frozenset[str]) -> dict[str, frozenset[str]]:
    """Map each installed family to its subset of `characters`, regular sans-serif fonts first."""
    from matplotlib.font_manager import fontManager
    from matplotlib.ft2font import FT2Font

    _register_new_fonts()
    coverage: dict[str, frozenset[str]] = {}
    for entry in sorted(
        fontManager.ttflist,
        key=lambda entry: (entry.weight != 400, "Sans" not in entry.name, entry.name),
    ):
        if entry.style == "normal" and entry.name not in (*coverage, _PLACEHOLDER_FAMILY):
            # The cached list may name a font that was uninstalled.
            with suppress(OSError):
                font = FT2Font(entry.fname, face_index=entry.index)
                coverage[entry.name] = frozenset(
                    char for char in characters if font.get_char_index(ord(char))
                )
    return coverage


@cache
def _register_new_fonts() -> None:
    """Add the fonts installed since matplotlib cached its list, which it never refreshes."""
    from matplotlib.font_manager import findSystemFonts, fontManager

    for path in sorted({*findSystemFonts()} - {entry.fname for entry in fontManager.ttflist}):
        # matplotlib rejects bitmap fonts and corrupt files.
        with suppress(OSError, RuntimeError):
            fontManager.addfont(path)
