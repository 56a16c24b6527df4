"""The game's vocabulary: each kind of thing, as a number for the engine and a name for people."""

from enum import IntEnum, auto

NOBODY = -1

RESOURCES = ("wood", "stone", "food", "water")
WOOD, STONE, FOOD, WATER = range(4)
RESOURCE_COUNT = len(RESOURCES)

BUILDINGS = ("house", "farm", "well", "storage", "market")
HOUSE, FARM, WELL, STORAGE, MARKET = range(5)
BUILDING_COUNT = len(BUILDINGS)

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

LANDMARKS = (*RESOURCES, "well", "market", "home")
HOME = LANDMARKS.index("home")
LANDMARK_COUNT = len(LANDMARKS)

# The three id channels of a view. Zero means unseen, nothing and nobody's.
TERRAINS = ("unseen", "water", "fertile", "plains", "forest", "mountain", "edge")
UNSEEN, LAKE, FERTILE, PLAINS, FOREST, MOUNTAIN, EDGE = range(7)
TERRAIN_COUNT = len(TERRAINS)

THINGS = ("nothing", *RESOURCES, *BUILDINGS, "agent")
NOTHING = 0
FIRST_DEPOSIT = THINGS.index(RESOURCES[0])
FIRST_BUILDING = THINGS.index(BUILDINGS[0])
AGENT = THINGS.index("agent")
THING_COUNT = len(THINGS)
LANDMARK_THINGS = tuple(THINGS.index(name) for name in LANDMARKS[:HOME])

OWNERS = ("none", "mine", "ally", "other", "public")
MINE, ALLY, OTHER, PUBLIC = range(1, 5)

OUTCOMES = ("none", "done", "refused", "illegal")
NO_OUTCOME, DONE, REFUSED, ILLEGAL = range(4)


class Verb(IntEnum):
    """Everything an agent can do with its turn."""

    WAIT = 0
    MOVE = auto()
    GATHER = auto()
    BUILD = auto()
    TRADE = auto()
    COMMUNICATE = auto()
    STORE = auto()
    RETRIEVE = auto()
    HOUSE_REST = auto()
    MAINTAIN = auto()
    SPECIALIZE = auto()
    TRAIN = auto()
    COLLABORATE = auto()
    REST = auto()
    PLAN = auto()
    SCOUT = auto()


VERBS = tuple(verb.name.lower() for verb in Verb)

ACTION_TYPES = {
    "move": (Verb.MOVE,),
    "gather": (Verb.GATHER,),
    "build": (Verb.BUILD,),
    "trade": (Verb.TRADE,),
    "communicate": (Verb.COMMUNICATE,),
    "interact_building": (Verb.STORE, Verb.RETRIEVE, Verb.HOUSE_REST, Verb.MAINTAIN),
    "profession": (Verb.SPECIALIZE, Verb.TRAIN, Verb.COLLABORATE),
    "time_action": (Verb.REST, Verb.PLAN, Verb.SCOUT, Verb.WAIT),
}

# The verbs that choose among kinds, and the names of those kinds.
KINDS = {
    Verb.MOVE: DIRECTIONS,
    Verb.GATHER: RESOURCES,
    Verb.BUILD: BUILDINGS,
    Verb.COMMUNICATE: MESSAGE_TYPES,
    Verb.SPECIALIZE: PROFESSIONS,
}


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
    ACHIEVED = auto()  # `detail` is the achievement
    GREW_HUNGRY = auto()
    DIED = auto()
    COLLAPSED = auto()  # `seat` owned the building of kind `detail`, or is NOBODY
    SPROUTED = auto()  # a new deposit of resource `detail`; no seat
    WON = auto()  # no seat


ACHIEVEMENTS = (
    *(f"gather_{resource}" for resource in RESOURCES),
    *(f"build_{building}" for building in BUILDINGS),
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
GATHERED, BUILT = 0, RESOURCE_COUNT
TRADED, GAVE, SHARED, STORED, RETRIEVED, MAINTAINED, SPECIALIZED, TRAINED, COLLABORATED, FOUND_ALLY, SURVIVED_WEEK = (
    range(BUILT + BUILDING_COUNT, len(ACHIEVEMENTS))
)
