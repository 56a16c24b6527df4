"""What keeps a valid scenario's workshops and great works from ever being used.

These are warned of and not refused, since a lone founder in a town is a fair experiment.
"""

import math
import warnings
from collections.abc import Iterator
from itertools import product

import numpy as np

from ..engine.data.kinds import LAKE, TERRAINS
from ..engine.data.state import Array
from ..engine.paths import UNREACHED, steps_from
from ..engine.systems.abilities import PERCENT
from .drawing import Drawing
from .economy import GROUNDS, Building
from .scenario import Scenario
from .table_checks import goods_by_age, goods_in


class UnplayableWarning(UserWarning):
    """A scenario has a workshop that can never be worked, or a great work that can never be finished."""


def warn_of_obstacles(scenario: Scenario, known: Scenario | None = None) -> None:
    """Of those that the `known` scenario, from which this one was made, does not have."""
    found = obstacles(scenario)
    if found and (known is None or found.keys() - obstacles(known).keys()):
        works = scenario.config.table.great_works.keys()
        verdict = "cannot be finished" if found.keys() & works else "has useless workshops"
        if works and scenario.config.economy.drawn and not found.keys() & works:
            verdict = "cannot be finished on every seed"
        causes = "; ".join(f"the {name} {cause}" for name, cause in found.items())
        warnings.warn(f"the scenario {scenario.name} {verdict}: {causes}", UnplayableWarning, stacklevel=3)


def obstacles(scenario: Scenario) -> dict[str, str]:
    """By workshop and great work: why it can never be used. Time and the amounts on the map are not judged."""
    table, standing = scenario.config.table, scenario.standing
    done = standing & table.great_works.keys()
    wanted = {name: building for name, building in table.buildings.items() if building.crew and name not in done}
    if not wanted:
        return {}
    land = _Land(scenario, scenario.drawing) if scenario.drawing else None
    found: dict[str, str] = {}
    for name, building in wanted.items():
        no_place = land.faults(name, building) if land else _generated_faults(scenario, building)
        for cause in (*_crew_faults(scenario, building), *no_place, *_config_faults(scenario, name)):
            found.setdefault(name, cause)
    if scenario.config.economy.drawn:  # what a great work needs is not known yet
        return found

    given = scenario.held | (land.goods() if land else set(table.vocabulary.found))
    usable = {name: building for name, building in table.buildings.items() if name not in found}
    for name, work in table.great_works.items():
        if name in wanted and name not in found:
            to_hand = goods_by_age(usable, given, standing, wanted[name].age)
            if lacking := goods_in(work.needs, wanted[name].cost) - to_hand:
                found[name] = f"needs {' and '.join(sorted(lacking))}, which cannot be had"
    return found


def _crew_faults(scenario: Scenario, building: Building) -> Iterator[str]:
    config, trades = scenario.config, scenario.config.table.trades
    if config.economy.drawn:  # a drawn crew fits the founders
        return
    if building.crew > config.num_agents:
        yield f"needs a crew of {building.crew}, but num_agents is {config.num_agents}"
    profession = building.recipe and building.recipe.profession
    if profession and trades.dealt and trades.days_between_changes * config.day_length >= config.max_cycles:
        kept = [founder.profession for founder in scenario.founders if founder.profession]
        dealt = math.ceil(config.num_agents / len(trades.dealt)) if profession in trades.dealt else 0
        if (most := kept.count(profession) + min(dealt, config.num_agents - len(kept))) < building.crew:
            yield f"needs a crew of {building.crew}, but at most {most} can be a {profession} before the episode ends"


def _config_faults(scenario: Scenario, name: str) -> Iterator[str]:
    config = scenario.config
    is_work = name in config.table.great_works
    if is_work and config.table.buildings[name].age > config.building_limit:
        yield f"would be past max_buildings, {config.building_limit}"
    for verb in ("work", *(["store"] if is_work else []), *([] if name in scenario.standing else ["build"])):
        if config.energy_costs[verb] * (PERCENT - config.plan_discount) > config.max_energy * PERCENT:
            yield f"takes more energy to {verb} than max_energy, {config.max_energy}"


def _generated_faults(scenario: Scenario, building: Building) -> Iterator[str]:
    config = scenario.config
    if not any(config.terrain_percent[GROUNDS.index(land)] for land in building.on):
        yield f"stands only on {' or '.join(building.on)}, and terrain_percent gives the map none"
    has_a_market = any(each.market and each.at_start for each in config.table.buildings.values())
    if has_a_market and building.apart > config.size // 2 and not building.at_start:
        yield f"must stand {building.apart} from the market, which is too far for a map of size {config.size}"


class _Land:
    """Where the founders of a hand-made map can go. A deposit can be emptied, so it blocks nobody for good."""

    def __init__(self, scenario: Scenario, drawing: Drawing) -> None:
        self._config, self._drawing, self._terrain = scenario.config, drawing, drawing.terrain()
        self._open = self._terrain != LAKE
        for placed in drawing.buildings:
            self._open[placed.position[::-1]] = False
        reached = np.zeros_like(self._open)
        for founder in scenario.founders:
            if not reached[founder.position[::-1]]:
                reached |= steps_from(self._open, founder.position) != UNREACHED
        padded, (height, width) = np.pad(reached, 1).astype(np.int8), reached.shape
        around = [padded[y : y + height, x : x + width] for y, x in product(range(3), repeat=2) if (y, x) != (1, 1)]
        self._room: Array = sum(around)  # for a crew around each cell

    def goods(self) -> set[str]:
        """Those in deposits that can be reached, or that may sprout."""
        goods = {each.resource for each in self._drawing.deposits if self._room[each.position[::-1]]}
        grounds = [TERRAINS[code] for code in np.unique(self._terrain[self._room > 0])]
        sprouting = self._config.table.goods if self._config.agents_per_new_deposit else {}
        return goods | {name for name, good in sprouting.items() if any(map(good.found_on.get, grounds))}

    def faults(self, name: str, building: Building) -> Iterator[str]:
        for placed in (each for each in self._drawing.buildings if each.type == name):
            if (room := self._room[placed.position[::-1]]) >= building.crew:
                return
            if building.great_work:
                yield f"needs a crew of {building.crew}, but the founders can reach only {room} cells around its site"
        sites = self._open & (self._room > 0) & np.isin(self._terrain, list(map(TERRAINS.index, building.on)))
        if not sites.any():
            yield f"stands only on {' or '.join(building.on)}, and the founders can reach none"
        for placed in self._drawing.buildings if building.apart else ():
            if self._config.table.buildings[placed.type].market:
                west, north = np.maximum(np.subtract(placed.position, building.apart - 1), 0)
                east, south = np.add(placed.position, building.apart)
                sites[north:south, west:east] = False
        if not sites.any():
            yield f"must stand {building.apart} from a market, and no cell that suits it is so far"
        if not (sites & (self._room >= building.crew)).any():
            yield f"needs a crew of {building.crew}, and no cell that suits it has room for so many around it"
