import random

import numpy as np
import pytest

from settlement_env import Action, load_scenario
from settlement_env.engine.data.reasons import Reason
from settlement_env.scenarios.files import parse_scenario
from tests.helpers import do, wait
from tests.republic import DAY, conduct, fine, pledge, post, purses, republic, vote
from tests.town import WORK, deliver

NO_LEVY = {"in_force": ["ledger", "board", "pledges", "fines"]}


def test_a_pledge_that_is_kept_returns_its_stake():
    world = republic(50, 50, **NO_LEVY)
    do(world, pledge(10, stake=20))
    assert purses(world) == [30, 50] and world.civics.pledges == ((0, 10, 10, 20, 0, DAY),)
    do(world, deliver(stone=6))
    assert world.civics.pledges[0].to_deliver == 4
    do(world, deliver(stone=6))
    assert purses(world) == [50, 50] and not world.civics.pledges
    assert world.civics.ledger[0] == {
        "delivered": 12,
        "pledged": 10,
        "kept": 10,
        "broken": 0,
        "fined": 0,
        "was_fined": 0,
    }


@pytest.mark.parametrize(("forfeits", "treasury"), [("treasury", 20), ("destroyed", 0)])
def test_a_pledge_that_falls_due_forfeits_its_stake(forfeits, treasury):
    world = republic(50, 50, forfeits=forfeits, **NO_LEVY)
    do(world, pledge(10, stake=20, days=2))
    wait(world, 2 * DAY - 2)
    assert world.civics.pledges
    wait(world, 1)
    assert (purses(world), world.civics.treasury, conduct(world, "broken")) == ([30, 50], treasury, [10, 0])


def test_a_pledge_that_never_bound_costs_nothing():
    world = republic(50, 50, **NO_LEVY)
    world.step({0: pledge(10, stake=20, total=11), 1: pledge(10, stake=5, total=10)})
    assert [each.waits_for for each in world.civics.pledges] == [11, 10]
    wait(world, DAY)
    assert purses(world) == [50, 50] and conduct(world, "broken") == [0, 0]


@pytest.mark.parametrize("seed", range(4))
def test_pledges_that_wait_for_each_other_bind_together_in_any_order(seed):
    world = republic(50, 50, 50, 50, seed=seed)
    world.step({0: pledge(5, total=11), 1: pledge(6, total=10), 2: pledge(5, total=5), 3: pledge(9, total=17)})
    assert [each.waits_for for each in world.civics.pledges] == [0, 0, 0, 1]


def test_a_pledge_counts_toward_one_that_waits_even_after_it_is_kept():
    world = republic(50, 50, 50)
    world.step({0: pledge(5, days=2, total=10), 1: pledge(5)})
    do(world, deliver(stone=5), seat=1)
    do(world, pledge(5), seat=2)
    assert [(each.seat, each.waits_for) for each in world.civics.pledges] == [(0, 0), (2, 0)]


def test_all_are_released_once_the_site_has_its_goods():
    world = republic(50, 50, 50, **NO_LEVY)
    do(world, pledge(10, stake=20))
    world.step({1: deliver(stone=20), 2: deliver(stone=20)})
    assert purses(world) == [50] * 3 and conduct(world, "broken") == conduct(world, "kept") == [0] * 3
    assert do(world, pledge(1)).reason == Reason.NOTHING_TO_PLEDGE


def test_a_stake_is_forfeit_at_a_death_and_returned_at_the_end():
    dying = republic(50, 50, config={"thirst_hours": 2}, **NO_LEVY)
    dying.step({0: pledge(10, stake=20), 1: pledge(10, stake=7, total=99)})
    wait(dying, 1)
    assert (dying.civics.treasury, conduct(dying, "broken"), purses(dying)) == (20, [10, 0], [0, 0])
    ending = republic(50, config={"max_cycles": 2}, **NO_LEVY)
    do(ending, pledge(10, stake=20))
    wait(ending, 1)
    assert purses(ending) == [50] and conduct(ending, "broken") == [0]


