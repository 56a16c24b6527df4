"""Smooth shapes and lettering. Pillow draws shapes without antialiasing, so they are drawn large and shrunk."""

import math
from functools import cache, lru_cache

from PIL import Image, ImageColor, ImageDraw, ImageFont

from .palette import INK, RULE

SIDE = 100  # a sprite's coordinates run from 0 to this
_SCALE = 4


def shade(colour: str, amount: float) -> str:
    """The colour, moved toward white by a positive amount or toward black by a negative one."""
    goal = 255 * (amount > 0)
    return "#" + "".join(f"{round(part + (goal - part) * abs(amount)):02x}" for part in ImageColor.getrgb(colour))


def star(x: float, y: float, outer: float, inner: float, points: int) -> list[float]:
    """The path of a star with one point up."""
    corners = [(math.pi * corner / points, (outer, inner)[corner % 2]) for corner in range(2 * points)]
    return [part for angle, reach in corners for part in (x + reach * math.sin(angle), y - reach * math.cos(angle))]


class Pen:
    """Draws one sprite. Shapes have an outline of ink unless `edge` is None."""

    def __init__(self) -> None:
        self.image = Image.new("RGBA", (SIDE * _SCALE, SIDE * _SCALE))
        self.outline = 3.5
        self._draw = ImageDraw.Draw(self.image)

    def line(self, colour: str, width: float, *path: float) -> None:
        points = _points(path)
        self._draw.line(points, colour, round(width * _SCALE))
        for point in points:
            self._draw.circle(point, width * _SCALE / 2, colour)

    def rod(self, colour: str, width: float, *path: float) -> None:
        """A line with an outline."""
        self.line(INK, width + 2 * self.outline, *path)
        self.line(colour, width, *path)

    def shape(self, colour: str, *path: float, edge: str | None = INK) -> None:
        self._draw.polygon(_points(path), colour)
        if edge:
            self.line(edge, self.outline, *path, *path[:2])

    def box(self, colour: str, *corners: float, radius: float = 0, edge: str | None = INK) -> None:
        self._draw.rounded_rectangle(_points(corners), radius * _SCALE, colour, edge, round(self.outline * _SCALE))

    def arch(self, colour: str, left: float, top: float, right: float, bottom: float) -> None:
        radius = (right - left) / 2
        angles = [math.pi * step / 12 for step in range(13)]
        curve = [(left + radius * (1 - math.cos(angle)), top + radius * (1 - math.sin(angle))) for angle in angles]
        self.shape(colour, left, bottom, *(part for point in curve for part in point), right, bottom)

    def oval(self, colour: str, *corners: float, edge: str | None = INK) -> None:
        self._draw.ellipse(_points(corners), colour, edge, round(self.outline * _SCALE))

    def discs(self, colour: str, *discs: tuple[float, float, float], edge: str | None = INK) -> None:
        """Discs, each x, y and radius, with one outline around them all."""
        for paint, growth in ((edge, self.outline), (colour, 0)) if edge else ((colour, 0),):
            for x, y, radius in discs:
                self._draw.circle((x * _SCALE, y * _SCALE), (radius + growth) * _SCALE, paint)

    def letters(self, colour: str, text: str, x: float, y: float, size: int) -> None:
        self._draw.text((x * _SCALE, y * _SCALE), text, colour, _font(size * _SCALE), "mm", stroke_width=size / 8)

    def shadow(self, half_width: float, y: float = 88) -> None:
        self.oval("#1c24183c", 50 - half_width, y - 9, 50 + half_width, y + 9, edge=None)

    def sized(self, pixels: int) -> Image.Image:
        return self.image.resize((pixels, pixels), Image.Resampling.HAMMING)


def _points(path: tuple[float, ...]) -> list[tuple[float, float]]:
    return [(x * _SCALE, y * _SCALE) for x, y in zip(path[::2], path[1::2], strict=True)]


@cache
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    # Pillow's own typeface, so that a picture is the same on every machine.
    return ImageFont.load_default(size)


@lru_cache(maxsize=4096)
def lettering(text: str, size: int, colour: str = INK, bold: bool = False) -> Image.Image:
    """A line of text, whose capitals are centred from top to bottom."""
    font, stroke = _font(size * _SCALE), size * _SCALE * (0.035 if bold else 0.008)
    width, height = round(font.getlength(text) / _SCALE) + 2, 2 * round(size * 0.7)
    large = Image.new("RGBA", (width * _SCALE, height * _SCALE))
    baseline = (large.width / 2, (height / 2 + size * 0.355) * _SCALE)
    ImageDraw.Draw(large).text(baseline, text, colour, font, "ms", stroke_width=stroke)
    return large.reduce(_SCALE)


def fitted(text: str, size: int, width: int, colour: str = INK) -> Image.Image:
    """Lettering that is cut short to fit."""
    while len(text) > 1 and lettering(text, size, colour).width > width:
        text = text[:-2] + "."
    return lettering(text, size, colour)


def stamp(canvas: Image.Image, sprite: Image.Image, x: float, y: float, align: float = 0.5) -> int:
    """Paste a sprite centred on `y`, with `align` of its width to the left of `x`. Returns its right side."""
    left = round(x - sprite.width * align)
    canvas.paste(sprite, (left, round(y - sprite.height / 2)), sprite)
    return left + sprite.width


def add_bar(image: Image.Image, left: float, right: float, y: float, share: float, colour: str, height: int) -> None:
    draw = ImageDraw.Draw(image)
    for end, paint_with in ((right, RULE), (left + (right - left) * min(share, 1), colour)):
        if end > left:
            draw.rounded_rectangle((left, y - height // 2, end, y + height // 2), 2, paint_with)
