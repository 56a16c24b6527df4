import base64
import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

from settlement_env.render import data_uri, frame, overview, save_gif
from settlement_env.render.files import gif_bytes
from tests.helpers import agent, building, drawn, wait


def test_a_data_uri_holds_the_same_pixels():
    image = overview(drawn(agent(3, 3)))
    prefix, encoded = data_uri(image).split(",")
    assert prefix == "data:image/png;base64"
    assert np.array_equal(Image.open(io.BytesIO(base64.b64decode(encoded))), image)


def test_a_gif_that_begins_by_day_keeps_its_colours_at_night(tmp_path):
    world, frames = drawn(agent(3, 3), building(5, 5, "market"), dawn_hour=6, dusk_hour=8), []
    for _ in range(3):
        frames.append(frame(world))
        wait(world, 1)
    save_gif(iter(frames), tmp_path / "new" / "film.gif")
    with Image.open(tmp_path / "new" / "film.gif") as film:
        for shown, given in zip(ImageSequence.Iterator(film), frames, strict=True):
            assert np.abs(np.array(shown.convert("RGB"), int) - given).mean() < 1


@pytest.mark.parametrize(
    ("sizes", "fps", "cause"), [([], 8, "at least one frame"), ([4, 5], 8, "one size"), ([4], 0, "fps")]
)
def test_a_gif_that_cannot_be_made_leaves_the_old_file(tmp_path, sizes, fps, cause):
    path = tmp_path / "film.gif"
    path.write_text("old")
    with pytest.raises(ValueError, match=cause):
        save_gif([Image.new("RGB", (size, size)) for size in sizes], path, fps)
    assert path.read_text() == "old"


def test_a_gif_can_hold_its_last_frame():
    frames = [Image.new("RGB", (4, 4), colour) for colour in ("black", "white")]
    with Image.open(io.BytesIO(gif_bytes(frames, fps=10, hold=2))) as film:
        assert [shown.info["duration"] for shown in ImageSequence.Iterator(film)] == [100, 2100]
