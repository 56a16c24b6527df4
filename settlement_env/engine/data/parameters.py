"""The config as the engine reads it. `Config` gives each number its meaning and its default."""

from typing import Annotated

from .civics import INSTITUTION_NAMES
from .kinds import ACHIEVEMENT_CODES, PILLAR_COUNT, PROFESSION_COUNT, TERRAIN_COUNT
from .records import (
    BUILDINGS,
    COMFORTS,
    COSTED,
    GOODS,
    INSTITUTIONS,
    MATERIALS,
    MENU,
    PRICED,
    SIGHTED,
    THINGS,
    WORKS,
    WORKSHOPS,
    Bytes,
    Flags,
    Floats,
    Given,
    Ints,
)
from .shapes import MAX_BUILDING_KINDS, MAX_GOODS, MAX_STOCK, SPOT_COUNT
from .verbs import Verb


class Parameters:
    # Worked out from the scenario.
    width: int
    height: int
    stride: int  # cells in a row of the padded grid
    hand_made: bool  # whether the scenario gives the map, which is otherwise generated
    draws_recipes: bool
    placed_count: int  # of the buildings on a hand-made map
    first_sheet: int  # of its octaves of noise, in the blueprint
    sheet_side: int
    noise_octaves: int
    building_limit: int
    spot_step: Annotated[Ints, SPOT_COUNT]  # how far along the grid each spot lies
    energy_cost: Annotated[Ints, len(Verb)]
    terrain_ceiling: Annotated[Ints, TERRAIN_COUNT]  # the percentage of the map at or below each terrain
    land_tolerance: float
    first_building: int  # the thing that the first kind of building is
    agent_thing: int
    found_count: int  # so many of the first landmarks are deposits
    landmark_thing: Annotated[Ints, SIGHTED]
    is_sighted: Annotated[Flags, THINGS]  # whether agents note the nearest: the landmarks and the markets
    achievement_bit: Annotated[Bytes, ACHIEVEMENT_CODES]

    # The goods.
    carry: Annotated[Ints, GOODS]
    per_unit: Annotated[Floats, GOODS]  # one over `carry`
    found_on: Annotated[Floats, TERRAIN_COUNT, GOODS]
    lies_on_water: Annotated[Flags, GOODS]
    materials: Annotated[Ints, MATERIALS]
    food: int
    water: int
    start: Annotated[Ints, GOODS]

    # The kinds of building.
    cost: Annotated[Ints, BUILDINGS, COSTED]
    costs_only_materials: Annotated[Flags, BUILDINGS]
    stands_on: Annotated[Ints, BUILDINGS]  # a bit for each terrain
    open_to_anyone: Annotated[Flags, BUILDINGS]
    holds_goods: Annotated[Flags, BUILDINGS]
    product: Annotated[Ints, BUILDINGS]
    output_on: Annotated[Ints, BUILDINGS, TERRAIN_COUNT]  # the units of its product that it makes at a time
    is_house: Annotated[Flags, BUILDINGS]
    rest_gain: Annotated[Ints, BUILDINGS]
    is_market: Annotated[Flags, BUILDINGS]
    apart: Annotated[Ints, BUILDINGS]  # its least distance from a market
    stands_at_start: Annotated[Flags, BUILDINGS]
    workshops: Annotated[Ints, WORKSHOPS]  # the kinds that have a recipe

    # Ages, counted from 0.
    age_of: Annotated[Ints, BUILDINGS]
    is_great_work: Annotated[Flags, BUILDINGS]
    works: Annotated[Ints, WORKS]  # the kind of each age's

    # Dealt professions.
    dealt_count: int
    dealt: Annotated[Ints, PROFESSION_COUNT]
    work_per_level: int
    change_turns: int

    # The market.
    money: int
    priced: Annotated[Ints, PRICED]  # the good on each of its shelves
    base_price: Annotated[Ints, PRICED]  # in hundredths
    first_till: int
    margin: int

    # Calls.
    call_range: int
    call_turns: int

    # The institutions. All but the first two are copied from the key of the same name.
    in_force: Annotated[Flags, Given(INSTITUTIONS, INSTITUTION_NAMES)]
    keeps_forfeits: bool
    voted: bool
    notices_a_day: int
    pledge_lot: int
    pledge_days: int
    stake: int
    fine_cost: int
    fine_ratio: int
    levy: int
    bounty: int
    treasury: int

    # The score.
    weights: Annotated[Floats, PILLAR_COUNT]
    over_time: bool
    comforts: Annotated[Ints, COMFORTS]
    appetite: Annotated[Ints, COMFORTS]
    enjoyment_days: int
    poorest_count: int
    site_credit: float

    # The flat menu.
    first_entry: Annotated[Ints, len(Verb)]  # 0 if it does not exist; a verb's entries follow each other
    gather_entry: Annotated[Ints, GOODS]
    accept_offer: int  # the last of the trades
    lot: Annotated[Ints, GOODS]  # what a trade from the menu gives of each good
    market_lot: Annotated[Ints, GOODS]
    entry_verb: Annotated[Ints, MENU]
    entry_kind: Annotated[Ints, MENU]
    entry_good: Annotated[Ints, MENU]  # the good that it gives
    entry_gives: Annotated[Ints, MENU, GOODS]
    entry_takes: Annotated[Ints, MENU, GOODS]

    # Copied from the config field of the same name.
    max_cycles: int
    end_on_win: bool
    day_length: int
    dawn_hour: int
    dusk_hour: int
    density: float
    cluster_radius: int
    deposit_min: int
    deposit_max: int
    regrowth_percent: int
    agents_per_new_deposit: int
    new_deposit_range: int
    spawn_spacing: int
    place_drift: int
    amount_drift: int
    max_energy: int
    meal_interval: int
    meal_energy: int
    hunger_hours: int
    hungry_rest_energy: int
    thirst_hours: int
    day_sight: int
    night_sight: int
    gather_amount: int
    unskilled_gather_amount: int
    build_range: int
    trade_range: int
    talk_range: int
    profession_range: int
    message_limit: int
    repair_amount: int
    plan_discount: int
    production_interval: int
    max_durability: int
    decay_interval: int
    decay_amount: int
    trade_consent: bool
    offer_turns: int
    trade_reserve: int
    market_range: int
    market_discount: int
    builder_discount: int
    farmer_bonus: int
    trader_discount: int
    explorer_sight: int
    max_level: int
    level_bonus: int
    collaboration_turns: int
    max_regard: int
    regard_fade: int
    message_regard: int
    social_regard: int
    trade_regard: int
    gift_regard_limit: int
    collaboration_regard: int
    repair_regard: int
    bad_trade_regard: int
    ally_regard: int
    wealth_scale: float
    stability_scale: float
    output_scale: float
    harmony_scale: float
    base_prosperity: float
    max_prosperity: float
    team_share: float
    win_threshold: float

    # Last, since they are large and seldom read.
    scarcity: Annotated[Ints, MAX_STOCK]  # by stock: what multiplies a base price, in ten-thousandths
    walkable: Annotated[Flags, (MAX_GOODS + MAX_BUILDING_KINDS + 2) << 8]  # by a cell's terrain and thing together
