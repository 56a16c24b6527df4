import re

import pytest

from settlement_baselines.arena.report import fonts
from settlement_baselines.arena.report.drawing import drawn


def titled(title):
    return drawn(lambda sheet: sheet.panels([title], 1), ["a footnote"])


@pytest.fixture
def cache_in(monkeypatch):
    fonts.font_families.cache_clear()
    yield lambda folder: monkeypatch.setattr(fonts, "cache_folder", lambda: folder)
    fonts.font_families.cache_clear()


def test_a_letter_that_the_small_font_lacks_comes_from_the_whole_one():
    plain, cyrillic = (set(re.findall(rb"/BaseFont /(\S+)", titled(title).files["pdf"])) for title in ("Ze", "ZeЖ"))
    assert len(cyrillic) == len(plain) + 1 and all(b"DejaVuSans" in name for name in cyrillic)


def test_plots_are_laid_out_the_same_where_the_font_cannot_be_kept(cache_in, tmp_path):
    def without_fonts(plot):
        return re.sub(r"font-family: [^;\"]*", "", plot.wide)

    usual = titled("Average, off-peak")
    (tmp_path / "a file").touch()
    fonts.font_families.cache_clear()
    cache_in(tmp_path / "a file")
    fallback = titled("Average, off-peak")
    assert "ASCII" in usual.wide and "ASCII" not in fallback.wide
    assert without_fonts(usual) == without_fonts(fallback)
