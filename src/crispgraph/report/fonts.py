"""Fonts for users' names in Matplotlib's figures."""

import warnings
from collections.abc import Iterator
from contextlib import suppress

from matplotlib import font_manager, rcParams
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text


def typeset(figure: Figure) -> Figure:
    """Have all text drawn as it is written, with installed fonts for what the default lacks."""
    texts = figure.findobj(Text)
    families = [*rcParams["font.family"], *_families_for("".join(t.get_text() for t in texts))]
    for text in texts:
        text.set(parse_math=False, fontfamily=families)
    return figure


def _families_for(text: str) -> list[str]:
    default = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = _lacking_in(default, set(filter(str.isprintable, text)))
    families: list[str] = []
    while lacking:
        best = min(_installed_fonts(), key=lambda font: _faults(font, lacking), default=default)
        if (left := _lacking_in(best, lacking)) == lacking:
            warnings.warn(
                f"No installed font has {''.join(sorted(lacking)[:8])}, so the plot shows boxes. "
                "Install one that does, such as Noto Sans.",
                stacklevel=1,
            )
            break
        font_manager.fontManager.addfont(str(best.fname))
        families.append(best.family_name)
        lacking = left
    return families


def _lacking_in(font: FT2Font, letters: set[str]) -> set[str]:
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def _faults(font: FT2Font, letters: set[str]) -> tuple[int, bool, bool]:
    """The letters that it lacks, and how it differs in looks from the default."""
    lacking = _lacking_in(font, letters)
    return len(lacking), font.style_name != "Regular", "Sans" not in font.family_name


def _installed_fonts() -> Iterator[FT2Font]:
    # Matplotlib's own list is cached, and misses every font that was installed after it.
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):
            font = FT2Font(path)
            # A "last resort" font has a box for every letter.
            if font.scalable and "LastResort" not in font.family_name.replace(" ", ""):
                yield font
