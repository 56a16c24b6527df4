"""Where everything lies in an observation and in a row of features, for one economy."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from settlement_env.engine.data.kinds import DIRECTION_COUNT, FERTILE, NOTHING, OTHER, OWNERS, TERRAIN_COUNT
from settlement_env.engine.data.shapes import NEIGHBOR_COUNT
from settlement_env.engine.data.state import Array
from settlement_env.scenarios.spaces import Spaces

PARTS_OF_A_DAY = 24
NO_AGES = -1
GOALS_AT_ONCE = 15  # the bits of a board's cell, but for its sign


class Layout(NamedTuple):
    # In an observation.
    first_building: int
    agent: int
    time_of_day: int
    first_landmark: int  # each has three fields, of which the last two say where it is
    dx: int
    first_tie: int
    first_word: int
    profession: int
    age: int  # or NO_AGES

    # In a row, which begins with the action mask.
    status: int
    hour: int  # the time of day, one-hot
    goods: int  # those carried
    recipes: int  # as they are observed, if they are
    open_to_me: int  # whether each is a workshop where it may work now
    my_recipes: int  # the sum of those
    ties: int  # each neighbour's regard, profession and goods
    words: int  # messages and offers, summed over neighbours
    adjacent: int  # the share of fertile land, and the fullest of each deposit and building
    scarce: int  # how soon the fullest adjacent deposit would be empty
    walks: int  # how near each goal is on foot
    close: int  # the same, steep close by, where a step matters most
    lines: int  # how near each landmark and neighbour is in a straight line
    cues: int  # on foot
    bearings: int  # cues in a straight line
    width: int

    # The goals are fertile land, each thing by its id, a call's place, home, and far from home.
    landmark_goals: Array
    goal_bits: Array  # int16, by group of goals, terrain, owner and thing


def layout_of(spaces: Spaces) -> Layout:
    things, status, neighbor = spaces.THINGS, spaces.STATUS_FIELDS, spaces.NEIGHBOR_FIELDS
    goods, agent = len(spaces.RESOURCES), things.index("agent")
    first_tie, first_word = neighbor.index("my_regard"), neighbor.index(spaces.RESOURCES[-1]) + 1
    unseen = [name for name in spaces.LANDMARKS if name not in things]  # the place of a call, if any, and home
    goals, places = len(things) + len(unseen) + 1, len(spaces.LANDMARKS) + NEIGHBOR_COUNT
    recipes, fields = len(spaces.RECIPES), len(spaces.RECIPE_FIELDS)
    widths = (
        *(len(spaces.FLAT_ACTIONS), len(status), PARTS_OF_A_DAY, goods),
        *(recipes * fields, recipes, fields if recipes else 0),
        *(NEIGHBOR_COUNT * (first_word - first_tie), len(neighbor) - first_word, agent, goods),
        *(goals, goals, places, goals * DIRECTION_COUNT, places * DIRECTION_COUNT),
    )
    seen = (
        *(things.index(spaces.BUILDINGS[0]), agent),
        *(status.index("time_of_day"), status.index(f"{spaces.LANDMARKS[0]}_known")),
        *(neighbor.index("dx"), first_tie, first_word),
        *(status.index(f"is_{spaces.PROFESSIONS[0]}"), status.index("age") if "age" in status else NO_AGES),
    )
    landmark_goals = np.array(list(map((*things, *unseen).index, spaces.LANDMARKS)), np.int32)
    return Layout._make([*seen, *accumulate(widths), landmark_goals, _goal_bits(spaces, goals)])


def _goal_bits(spaces: Spaces, goals: int) -> Array:
    bits = np.zeros((-(-goals // GOALS_AT_ONCE), TERRAIN_COUNT, len(OWNERS), len(spaces.THINGS)), np.int16)
    for thing, name in enumerate(spaces.THINGS):
        bits[thing // GOALS_AT_ONCE, ..., thing] = 1 << thing % GOALS_AT_ONCE
        if name in spaces.BUILDINGS and name not in spaces.LANDMARKS:  # so not open to anyone
            bits[:, :, OTHER, thing] = 0
    bits[:, np.arange(TERRAIN_COUNT) != FERTILE, :, NOTHING] = 0
    return bits
