"""The goods of rules version 1 by number. Every table begins with them."""

from settlement_env.spaces import RESOURCES

WOOD, STONE, FOOD, WATER = map(RESOURCES.index, ("wood", "stone", "food", "water"))
