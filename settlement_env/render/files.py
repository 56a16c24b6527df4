"""Pictures as files and as text."""

import base64
import io
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..errors import naming
from .painter import tinted
from .palette import LAMP_TINT, NIGHT_TINT, PAPER, PILLAR_COLOURS, TERRAIN_COLOURS
from .sprites import SPRITES, sprite

Picture = Image.Image | NDArray[np.uint8]

_COLOURS = 255  # the last of a GIF's 256 stands for "as in the frame before"
_EXACT_COLOURS = 127
_MATCHED_BITS = np.uint8(0b11111100)  # Pillow ignores the rest when it finds a colour in a palette
_FPS = 8
_MAX_FPS = 50  # browsers slow down a GIF that asks for more


def data_uri(image: Picture) -> str:
    """The picture as `data:image/png;base64,...`."""
    file = io.BytesIO()
    as_image(image).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def save_gif(frames: Iterable[Picture], path: str | os.PathLike[str], fps: float = _FPS) -> None:
    """Write frames of one size as a looping GIF. They may come from a generator, which saves memory."""
    content = gif_bytes(frames, fps)  # first, so that a failure leaves an earlier file as it was
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with naming(path):
        Path(path).write_bytes(content)


def gif_bytes(frames: Iterable[Picture], fps: float = _FPS, hold: float = 0) -> bytes:
    """The last frame stays for `hold` seconds more."""
    if not 0.1 <= fps <= _MAX_FPS:
        raise ValueError(f"fps must be from 0.1 to {_MAX_FPS}, not {fps!r}")
    images = (as_image(frame).convert("RGB") for frame in frames)
    first = next(images, None)
    if first is None:
        raise ValueError("a GIF needs at least one frame")
    palette = _palette(first)

    def rest() -> Iterator[Image.Image]:
        last = first
        for last in images:
            if last.size != first.size:
                raise ValueError(f"the frames of a GIF must have one size, not both {first.size} and {last.size}")
            yield _indexed(last, palette)
        if hold:  # a still is worth a palette of its own; Pillow joins frames that are alike
            yield from [_indexed(last, _palette(last))] * round(hold * fps)

    file = io.BytesIO()
    _indexed(first, palette).save(file, "GIF", save_all=True, append_images=rest(), duration=1000 / fps, loop=0)
    return file.getvalue()


def as_image(picture: Picture) -> Image.Image:
    return picture if isinstance(picture, Image.Image) else Image.fromarray(picture)


def _indexed(image: Image.Image, palette: NDArray[np.uint8]) -> Image.Image:
    lookup = Image.new("P", (1, 1))
    lookup.putpalette((palette & _MATCHED_BITS).tobytes())
    image = image.quantize(palette=lookup, dither=Image.Dither.NONE)
    image.putpalette(palette.tobytes())
    return image


def _palette(first: Image.Image) -> NDArray[np.uint8]:
    """One palette for the whole film, so that what holds still costs nothing and does not flicker.

    It is chosen from the first frame, and from everything that may appear later by day or night.
    """
    pixels, grounds = 24, [*TERRAIN_COLOURS.values(), *PILLAR_COLOURS.values(), PAPER]
    day = Image.new("RGB", (pixels * len(SPRITES), pixels * len(grounds)))
    for row, colour in enumerate(grounds):
        day.paste(colour, (0, row * pixels, day.width, day.height))
        for column, name in enumerate(SPRITES):
            day.paste(sprite(name, pixels), (column * pixels, row * pixels), sprite(name, pixels))
    samples = [first, day, *(tinted(image, tint) for image in (first, day) for tint in (NIGHT_TINT, LAMP_TINT))]
    packed = np.concatenate([np.frombuffer(sample.convert("RGBA").tobytes(), np.uint32) for sample in samples])
    found, counts = np.unique(packed, return_counts=True)
    colours = found[np.argsort(-counts, kind="stable"), None].view(np.uint8)[:, :3]
    _, commonest = np.unique(colours & _MATCHED_BITS, return_index=True, axis=0)
    colours = colours[np.sort(commonest)]
    blends = Image.fromarray(colours[None]).quantize(_COLOURS - _EXACT_COLOURS).getpalette() or []
    return np.array(colours[:_EXACT_COLOURS].ravel().tolist() + blends, np.uint8)
