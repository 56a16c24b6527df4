"""The buildings that a planner has seen, and what its own will come to."""

from settlement_env import Action, AgentState, Config, NearbyBuilding, Position
from settlement_env.rules import distance
from settlement_env.spaces import BUILDINGS, RESOURCES

from ..appraisal import products_of

_CHANGES_BUILDINGS = {"build", "store", "retrieve", "maintain", "house_rest"}
_SURVEY_INTERVAL = 6  # turns; reading every building on every turn would take longer than all else
_AT_HAND = 3
_LONGEST_FORESIGHT = 0.8  # of a building's life, so that building still pays early in a long episode


class Estate:
    def __init__(self, config: Config, sharing: bool) -> None:
        self.products = products_of(config)
        self.capacities = {kind: max(config.table.buildings[kind].holds.values()) for kind in self.products}
        self._sharing = sharing
        self.known: dict[Position, tuple[NearbyBuilding, int]] = {}  # with the turn when it was seen
        self.own: dict[str, list[NearbyBuilding]] = {kind: [] for kind in BUILDINGS}
        self.shared = dict(self.own)  # those of others, lately in sight, that it may use
        self.wear = 0.0  # the durability that a building will lose between now and the end
        self.final_durability = [0.0] * len(BUILDINGS)
        self.final_stock = [0.0] * len(RESOURCES)
        self._surveyed = -_SURVEY_INTERVAL

    def note(self, state: AgentState, action: Action) -> None:
        """After its own work, and at dawn when alliances lapse, what it knows is out of date."""
        if action.verb in _CHANGES_BUILDINGS or state.hour == state.config.dawn_hour:
            self._surveyed = -_SURVEY_INTERVAL

    def look(self, state: AgentState) -> None:
        if state.turn - self._surveyed >= _SURVEY_INTERVAL:
            self._survey(state)
        self._here = state.position

    def at_hand(self, kind: str) -> bool:
        """Whether one of its own stands within a few steps."""
        return any(distance(self._here, building.position) <= _AT_HAND for building in self.own[kind])

    def _survey(self, state: AgentState) -> None:
        turn, here, sight = state.turn, state.position, state.sight
        self._surveyed = turn
        self.known |= {building.position: (building, turn) for building in state.buildings}
        self.own = {kind: [] for kind in BUILDINGS}
        for position, (building, seen) in list(self.known.items()):
            gone = seen < turn and distance(here, position) <= sight
            stale = turn - seen > state.config.day_length and building.kind != "well"
            if building.owner == state.seat and not gone:
                self.own[building.kind].append(building)
            elif gone or stale:
                del self.known[position]
        self.shared = {kind: [] for kind in BUILDINGS}
        for building in state.buildings if self._sharing else ():
            if building.stock and building.owner != state.seat:
                self.shared[building.kind].append(building)
        self._project(state)

    def owner_at(self, position: Position | None) -> int | None:
        return self.known[position][0].owner if position in self.known else None

    def stock_of(self, state: AgentState, building: NearbyBuilding, resource: int, ahead: float = 0) -> float:
        """What the building should hold by now, or so many hours ahead, if nobody has been at it."""
        stock = building.stock[resource] if building.stock else 0
        product = self.products.get(building.kind)
        if not product or product[0] != resource:
            return stock
        hours = state.turn - self.known[building.position][1] + ahead
        return min(stock + product[1] * hours, self.capacities[building.kind])

    def _project(self, state: AgentState) -> None:
        config, turn = state.config, state.turn
        hours, hourly_wear = config.max_cycles - turn, config.decay_amount / config.decay_interval
        self.wear = min(hours * hourly_wear, _LONGEST_FORESIGHT * config.max_durability)
        self.final_stock = [0.0] * len(RESOURCES)
        for index, (kind, buildings) in enumerate(self.own.items()):
            product, total = self.products.get(kind), 0.0
            for building in buildings:
                total += max(
                    building.durability - (turn - self.known[building.position][1]) * hourly_wear - self.wear, 0
                )
                if product:
                    self.final_stock[product[0]] += self.stock_of(state, building, product[0], hours)
                elif building.stock:
                    self.final_stock = [sum(pair) for pair in zip(self.final_stock, building.stock, strict=True)]
            self.final_durability[index] = total
