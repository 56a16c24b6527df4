"""Each job on a small drawn map."""

import pytest

from settlement_env import Action, Job
from settlement_env.runtime.goods import by_name
from tests.helpers import agent, building, deposit
from tests.town import MARKET, SITE, public, town


def do(world, job, seat=0):
    """Play until that seat's job ends, and return its report."""
    world.step({seat: job})
    while seat in world.busy:
        world.step({})
    return world.job_view(seat).report


def held(world, seat=0):
    return by_name(world.percept(seat).inventory)


def rows(world, seat=0):
    world.use_jobs(seat)
    return world.percept(seat).jobs


def test_fetching_brings_a_load_and_spares_the_deposit():
    world = town(agent(1, 1), deposit(5, 1, "wood", 25), deposit(1, 6, "wood", 100), regrowth_percent=0)
    assert rows(world)["fetch_wood"].goods["wood"] == 30
    report = do(world, Job("fetch_wood"))
    assert (report.outcome, report.moved["wood"], held(world)["wood"], world.exhausted) == ("done", 30, 30, 0)
    assert "fetch_wood" not in rows(world)


def test_an_amount_ends_a_job_early():
    world = town(agent(1, 1), deposit(3, 1, "wood"))
    assert do(world, Job("fetch_wood", amount=10)).moved["wood"] == 10 and world.turn == 2


@pytest.mark.parametrize("position", [None, (9, 9)])
def test_building_gathers_the_cost_and_finds_a_legal_place(position):
    world = town(agent(5, 5), deposit(2, 5, "wood"), deposit(5, 2, "stone"))
    assert do(world, Job("build_sawmill", position=position)).outcome == "done"
    (built,) = world.buildings
    assert position in (None, (built.x, built.y)) and rows(world)["build_sawmill"].owned == 1


def test_working_gets_the_inputs_and_goes_on_until_they_run_out():
    world = town(agent(5, 5, None, "builder"), deposit(2, 5, "wood"), public((8, 5), "sawmill"), max_level=1)
    promised = rows(world)["work_sawmill"]
    report = do(world, Job("work_sawmill"))
    assert (report.outcome, held(world)) == ("done", {"planks": promised.goods["planks"], "coins": 100})
    assert promised.goods["planks"] == 10 and world.turn == pytest.approx(promised.turns, abs=4)


def test_a_call_interrupts_one_who_could_answer_it_and_the_crew_then_works():
    farmers = agent(5, 5, None, "farmer", food=9, wood=3), agent(12, 5, None, "farmer", food=9, wood=3)
    world = town(*farmers, agent(12, 7, None, "trader"), public((4, 5), "bakery"), max_level=1)
    world.step({0: Job("work_bakery", amount=3), 1: Job("idle"), 2: Job("idle")})
    assert world.deciding == [1] and world.job_view(1).report.outcome == "call"
    assert do(world, Job("answer"), 1).moved["bread"] == held(world)["bread"] == 3


def test_a_crew_that_never_comes_ends_the_job_after_a_day():
    world = town(agent(5, 5, None, "farmer", food=30, wood=10), public((4, 5), "bakery"))
    assert do(world, Job("work_bakery")).outcome == "no_crew" and world.turn == world.config.day_length
    assert rows(world)["work_bakery"].failed == 1


def test_delivering_and_finishing_raise_a_great_work_and_the_new_age_interrupts_the_rest():
    world = town(agent(3, 6, stone=9), agent(9, 6), agent(12, 12), public(SITE, "hall", planks=4))
    assert "finish" not in rows(world) and "deliver_stone" in rows(world)
    assert do(world, Job("deliver_stone")).moved["stone"] == -6
    world.step({0: Job("finish"), 1: Job("finish"), 2: Job("explore")})
    while world.age == 1 and world.turn < 20:
        world.step({2: Job("continue")})
    assert [world.job_view(seat).report.outcome for seat in range(3)] == ["done", "done", "new_age"]


def test_a_deal_is_for_one_lot_and_keeps_to_a_price_limit():
    world = town(agent(8, 4, bread=12), public(MARKET, "market"))
    promised = rows(world)["sell_bread"].goods
    assert do(world, Job("sell_bread")).moved == promised and promised["bread"] == -5
    assert do(world, Job("buy_bread", price_limit=1)).outcome == "no_deal"
    assert do(world, Job("buy_bread", amount=2)).moved["bread"] == 2


