"""Pictures for players that can see: one agent's surroundings, and the whole map."""

from PIL import Image, ImageDraw

from ..engine.data.shapes import VIEW_RADIUS
from ..runtime.percept import Percept
from .frames import add_clock
from .painter import Pane, paint
from .palette import FOG, GOLD, INK, MUTED, PAPER
from .pen import lettering, stamp
from .scene import Watched, clock, day_of, scene_of, stage_seen

VIEW_SIZE = 512
_BORDER = 36  # holds the coordinates, and the clock
MAX_OVERVIEW_PIXELS = 2**27
_OFF_MAP = "#4a4f61"


def agent_view(percept: Percept) -> Image.Image:
    """What one agent sees, north up, with the map's coordinates along the sides. Unseen cells are dark."""
    image = Image.new("RGB", (VIEW_SIZE, VIEW_SIZE), PAPER)
    radius = max(percept.sight, VIEW_RADIUS)
    side = 2 * radius + 1
    x, y = percept.position
    view = Pane(x - radius, y - radius, side, side, (VIEW_SIZE - 2 * _BORDER) // side)
    left, top = (VIEW_SIZE - side * view.pixels) // 2, _BORDER + 20
    image.paste(_surroundings(percept, view), (left, top))
    size = min(view.pixels * 2 // 5, 14)
    for step in range(side):
        along, colour = (step + 0.5) * view.pixels, INK if step == radius else MUTED
        if 0 <= view.x + step < percept.map_size[0]:
            stamp(image, lettering(str(view.x + step), size, colour, step == radius), left + along, top - 10)
        if 0 <= view.y + step < percept.map_size[1]:
            stamp(image, lettering(str(view.y + step), size, colour, step == radius), left - 2, top + along, 1)
    add_clock(image, _BORDER, 18, clock(day_of(percept.config, percept.turn), percept.hour), percept.night, 16)
    who = f"Agent {percept.seat} at {list(percept.position)}" if percept.alive else f"Agent {percept.seat} is dead"
    stamp(image, lettering(who, 16), VIEW_SIZE - _BORDER, 18, 1)
    return image


def overview(env: Watched, pixels: int = 8) -> Image.Image:
    """The whole map at so many pixels a cell, with a grid, and the time of day in a corner."""
    scene = scene_of(env)
    width, height = scene.stage.size
    if pixels < 1 or width * height * pixels**2 > MAX_OVERVIEW_PIXELS:
        raise ValueError(
            f"cannot draw {width} x {height} cells at {pixels} pixels each: "
            f"an overview has from 1 to {MAX_OVERVIEW_PIXELS:,} pixels"
        )
    image = paint(scene.stage, Pane(0, 0, width, height, pixels), grid=pixels >= 4)
    size = max(image.width // 50, 9)
    badge = Image.new("RGB", (size * 12, size * 2), PAPER)
    right = add_clock(badge, size / 3, size, scene.clock, scene.stage.night, size)
    image.paste(badge.crop((0, 0, right + size // 2, badge.height)))
    return image


def _surroundings(percept: Percept, view: Pane) -> Image.Image:
    pixels = view.pixels
    image = Image.new("RGB", (view.columns * pixels, view.rows * pixels), FOG)
    if not percept.alive:
        return image
    stage, draw, (x, y) = stage_seen(percept), ImageDraw.Draw(image), view.middle_of(percept.position)
    reach, half = (percept.sight + 0.5) * pixels, pixels / 2
    draw.rectangle((x - reach, y - reach, x + reach - 1, y + reach - 1), _OFF_MAP)
    seen = paint(stage, Pane(*stage.origin, *stage.size, pixels), grid=True, to_scale=True)
    image.paste(seen, ((stage.origin[0] - view.x) * pixels, (stage.origin[1] - view.y) * pixels))
    draw.rounded_rectangle((x - half - 1, y - half - 1, x + half + 1, y + half + 1), 5, None, GOLD, 3)
    return image
