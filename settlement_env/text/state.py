"""An agent's state as JSON."""

from ..runtime.action import Position, distance
from ..runtime.goods import Goods, by_name
from ..runtime.percept import NearbyAgent, Offer, Percept
from .actions import Json, to_json
from .memories import call_json, last_outcome, memories, messages_received
from .view import ascii_view

RECENT_MEMORIES = 10
_DECIMALS = 3


def state_json(state: Percept) -> Json:
    """All that the agent knows, as plain values. docs/text.md describes each field."""
    config, last = state.config, state.last
    return {
        "turn": state.turn,
        "turns_left": config.max_cycles - state.turn,
        "map_size": list(state.map_size),
        "agent": _own(state),
        "visible_environment": {
            "nearby_agents": [_other(state, other) for other in state.agents],
            "nearby_buildings": [
                {
                    "type": building.kind,
                    **_whereabouts(state, building.position),
                    "owner_id": building.owner,
                    "durability": building.durability,
                    "stock": _inventory(state, building.stock),
                }
                for building in state.buildings
            ],
            "nearby_resources": [
                {"type": deposit.kind, **_whereabouts(state, deposit.position), "amount": deposit.amount}
                for deposit in state.deposits
            ],
            "time_of_day": state.hour,
            "night": state.night,
            "sight": state.sight,
        },
        **_town(state),
        "messages": messages_received(state),
        "recent_memories": list(map(str, memories(state, RECENT_MEMORIES))),
        "local_view": ascii_view(state.observation["observation"], state.position, config.table.vocabulary),
        "last_action": {
            "action": to_json(last.action) if last else None,
            "outcome": last.outcome if last else None,
            "success": last.success if last else True,
            "message": last_outcome(state),
        },
    }


def _town(state: Percept) -> Json:
    """A key for each of these features that the table has."""
    names, market, call = state.config.table.vocabulary, state.market, state.call
    known: Json = {}
    if names.works:
        known["age"] = {
            "number": state.age,
            "great_work": dict(enumerate(names.works, 1)).get(state.age),
            "site_laid_out": state.site_laid_out,
            "site_lacks": by_name(state.site_lacks),
        }
    if names.priced:
        known["market"] = market and {
            "seen_on": market.turn,
            "till": market.till,
            "stock": dict(market.stock),
            "prices": {good: round(market.price(good), 2) for good in market.stock},
        }
    if names.calls:
        known["call"] = call and {
            "from_id": call.caller,
            "turn": call.turn,
            **call_json(call),
            **_whereabouts(state, call.position),
        }
    if civics := state.civics:
        known["institutions"] = {
            "living": list(civics.living),
            "ledger": {str(seat): dict(line) for seat, line in civics.ledger.items()},
            "board": [{"from_id": seat, "turn": turn, "notice": text} for seat, turn, text in civics.board],
            "pledges": [pledge._asdict() for pledge in civics.pledges],
            "treasury": civics.treasury,
            "levy": civics.levy,
            "my_vote": state.vote,
            "owed_to_me": state.owed,
        }
    return known


def _own(state: Percept) -> Json:
    names = state.config.table.vocabulary
    trade = {"practice": state.practice, "may_change_profession_on": state.may_change_profession_on}
    enjoyment = {good: round(level, _DECIMALS) for good, level in state.enjoyment.items()}
    return {
        "id": state.seat,
        "name": f"agent_{state.seat}",
        "alive": state.alive,
        "position": list(state.position),
        "inventory": _inventory(state, state.inventory),
        "energy": state.energy,
        "hours_without_food": state.hours_without_food,
        "hours_without_water": state.hours_without_water,
        "profession": state.profession,
        "level": state.level,
        "borrowed_profession": state.borrowed_profession,
        "effects": sorted(state.effects),
        "gather_yield": {resource: int(state.gather_yield(resource)) for resource in names.found},
        "offer": _offer(state.offer),
        "relationships": {str(seat): regard for seat, regard in state.relationships.items()},
        "landmarks": {name: _whereabouts(state, position) for name, position in state.landmarks.items()},
        "pillars": {name: round(value, _DECIMALS) for name, value in state.pillars.items()},
        "prosperity": round(state.prosperity, _DECIMALS),
        **(trade if names.dealt else {}),
        **({"enjoyment": enjoyment} if enjoyment else {}),
    }


def _other(state: Percept, other: NearbyAgent) -> Json:
    return {
        "id": other.seat,
        **_whereabouts(state, other.position),
        "profession": other.profession,
        "level": other.level,
        "my_regard": other.my_regard,
        "their_regard": other.their_regard,
        "ally": other.ally,
        "inventory": _inventory(state, other.inventory),
        "offer": _offer(other.offer),
    }


def _inventory(state: Percept, units: Goods | None) -> dict[str, int] | None:
    return None if units is None else dict(zip(state.spaces.RESOURCES, units, strict=True))


def _offer(offer: Offer | None) -> Json | None:
    return {"to_id": offer.partner, "offer": by_name(offer.give), "request": by_name(offer.take)} if offer else None


def _whereabouts(state: Percept, position: Position) -> Json:
    far = distance(state.position, position)
    return {"position": list(position), "distance": far, "direction": direction_to(state, position)}


def direction_to(state: Percept, position: Position) -> str:
    dx, dy = position[0] - state.position[0], position[1] - state.position[1]
    # An axis is named unless the other is more than twice as long.
    vertical = ("north" if dy < 0 else "south") if dy and 2 * abs(dy) >= abs(dx) else ""
    horizontal = ("west" if dx < 0 else "east") if dx and 2 * abs(dx) >= abs(dy) else ""
    return vertical + horizontal or "here"
