"""The config as the engine reads it. `Config` gives each number its meaning and its default."""

from typing import Annotated

from .kinds import BUILDING_COUNT, RESOURCE_COUNT, TERRAIN_COUNT, Verb
from .records import Floats, Ints, record_type
from .shapes import SPOT_COUNT


class Parameters:
    # Worked out from the scenario.
    width: int
    height: int
    stride: int  # cells in a row of the padded grid
    drawn: bool  # whether the map is drawn rather than generated
    spot_step: Annotated[Ints, SPOT_COUNT]  # how far along the grid each spot lies
    energy_cost: Annotated[Ints, len(Verb)]
    building_cost: Annotated[Ints, BUILDING_COUNT, RESOURCE_COUNT]
    building_capacity: Annotated[Ints, BUILDING_COUNT, RESOURCE_COUNT]
    terrain_ceiling: Annotated[Ints, TERRAIN_COUNT]  # the percentage of the map at or below each terrain
    resource_weight: Annotated[Floats, TERRAIN_COUNT, RESOURCE_COUNT]
    lot: Annotated[Ints, RESOURCE_COUNT + 1, RESOURCE_COUNT]  # the menu's bundle of each resource, then of nothing
    land_tolerance: float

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
    max_energy: int
    carry_limit: int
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
    store_lot: int
    house_rest_gain: int
    repair_amount: int
    plan_discount: int
    production_interval: int
    production_amount: int
    fertile_factor: int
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


PARAMETERS = record_type(Parameters)
