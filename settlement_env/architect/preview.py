"""A picture of a level's map, with its rooms named."""

from typing import Any

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from ..engine.data.kinds import NOTHING
from ..render.painter import Pane, paint
from ..render.palette import INK, PAPER
from ..render.pen import lettering, stamp
from ..render.scene import scene_of
from ..runtime.world import LiveWorld
from .layout import lay_out
from .level import END, START, read_level

_SIDE = 1400  # pixels, at most
_CELL = 24  # pixels, at most


def preview(level: Any) -> Image.Image:
    """The level's first turn, from above."""
    layout = lay_out(read_level(level))
    width, height = layout.scenario.width, layout.scenario.height
    pane = Pane(0, 0, width, height, min(max(_SIDE // max(width, height), 2), _CELL))
    world = LiveWorld(layout.scenario, 0)
    image = paint(scene_of(world).stage, pane)
    things = (world.cells[..., 1] != NOTHING).astype(float)
    draw = ImageDraw.Draw(image, "RGBA")
    for index, room in enumerate(layout.level.rooms):
        label = lettering(f"{room.id} ({room.type})" if room.type in (START, END) else room.id, 16)
        across, down = label.width / 2 + 7, 13
        # As near the middle of the room as it can go without hiding anything.
        covered = ndimage.maximum_filter(things, [2 * round(half / pane.pixels) + 3 for half in (down, across)])
        cells = np.argwhere(layout.rooms == index)
        off_centre = np.hypot(*(cells[:, ::-1] - layout.centres[index]).T)
        x, y = pane.middle_of(cells[(off_centre + 100 * covered[tuple(cells.T)]).argmin()][::-1])
        x, y = min(max(x, across), image.width - across), min(max(y, down), image.height - down)
        draw.rounded_rectangle((x - across, y - down, x + across, y + down), 6, f"{PAPER}e0", f"{INK}80")
        stamp(image, label, x, y)
    return image
