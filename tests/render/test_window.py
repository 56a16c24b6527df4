import pickle
import sys

import pytest
from PIL import Image

from settlement_env.render import Window

pygame = pytest.importorskip("pygame")
RED = Image.new("RGB", (40, 30), "red")


@pytest.fixture
def window(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    window = Window(fps=0)
    window.show(RED)
    yield window
    window.close()


def test_the_window_shows_the_latest_picture(window):
    window.show(Image.new("RGB", RED.size, "blue"))
    assert window._window.get_surface().get_at((20, 15))[:3] == (0, 0, 255)


def test_keys_are_named(window):
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_UP))
    assert window.wait_for_key() == "up"


def test_a_window_closed_by_its_user_stays_closed(window):
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    window.show(RED)
    window.show(RED)
    assert window.closed and window.wait_for_key() is None


def test_closing_one_window_leaves_another_open(window):
    other = Window(fps=0)
    other.show(RED)
    pygame.event.post(pygame.event.Event(pygame.WINDOWCLOSE, window=other._window))
    window.show(RED)
    assert other.closed and not window.closed


def test_a_copy_of_a_window_opens_and_closes_on_its_own(window):
    twin = pickle.loads(pickle.dumps(window))
    twin.show(RED)
    twin.close()
    window.show(RED)
    assert not window.closed


def test_without_pygame_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(ValueError, match=r"settlement-env\[window\]"):
        Window()
