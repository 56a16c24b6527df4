import pytest

from settlement_env import Action
from settlement_env.engine.data.kinds import Event
from settlement_env.engine.data.reasons import Reason
from tests.helpers import agent, deposit, do, drawn, wait


def amount_at(world, x, y):
    return int(world.cells[y, x, 2])


def gather(resource, x, y):
    return Action("gather", resource, (x, y))


@pytest.mark.parametrize(("way", "end"), [("north", (5, 4)), ("south", (5, 6)), ("east", (6, 5)), ("west", (4, 5))])
def test_a_move_goes_one_cell_for_5_energy(way, end):
    world = drawn(agent(5, 5))
    do(world, Action("move", way))
    assert (world.percept(0).position, world.percept(0).energy) == (end, 95)


@pytest.mark.parametrize(
    ("way", "reason"),
    [("north", Reason.OFF_MAP), ("west", Reason.ON_WATER), ("east", Reason.OCCUPIED), ("south", Reason.OCCUPIED)],
)
def test_the_edge_water_and_things_block_a_move(way, reason):
    world = drawn(agent(1, 0), agent(2, 0), deposit(1, 1, "wood"), map="~..\n...")
    report = do(world, Action("move", way))
    assert (report.outcome, report.reason, world.percept(0).energy) == ("illegal", reason, 100)


def test_too_little_energy_makes_an_action_illegal():
    assert do(drawn(agent(5, 5, energy=4)), Action("move", "north")).reason == Reason.TIRED
    assert do(drawn(agent(5, 5, energy=5)), Action("move", "north")).success


def test_of_two_agents_stepping_onto_one_cell_either_may_win_and_the_other_is_refused():
    wins = 0
    for seed in range(100):
        world = drawn(agent(4, 5), agent(6, 5), seed=seed)
        world.step({0: Action("move", "east"), 1: Action("move", "west")})
        outcomes = [world.percept(seat).last.outcome for seat in (0, 1)]
        assert sorted(outcomes) == ["done", "refused"]
        wins += outcomes[0] == "done"
    assert 35 <= wins <= 65


def test_a_move_onto_an_agent_is_illegal_even_if_it_leaves_that_turn():
    for seed in range(8):
        world = drawn(agent(4, 5), agent(5, 5), seed=seed)
        world.step({0: Action("move", "east"), 1: Action("move", "east")})
        assert world.percept(0).last.outcome == "illegal"


def test_gathering_takes_10_from_an_adjacent_deposit_for_15_energy():
    world = drawn(agent(5, 5), deposit(6, 6, "stone"))
    assert do(world, gather("stone", 6, 6)).moved == (0, 10, 0, 0)
    assert (amount_at(world, 6, 6), world.percept(0).energy) == (90, 85)


def test_gathering_needs_an_adjacent_deposit_of_that_kind():
    world = drawn(agent(5, 5), deposit(6, 6, "stone"), deposit(7, 5, "wood"))
    for action in (gather("wood", 6, 6), gather("wood", 7, 5), gather("wood", 10**9, -(10**9))):
        assert do(world, action).reason == Reason.NO_DEPOSIT


def test_gathering_stops_at_what_can_be_carried():
    world = drawn(agent(5, 5, wood=27), deposit(6, 5, "wood"))
    assert do(world, gather("wood", 6, 5)).moved == (3, 0, 0, 0)
    assert Event.FILLED_UP in [happening.event for happening in world.history[-1].happenings(0)]
    assert do(world, gather("wood", 6, 5)).reason == Reason.NO_ROOM


def test_an_emptied_deposit_is_gone_for_good():
    world = drawn(agent(5, 5), deposit(6, 5, "wood", 7))
    assert do(world, gather("wood", 6, 5)).moved == (7, 0, 0, 0)
    wait(world, 30)
    assert (world.exhausted, world.percept(0).deposits) == (1, ())
    assert "wood" not in world.percept(0).landmarks


def test_a_deposit_regrows_a_tenth_rounded_up_each_dawn_to_its_full_size():
    world = drawn(agent(5, 5), deposit(6, 5, "wood", 55), regrowth_percent=10)
    do(world, gather("wood", 6, 5))
    wait(world, 22)
    assert amount_at(world, 6, 5) == 45
    wait(world, 1)
    assert amount_at(world, 6, 5) == 51
    wait(world, 24)
    assert amount_at(world, 6, 5) == 55


def test_each_dawn_a_deposit_that_fits_the_terrain_appears_for_every_four_agents():
    founders = [agent(15 + seat, 20) for seat in range(8)]
    world = drawn(*founders, map="\n".join(["^" * 40] * 40), agents_per_new_deposit=4)
    wait(world, 24)
    new = [happening for happening in world.history[-1].happenings() if happening.event == Event.SPROUTED]
    assert len(new) == 2
    for _, _, _, x, y, _ in new:
        assert world.cells[y, x, 1] == 2 and 50 <= amount_at(world, x, y) <= 200
        assert abs(world.positions - (x, y)).max(axis=1).min() <= 8


def test_a_new_deposit_never_blocks_a_passage():
    world = drawn(agent(2, 1), map="~~~~~~~\n.ttttt.\n~~~~~~~", agents_per_new_deposit=1, thirst_hours=999)
    wait(world, 240)
    assert not world.cells[1, 3:5, 1].any()


def test_where_skills_differ_half_gather_wood_poorly_and_half_stone():
    world = drawn(agent(1, 1), agent(9, 9), unskilled_gather_amount=1)
    yields = [(world.percept(seat).gather_yield("wood"), world.percept(seat).gather_yield("stone")) for seat in (0, 1)]
    assert sorted(yields) == [(1, 10), (10, 1)]
