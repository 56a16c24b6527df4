"""The colours that pictures, the terminal and the replay page share."""

import colorsys
import zlib

INK = "#2b2a33"
MUTED = "#6f6b66"
PAPER = "#faf7f0"
RULE = "#e2dccd"
WHITE = "#ffffff"
FOG = "#23283a"
GOLD = "#f5b82e"
SAND = "#f1e6bd"
SHALLOWS = "#9fd3e8"

# What things are made of.
TIMBER = "#7a4f2c"
LUMBER = "#c08a4e"
PLASTER = "#fbf0d9"
MASONRY = "#b4aea6"
SLATE = "#454a57"
METAL = "#d5d5d8"
FLAME = "#ff7a29"
LAMPLIGHT = "#fff3b0"

TERRAIN_COLOURS = {
    "water": "#74b7dc",
    "fertile": "#b5d982",
    "plains": "#e4dca3",
    "forest": "#82b77e",
    "mountain": "#bfb9b2",
}
THING_COLOURS = {
    "wood": "#2c7a45",
    "stone": "#6c7486",
    "food": "#e0403c",
    "water": "#1f6fd0",
    "house": "#d2503c",
    "farm": "#f0b429",
    "well": "#2f8fc4",
    "storage": "#8a5a36",
    "market": "#a347b8",
    "clay": "#cf7d52",
    "ore": "#4f4a5e",
    "planks": "#e6bd7c",
    "bricks": "#bd5440",
    "bread": "#dc9a3e",
    "cloth": "#2aa5a0",
    "tools": "#7f8da3",
    "furniture": "#c93a68",
    "coins": GOLD,
    "sawmill": "#5f8f3e",
    "bakery": "#e58aa0",
    "kiln": "#b85c38",
    "loom": "#23958f",
    "mine": "#7d7787",
    "smithy": "#3f4558",
    "joinery": "#6a58b5",
    "hall": "#3f6fb5",
    "guildhall": "#3d9c86",
    "lighthouse": "#dc3545",
}
PILLAR_COLOURS = {"wealth": "#d99a12", "stability": "#c2553f", "sustainability": "#3b9455", "harmony": "#7a5cd0"}

# Each is dark enough to carry a white number.
SEAT_COLOURS = (
    "#d62839",
    "#1d63d1",
    "#e06c00",
    "#7d3ad6",
    "#008c82",
    "#d1308f",
    "#3d4757",
    "#8f6400",
    "#3f8a12",
    "#0b86b8",
)

# Translucent colours laid over the map at night: out of everyone's sight, and within someone's.
NIGHT_TINT = "#08207c7c"
LAMP_TINT = "#70401c1e"


def seat_colour(seat: int) -> str:
    return SEAT_COLOURS[seat % len(SEAT_COLOURS)]


def thing_colour(name: str) -> str:
    """Any other good or building takes its hue from its name, so it looks the same in every game."""
    if name in THING_COLOURS:
        return THING_COLOURS[name]
    hue = zlib.crc32(name.encode(errors="replace")) / 2**32
    return "#" + "".join(f"{round(255 * part):02x}" for part in colorsys.hls_to_rgb(hue, 0.38, 0.62))
