"""The sizes that spaces and memory layouts are built on. A config cannot change them."""

import numpy as np

VIEW_RADIUS = 5
VIEW_SIDE = 2 * VIEW_RADIUS + 1
VIEW_CELLS = VIEW_SIDE**2
NEAR_RADIUS = 3  # the farthest that a Dict action can aim a building, a trade or a profession's action
MAX_SIGHT = 12  # also the grid's padding, so that looking needs no bounds checks
MAX_AGENTS = 1024
MAX_LEVEL = 255  # a deposit's amount and a building's durability each fill one byte of a view
MAX_BUILDINGS = 65_535  # a cell holds its building's index in two bytes
MAX_STOCK = 255  # of one good, in the market
NEIGHBOR_COUNT = 4
MAX_GOODS = MAX_BUILDING_KINDS = 32
SHORTLIST = 16  # up to this many founders, neighbours are looked for among them and not among the cells

# A spot is an index into the offsets around an agent, nearest first; spot 0 is its own cell.
_REACH = range(-MAX_SIGHT, MAX_SIGHT + 1)
_SPOTS = sorted(
    ((dx, dy) for dy in _REACH for dx in _REACH),
    key=lambda spot: (max(map(abs, spot)), sum(map(abs, spot))),
)
SPOT_X = np.array([dx for dx, _ in _SPOTS], np.int32)
SPOT_Y = np.array([dy for _, dy in _SPOTS], np.int32)
SPOT_COUNT = len(_SPOTS)
SPOT_AT = np.zeros((len(_REACH), len(_REACH)), np.int32)  # by [dy + MAX_SIGHT, dx + MAX_SIGHT]
SPOT_AT[SPOT_Y + MAX_SIGHT, SPOT_X + MAX_SIGHT] = range(SPOT_COUNT)
NO_SPOT = -1

# The eight adjacent cells, clockwise from north.
AROUND_X = (0, 1, 1, 1, 0, -1, -1, -1)
AROUND_Y = (-1, -1, 0, 1, 1, 1, 0, -1)
AROUND_COUNT = len(AROUND_X)
