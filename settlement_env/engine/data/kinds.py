"""The kinds of thing that every economy has, as a number for the engine and a name for people."""

from enum import IntEnum, auto

from .shapes import MAX_BUILDING_KINDS, MAX_GOODS

NOBODY = -1


PROFESSIONS = ("builder", "farmer", "trader", "explorer")
BUILDER, FARMER, TRADER, EXPLORER = range(4)
PROFESSION_COUNT = len(PROFESSIONS)
NO_PROFESSION = -1

MESSAGE_TYPES = ("propose_trade", "share_info", "request_help", "social")
PROPOSE_TRADE, SHARE_INFO, REQUEST_HELP, SOCIAL = range(4)
MESSAGE_TYPE_COUNT = len(MESSAGE_TYPES)

PILLARS = ("wealth", "stability", "sustainability", "harmony")
WEALTH, STABILITY, SUSTAINABILITY, HARMONY = range(4)
PILLAR_COUNT = len(PILLARS)

DIRECTIONS = ("north", "south", "east", "west")
DIRECTION_X = (0, 0, 1, -1)
DIRECTION_Y = (-1, 1, 0, 0)
DIRECTION_COUNT = len(DIRECTIONS)


# The three id channels of a view. Zero means unseen, nothing and nobody's.
TERRAINS = ("unseen", "water", "fertile", "plains", "forest", "mountain", "edge")
UNSEEN, LAKE, FERTILE, PLAINS, FOREST, MOUNTAIN, EDGE = range(7)
TERRAIN_COUNT = len(TERRAINS)

# A thing is nothing, a deposit of each good, a building of each kind, or an agent, in that order.
NOTHING = 0
FIRST_DEPOSIT = 1

OWNERS = ("none", "mine", "ally", "other", "public")
MINE, ALLY, OTHER, PUBLIC = range(1, 5)

OUTCOMES = ("none", "done", "refused", "illegal")
NO_OUTCOME, DONE, REFUSED, ILLEGAL = range(4)


class Event(IntEnum):
    """What the engine reports. Unless noted, `seat` is whom it befell and `x`, `y` where."""

    ACTED = 0  # the details are in the seat's order
    OFFERED = auto()  # the seat's trade stands as an offer to `other`
    REPAIRED = auto()  # `other` repaired the seat's building of kind `detail`
    FILLED_UP = auto()  # the seat can carry no more of resource `detail`
    EXHAUSTED = auto()  # the seat emptied a deposit of resource `detail`
    ALLIED = auto()  # the seat and `other` became allies
    ESTRANGED = auto()  # the seat and `other` are allies no more
    DISCOVERED = auto()  # the seat learned where landmark `detail` is
    ACHIEVED = auto()  # `detail` is the achievement's bit
    GREW_HUNGRY = auto()
    DIED = auto()
    COLLAPSED = auto()  # `seat` owned the building of kind `detail`, or is NOBODY
    SPROUTED = auto()  # a new deposit of resource `detail`; no seat
    WON = auto()  # no seat
    CALLED = auto()  # `other` heard the seat's call for help at the building of kind `detail`
    PROMOTED = auto()  # work raised the seat to level `detail`
    ENJOYED = auto()  # the seat used up `x` units of comfort `detail`
    FINISHED = auto()  # the great work of kind `detail` stands; no seat
    LACKED = auto()  # the seat's call asked for `x` units of good `detail`, or for `x` hands if that is NOBODY
    BOUND = auto()  # the seat's pledge of `detail` units, with a stake of `x`, binds; the next three are alike
    KEPT_PLEDGE = auto()
    BROKE_PLEDGE = auto()
    RELEASED = auto()
    FINED = auto()  # the seat paid `x` to take `detail` from `other`
    TAXED = auto()  # the levy took `detail` from the seat
    REWARDED = auto()  # the seat's delivery earned a bounty of `detail`
    TRANSFERRED = auto()  # an institution of the user's own gave the seat `x` units of good `detail`, or took them


# The achievements of every economy. After them in the engine's numbering come those that need a table's features.
DEEDS = (
    "trade",
    "gift",
    "share_info",
    "store",
    "retrieve",
    "maintain",
    "specialize",
    "train",
    "collaborate",
    "alliance",
    "survive_week",
)
TRADED, GAVE, SHARED, STORED, RETRIEVED, MAINTAINED, SPECIALIZED, TRAINED, COLLABORATED, FOUND_ALLY, SURVIVED_WEEK = (
    range(len(DEEDS))
)
BOUGHT, SOLD, DELIVERED, CALLED_OUT, MASTERED, GATHERED = range(len(DEEDS), len(DEEDS) + 6)
MADE = GATHERED + MAX_GOODS
ENJOYED = MADE + MAX_GOODS
BUILT = ENJOYED + MAX_GOODS
FINISHED = BUILT + MAX_BUILDING_KINDS
ACHIEVEMENT_CODES = FINISHED + MAX_BUILDING_KINDS
BITS_IN_A_WORD = 63  # of achievements; the sign bit is left alone
MAX_ACHIEVEMENTS = 2 * BITS_IN_A_WORD
