"""A window on the screen, by way of pygame."""

import os
from collections import deque
from typing import Any
from weakref import WeakValueDictionary

from .files import Picture, as_image

# pygame has one queue of events for all windows, so each passes on those that are another's.
_OPEN: "WeakValueDictionary[int, Window]" = WeakValueDictionary()


class Window:
    """Opens when it is first shown a picture. Once its user has closed it, it stays closed."""

    def __init__(self, title: str = "Settlement", fps: float = 8) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        try:
            import pygame
        except ImportError:
            raise ValueError("a window needs pygame-ce: pip install 'settlement-env[window]'") from None
        self.title, self.fps = title, fps
        self.closed = False
        self._pygame = pygame
        self._window: Any = None
        self._picture: Any = None
        self._keys: deque[str] = deque(maxlen=4)  # pressed, and not yet asked for
        self._clock = pygame.time.Clock()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is a window that has not opened yet."""
        return type(self), (self.title, self.fps)

    def show(self, frame: Picture) -> None:
        """Show a picture, waiting first if they are coming faster than `fps`."""
        if self.closed:
            return
        pygame, image = self._pygame, as_image(frame).convert("RGB")
        if self._window is None:
            self._open(image.size)
        self._picture = pygame.image.frombytes(image.tobytes(), image.size, "RGB")
        self._clock.tick(self.fps)
        self._redraw()
        for event in pygame.event.get():
            self._handle(event)

    def wait_for_key(self) -> str | None:
        """The name of the next key pressed, such as "a" or "up", or None once the window is closed."""
        pygame = self._pygame
        while self._window is not None:
            if self._keys:
                return self._keys.popleft()
            # With no screen, SDL falls back on a driver that shows nothing, and no key would ever come.
            if pygame.display.get_driver() in ("offscreen", "dummy") and not os.environ.get("SDL_VIDEODRIVER"):
                raise ValueError("there is no screen to show a window on")
            self._handle(pygame.event.wait(100))  # not for ever, so that Ctrl-C is noticed
        return None

    def close(self) -> None:
        self.closed = True
        if self._window is not None:
            del _OPEN[self._window.id]
            self._window.destroy()
            self._window = None

    def _open(self, size: tuple[int, int]) -> None:
        pygame = self._pygame
        try:
            pygame.display.init()
            scale = min(0.9 * pygame.display.get_desktop_sizes()[0][1] / size[1], 1)
            self._window = pygame.Window(self.title, [round(side * scale) for side in size], resizable=True)
            _OPEN[self._window.id] = self
        except pygame.error as error:
            raise ValueError(f"cannot open a window: {error}") from None

    def _redraw(self) -> None:
        screen = self._window.get_surface()
        place = self._picture.get_rect().fit(screen.get_rect())
        screen.fill("black")
        screen.blit(self._pygame.transform.smoothscale(self._picture, place.size), place)
        self._window.flip()

    def _handle(self, event: Any) -> None:
        pygame, source = self._pygame, getattr(event, "window", None)
        owner = next((window for window in _OPEN.values() if window._window is source), None)
        if event.type == pygame.QUIT:
            self.close()
        elif event.type == pygame.KEYDOWN:
            (owner or self)._keys.append(pygame.key.name(event.key))
        elif owner and event.type == pygame.WINDOWCLOSE:
            owner.close()
        elif owner and event.type in (pygame.WINDOWEXPOSED, pygame.WINDOWSIZECHANGED):
            owner._redraw()