def test_a_fine_takes_what_there_is_and_is_paid_for_in_full():
    world = republic(50, 100, 4, 0, **NO_LEVY)
    for seat in (1, 2, 3):
        assert do(world, fine(seat, 5)).success
    assert purses(world) == [35, 85, 0, 0] and world.civics.treasury == 34
    assert conduct(world, "fined") == [15, 0, 0, 0] and conduct(world, "was_fined") == [0, 15, 4, 0]


def test_of_two_who_fine_each_other_to_nothing_the_slower_is_refused():
    world = republic(10, 10)
    world.step({0: fine(1, 10), 1: fine(0, 10)})
    assert sorted(report.outcome for report in world.history[-1].reports().values()) == ["done", "refused"]
    assert purses(world) == [0, 0] and world.civics.treasury == 20


def test_a_stake_hides_nothing_from_a_fine_or_the_levy():
    world = republic(100, 100)
    do(world, pledge(1, stake=100, days=2, total=999))
    do(world, fine(0, 10), seat=1)
    wait(world, DAY - 2)
    assert world.civics.pledges[0].stake == 63 and conduct(world, "tax_paid") == [7, 9]


@pytest.mark.parametrize(("votes", "rate"), [((0, 50, 20), 20), ((0, 50, 20, 30), 20), ((50, 50, 0, 0), 0), ((7,), 7)])
def test_the_levy_is_the_median_vote_and_the_lower_in_a_tie(votes, rate):
    world = republic(*[100] * len(votes))
    world.step({seat: vote(each) for seat, each in enumerate(votes)})
    wait(world, DAY - 1)
    assert world.civics.levy == rate and purses(world) == [100 - rate] * len(votes)
    assert world.civics.treasury == rate * len(votes)


def test_the_bounty_is_paid_as_far_as_the_treasury_goes_and_held_until_there_is_room():
    world = republic(253, 0, treasury=14, bounty=200)
    do(world, deliver(stone=5))
    assert (purses(world), world.percept(0).owed) == ([255, 0], 8)
    do(world, deliver(stone=5), seat=1)
    assert do(world, deliver(stone=5), seat=1).success
    assert conduct(world, "bounty_received") == [10, 4] and world.civics.treasury == 0
    wait(world, 1)
    assert conduct(world, "tax_paid") == [26, 0] and (purses(world), world.percept(0).owed) == ([237, 4], 0)


def test_the_levy_ends_with_the_last_great_work():
    world = republic(100, 100)
    world.core.state.age = 3
    wait(world, DAY)
    assert purses(world) == [100, 100]


def test_notices_are_limited_in_length_and_number_and_stay_whole():
    world = republic(0, 0, notices=3, notices_a_day=2)
    long = "x" * world.config.message_limit
    assert do(world, post(long + "x")).reason == Reason.MESSAGE_TOO_LONG
    assert [do(world, post(text)).reason for text in ("a", long, "c")] == [
        Reason.OK,
        Reason.OK,
        Reason.TOO_MANY_NOTICES,
    ]
    for seat, text in ((0, "d"), (1, ""), (1, "e")):
        assert do(world, post(text), seat).success
    wait(world, 2 * world.config.memory_limit)
    assert world.percept(1).civics.board == ((0, 2, long), (0, 4, "d"), (1, 6, "e"))
    world.reset()
    assert world.civics.board == ()


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (pledge(0), Reason.BAD_PLEDGE),
        (pledge(2**30), Reason.BAD_PLEDGE),
        (pledge(1, days=4), Reason.BAD_PLEDGE),
        (pledge(1, stake=51), Reason.LACKS_MONEY),
        (fine(0, 1), Reason.NOBODY_TO_FINE),
        (fine(9, 1), Reason.NOBODY_TO_FINE),
        (fine(1, 0), Reason.FREE_FINE),
        (fine(1, 2**30), Reason.LACKS_MONEY),
        (vote(101), Reason.BAD_RATE),
        (vote(10), Reason.SAME_VOTE),
    ],
)
def test_bad_terms_are_illegal(action, reason):
    world = republic(50, 50)
    assert world.check(0, action) == reason
    assert do(world, action)[1:3] == ("illegal", reason) and purses(world) == [50, 50]


