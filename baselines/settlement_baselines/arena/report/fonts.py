"""The plots' font. For each PDF, matplotlib reads through the whole of a font, so it is given a small one first."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from settlement_env.caches import cache_folder
from settlement_env.output import replacing

_WHOLE, _TRIMMED = "DejaVu Sans", "DejaVu Sans ASCII"  # matplotlib ships the first
_LETTERS = "".join(map(chr, range(32, 127))) + "\N{MINUS SIGN}"
_FAMILY_NAMES = (1, 16)  # their numbers in a font's table of names


@cache
def font_families() -> tuple[str, ...]:
    """A letter is taken from the first that has it."""
    import matplotlib
    from matplotlib.font_manager import FontProperties, findfont, fontManager

    with suppress(OSError):  # with nowhere to keep it, the plots only take longer
        for weight in ("normal", "bold"):
            if not (path := cache_folder() / f"font-{weight}-matplotlib{matplotlib.__version__}.ttf").exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as file:
                    _trim(Path(findfont(FontProperties(family=_WHOLE, weight=weight))), file)
            fontManager.addfont(path)
        return _TRIMMED, _WHOLE, "sans-serif"
    return _WHOLE, "sans-serif"


def _trim(source: Path, out: BinaryIO) -> None:
    from fontTools import subset

    options = subset.Options(glyph_names=True, notdef_outline=True, legacy_kern=True, name_IDs=["*"])
    options.layout_features = ["kern", "liga"]
    options.drop_tables += ["FFTM", "MATH"]
    with subset.load_font(source, options) as font:
        subsetter = subset.Subsetter(options)
        subsetter.populate(text=_LETTERS)
        subsetter.subset(font)
        for name in font["name"].names:
            if name.nameID in _FAMILY_NAMES:
                name.string = _TRIMMED
        font.save(out)
