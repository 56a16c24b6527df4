"""The parts of a frame's panel that only a town has. Each is drawn from `top` down, and returns where it ends."""

from PIL import Image, ImageDraw

from .palette import GOLD, INK, MUTED, PILLAR_COLOURS, RULE
from .pen import add_bar, fitted, lettering, stamp
from .scene import Progress, Town
from .sprites import sprite, sprite_name

_HEADING, _WORK, _SHELF = 26, 36, 19  # heights
_MOST_WORKS, _MOST_NEEDS = 3, 3
_SHELVES_ACROSS, _MOST_SHELVES = 3, 12


def add_works(image: Image.Image, works: list[Progress], age: int, left: int, right: int, top: int) -> int:
    """Those nearest to this age."""
    standing = f"{sum(work.stands for work in works)} of {len(works)} great works stand"
    top = _add_heading(image, f"Age {age}", standing, left, right, top)
    for work in works[: max(age + 1, _MOST_WORKS)][-_MOST_WORKS:]:
        share = sum(work.delivered.values()) / max(sum(work.needs.values()), 1)
        icon = sprite(sprite_name("building", work.kind), 32)
        stamp(image, icon if work.laid_out else _faint(icon), left, top + 16, 0)
        stamp(image, fitted(work.kind, 13, 70, INK if work.laid_out else MUTED), left + 38, top + 8, 0)
        colour = PILLAR_COLOURS["sustainability"] if work.stands else GOLD
        add_bar(image, left + 112, right, top + 8, share, colour, 7)
        for place, (good, needed) in enumerate(list(work.needs.items())[:_MOST_NEEDS]):
            _add_good(image, good, f"{work.delivered[good]}/{needed}", left + 38 + 66 * place, top + 24)
        top += _WORK
    return top


def add_market(image: Image.Image, town: Town, left: int, right: int, top: int) -> int:
    """The fullest shelves, in their usual order."""
    top = _add_heading(image, "Market", f"stock at price, till {town.till}", left, right, top)
    fullest = sorted(town.shelves, key=lambda good: -town.shelves[good].stock)[:_MOST_SHELVES]
    for place, good in enumerate(good for good in town.shelves if good in fullest):
        (stock, price), (row, column) = town.shelves[good], divmod(place, _SHELVES_ACROSS)
        x, y = left + column * (right - left + 6) // _SHELVES_ACROSS, top + row * _SHELF + 8
        _add_good(image, good, f"{stock} at {price:.{int(price < 10)}f}", x, y, INK if stock else MUTED)
    return top + -(-len(fullest) // _SHELVES_ACROSS) * _SHELF


def _faint(icon: Image.Image) -> Image.Image:
    faint = icon.copy()
    faint.putalpha(icon.getchannel("A").point(lambda opacity: opacity // 3))
    return faint


def _add_heading(image: Image.Image, title: str, remark: str, left: int, right: int, top: int) -> int:
    ImageDraw.Draw(image).line((left, top, right, top), RULE)
    stamp(image, lettering(title, 14, bold=True), left, top + _HEADING / 2, 0)
    stamp(image, lettering(remark, 12, MUTED), right, top + _HEADING / 2, 1)
    return top + _HEADING


def _add_good(image: Image.Image, good: str, words: str, x: int, y: int, colour: str = MUTED) -> None:
    after = stamp(image, sprite(sprite_name("good", good), 15), x, y, 0)
    stamp(image, lettering(words, 11, colour), after + 2, y, 0)