@pytest.mark.parametrize(
    ("name", "verb"), [("board", "post"), ("pledges", "pledge"), ("fines", "fine"), ("levy", "vote")]
)
def test_each_institution_alone_allows_only_its_own_verb_in_the_same_spaces(name, verb):
    world = republic(50, 50, in_force=name)
    assert world.scenario.spaces is load_scenario("republic").spaces
    assert {each.verb for each in world.percept(0).legal_actions} & {"post", "pledge", "fine", "vote"} == {verb}
    assert world.civics.ledger == {}


def test_a_fixed_levy_takes_no_votes():
    assert do(republic(50, voted=False), vote(0)).reason == Reason.FIXED_LEVY


@pytest.mark.parametrize("in_force", [["ledger"], []])
def test_a_network_sees_the_ledger_just_when_it_is_in_force(in_force):
    world = republic(0, 0, 0, in_force=in_force)
    do(world, deliver(stone=25))
    status = dict(zip(world.scenario.spaces.STATUS_FIELDS, world.percept(1).observation["status"], strict=True))
    assert [status[f"founder_{line}_alive"] for line in range(4)] == [1, 1, 1, 0]
    assert [status[f"founder_{line}_delivered"] for line in range(3)] == pytest.approx([0, 0, len(in_force) / 3])


@pytest.mark.parametrize("seed", range(6))
def test_money_is_conserved_but_for_what_is_destroyed_whatever_is_done_at_once(seed):
    rng, destroys = random.Random(seed), seed % 2
    world = republic(250, 60, 5, 0, seed=seed, forfeits=("treasury", "destroyed")[destroys], bounty=300, treasury=9)
    lost, seen = 0, set()
    for _ in range(150):
        choices = (
            lambda: pledge(rng.randint(1, 6), rng.randint(0, 30), rng.randint(1, 3), rng.choice((0, 0, 4, 9))),
            lambda: fine(rng.randrange(4), rng.randint(1, 2)),
            lambda: vote(rng.randint(0, 12)),
            lambda: deliver(stone=1) if rng.random() < 0.3 else WORK,
            lambda: Action("trade", partner=rng.randrange(4), give={"coins": 3}),
        )
        world.step({seat: rng.choice(choices)() for seat in range(4)})
        for event, _, _, x, _, detail in world.history[-1].happenings():
            lost += {"FINED": x + detail, "BROKE_PLEDGE": x}.get(event.name, 0) * destroys
            seen.add(event.name)
        held = np.array([purses(world), world.agents["stake"], world.agents["owed"]])
        assert held.min() >= 0 and held[0].max() <= 255 and world.civics.treasury >= 0
        assert held.sum() + world.civics.treasury + lost == 324
        assert world.agents["inventory"][:, 1].sum() + sum(conduct(world, "delivered")) == 120
    assert seen >= {"FINED", "BROKE_PLEDGE", "RELEASED", "TAXED", "REWARDED"}


@pytest.mark.parametrize(
    ("base", "line", "cause"),
    [
        ("town", 'in_force = ["ledgr"]', r"line 3: economy.institutions.in_force\[0\]: .* did you mean 'ledger'"),
        ("town", 'in_force = ["levy", "levy"]', "line 3: economy.institutions.in_force: a name is given twice"),
        ("town", "levy = 101", "line 3: economy.institutions.levy: .* less than or equal to 100"),
        ("town", "stakes = 3", "did you mean 'stake'"),
        ("town", 'own = { function = "tax", rule = "A tax." }', "own.function: give a function, or its name"),
        ("town", 'own = { function = "a:tax" }', "own.rule: is required"),
        ("town", "[economy.goods]\ncoins = { carry = 20, start = 0 }", "institutions.stake: nobody can carry 30 coins"),
        ("village", "levy = 5", "line 2: economy.institutions: .* great works, and the table has none"),
    ],
)
def test_a_bad_section_is_refused_with_its_key_and_the_cause(base, line, cause):
    with pytest.raises(ValueError, match=cause):
        parse_scenario(f'extends = "{base}"\n[economy.institutions]\n{line}')
