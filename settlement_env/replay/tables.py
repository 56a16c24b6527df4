"""A live world as the tables of whole numbers that a replay holds."""

import numpy as np

from ..engine.data.state import Array
from ..render.scene import town_of
from ..runtime.world import LiveWorld
from .format import AGENT_FIELDS, BUILDING_FIELDS, DEPOSIT_STEP, THOUSANDTHS, TownRules


def _columns(records: Array, *fields: str) -> list[Array]:
    return [records[field].reshape(len(records), -1) for field in fields]


class Tables:
    """It keeps views of the world's arrays, since making them takes longer than reading them."""

    def __init__(self, world: LiveWorld, town: TownRules | None) -> None:
        self._world, self._town = world, town
        self._counts = _columns(world.agents, *AGENT_FIELDS, "inventory")
        self._scores = _columns(world.agents, "pillars", "prosperity")
        goods, wealth = world.codec.vocabulary.goods, world.agents["wealth"]
        self._enjoyment = [wealth[:, goods.index(good), None] for good in town.comforts] if town else []
        self._buildings = _columns(world.core.buildings[: world.config.building_limit], *BUILDING_FIELDS, "stock")
        self._cells, self._stock = world.cells.view("<u4")[..., 0], world.core.state.stock
        self._shelves = self._priced()

    def __reduce__(self) -> tuple[object, ...]:
        return Tables, (self._world, self._town)  # views do not survive copying

    def now(self) -> dict[str, Array]:
        world, town = self._world, self._town
        scores = [*self._scores, world.standings()[1][:, None], *self._enjoyment] if town else self._scores
        columns = [*self._counts, np.concatenate(scores, axis=1) * THOUSANDTHS + 0.5]
        buildings = np.concatenate(self._buildings, axis=1)
        buildings[len(world.buildings) :] = 0
        # A cell's second and third bytes, read together, are its thing plus DEPOSIT_STEP times its amount.
        deposits = (self._cells >> 8).astype(np.uint16)
        deposits *= deposits & (DEPOSIT_STEP - 1) < world.params.first_building
        return {
            "agents": np.concatenate(columns, axis=1, dtype=np.int32, casting="unsafe"),
            "buildings": buildings,
            "regard": world.regard.copy(),
            "deposits": deposits,
        } | ({"market": self._market()} if town else {})

    def _market(self) -> Array:
        if self._shelves[:, 0].tobytes() != self._stock.tobytes():  # prices follow from the stock
            self._shelves = self._priced()
        return self._shelves

    def _priced(self) -> Array:
        shelves = [(stock, round(price * THOUSANDTHS)) for stock, price in town_of(self._world).shelves.values()]
        return np.array(shelves, np.int32).reshape(-1, 2)