def test_a_gift_reaches_the_partner_that_it_names():
    world = town(agent(1, 1, bread=12), agent(2, 1), agent(6, 4))
    assert do(world, Job("give_bread", amount=7, partner=2)).outcome == "done"
    assert [held(world, seat).get("bread") for seat in range(3)] == [5, None, 7]


@pytest.mark.parametrize(("answer", "outcome", "bread"), [("accept", "done", 1), ("decline", "refused", None)])
def test_an_offer_interrupts_its_partner_and_the_answer_ends_the_swap(answer, outcome, bread):
    world = town(agent(1, 1), agent(5, 4, bread=3))
    world.step({0: Job("swap", partner=1, give={"coins": 9}, take={"bread": 1}), 1: Job("idle")})
    while 1 in world.busy:
        world.step({})
    assert world.job_view(1).report.outcome == "offer" and rows(world, 1)["accept"].goods == {"coins": 9, "bread": -1}
    do(world, Job(answer), 1)
    assert (world.job_view(0).report.outcome, held(world).get("bread")) == (outcome, bread)


def test_words_go_with_a_job_and_interrupt_their_listener_who_can_continue():
    world = town(agent(1, 1), agent(3, 3), deposit(8, 3, "wood"))
    world.step({0: Job("idle", message="Hello", listener=1), 1: Job("fetch_wood")})
    assert world.history[-1].report(0).action == Action("communicate", "social", partner=1, message="Hello")
    assert world.deciding == [1] and world.job_view(1).report.outcome == "words"
    report = do(world, Job("continue"), 1)
    assert (report.job.name, report.outcome, report.moved["wood"]) == ("fetch_wood", "done", 30)


def test_repairing_mends_its_own_building():
    world = town(agent(1, 1), building(5, 1, "house", durability=30), repair_amount=35, decay_amount=0)
    assert rows(world)["repair"].wear == 70
    assert do(world, Job("repair")).outcome == "done" and world.buildings[0].durability == 100


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("continue", "nothing_to_continue"),
        ("build_kiln", "later_age"),
        ("work_bakery", "wrong_profession"),
        ("work_sawmill", "no_building"),
        ("deliver_stone", "no_site"),
        ("answer", "no_call"),
        ("sell_bread", "lacks_goods"),
        ("fetch_bread", "no_source"),
        ("accept", "no_offer"),
    ],
)
def test_an_impossible_job_is_masked_says_why_and_costs_one_turn(name, outcome):
    world = town(agent(1, 1, None, "builder"))
    assert name not in rows(world)
    report = do(world, Job(name))
    assert (report.outcome, report.possible, world.turn) == (outcome, False, 1)


def test_a_job_that_is_blocked_ends_after_three_turns():
    world = town(agent(0, 0), agent(1, 0), map="....")
    assert do(world, Job("go_to", position=(3, 0))).outcome == "blocked" and world.turn == 3


def test_two_who_meet_head_on_get_past_each_other():
    world = town(agent(0, 0), agent(7, 0), map="........\n........")
    world.step({0: Job("go_to", position=(7, 1)), 1: Job("go_to", position=(0, 1))})
    while world.busy:
        world.step({})
    assert world.positions.tolist() == [[7, 1], [0, 1]] and world.turn <= 12


def test_one_who_knows_of_no_water_digs_a_well_whatever_its_job():
    land = deposit(2, 5, "wood"), deposit(5, 2, "stone"), deposit(7, 7, "food")
    world = town(agent(5, 5), *land, thirst_hours=40, hunger_hours=24, meal_interval=3, max_cycles=120)
    while not world.over:
        do(world, Job("idle"))
    assert world.living == [0] and len(world.buildings) == 1


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (Job("fetch_wod"), "did you mean 'fetch_wood'"),
        (Job("fetch_wood", partner=1), "takes no partner"),
        (Job("fetch_wood", amount=0), "amount must be"),
        (Job("go_to", position=(1,)), "position must be"),
        (Job("swap", partner=1), "needs a partner, and goods"),
        (Job("buy_wood", price_limit="cheap"), "price_limit must be a number"),
        (Job("idle", message=3), "a message is text"),
        (Job("idle", without=("slep",)), "did you mean 'sleep'"),
    ],
)
def test_a_malformed_job_is_refused_with_the_cause_and_changes_nothing(job, cause):
    world = town(agent(1, 1), agent(3, 3))
    with pytest.raises(ValueError, match=cause):
        world.step({0: job, 1: Job("idle")})
    assert (world.turn, world.busy) == (0, [])
