import pytest

from settlement_env import Action
from settlement_env.engine.data.kinds import Event
from settlement_env.engine.data.reasons import Reason
from tests.helpers import agent, building, deposit, do, drawn, wait

WIDE = "\n".join(["." * 40] * 11)


def say(kind="social", text="hello", to=1):
    return Action("communicate", kind, partner=to, message=text)


def test_a_message_costs_2_and_is_seen_next_turn_only():
    world = drawn(agent(5, 5), agent(10, 10))
    do(world, say("request_help"))
    assert (world.percept(0).energy, world.percept(1).agents[0].said) == (98, "request_help")
    wait(world, 1)
    assert world.percept(1).agents[0].said is None


def test_a_listener_is_within_5_and_in_sight():
    assert do(drawn(agent(5, 5, profession="explorer"), agent(11, 5)), say()).reason == Reason.TOO_FAR
    world = drawn(agent(5, 5), agent(9, 5))
    wait(world, 12)
    assert do(world, say()).reason == Reason.NO_PARTNER


def test_a_message_has_200_characters_at_most():
    world = drawn(agent(5, 5), agent(6, 5))
    assert do(world, say(text="💧" * 200)).success
    assert do(world, say(text="a" * 201)).reason == Reason.MESSAGE_TOO_LONG


@pytest.mark.parametrize(("kind", "learned"), [("share_info", (1, 5)), ("social", None)])
def test_sharing_info_passes_on_new_landmarks(kind, learned):
    world = drawn(agent(5, 5), agent(10, 5), building(1, 5, "well"), map=WIDE)
    do(world, say(kind))
    assert world.percept(1).landmarks.get("well") == learned


def test_sharing_info_leaves_a_nearer_landmark_alone():
    world = drawn(agent(5, 5), agent(10, 5), deposit(1, 5, "wood"), deposit(15, 5, "wood"), map=WIDE)
    do(world, Action("move", "west"), seat=1)
    do(world, say("share_info"))
    assert world.percept(1).landmarks["wood"] == (15, 5)


def test_regard_counts_each_kind_of_favour_once_a_day_and_fades_at_dawn():
    world = drawn(agent(5, 5), agent(6, 5), message_regard=2, social_regard=0, regard_fade=1)
    do(world, say())
    do(world, say())
    assert (world.regard[1, 0], world.regard[0, 1]) == (2, 0)
    wait(world, 22)
    assert world.regard[1, 0] == 1
    do(world, say())
    assert world.regard[1, 0] == 3


def test_a_social_message_earns_extra_regard_once_a_day():
    world = drawn(agent(5, 5), agent(6, 5), message_regard=2, social_regard=6)
    do(world, Action("communicate", "share_info", partner=1))
    assert world.regard[1, 0] == 2
    for _ in range(2):
        do(world, Action("communicate", "social", partner=1))
        assert world.regard[1, 0] == 8


def test_two_agents_who_both_hold_enough_regard_are_allies_until_it_fades():
    world = drawn(agent(5, 5), agent(6, 5), message_regard=30, social_regard=0, ally_regard=30)
    do(world, say())
    assert not world.percept(0).agents[0].ally
    do(world, say(to=0), seat=1)
    assert world.percept(0).agents[0].ally
    wait(world, 22)
    assert Event.ESTRANGED in [happening.event for happening in world.history[-1].happenings()]


def test_regard_stops_at_its_limit():
    world = drawn(agent(5, 5), agent(6, 5), message_regard=500)
    do(world, say())
    assert world.regard[1, 0] == 100


def test_an_agent_specializes_once_a_day_in_a_profession_that_it_lacks():
    world = drawn(agent(5, 5, profession="farmer"))
    assert do(world, Action("specialize", "farmer")).reason == Reason.ALREADY_HELD
    do(world, Action("specialize", "builder"))
    me = world.percept(0)
    assert (me.profession, me.level, me.energy) == ("builder", 1, 90)
    assert do(world, Action("specialize", "trader")).reason == Reason.ONCE_A_DAY
    wait(world, 21)
    assert do(world, Action("specialize", "trader")).success


def test_a_builder_pays_a_quarter_less_rounded_up():
    world = drawn(agent(5, 5, profession="builder", wood=30, stone=30))
    assert do(world, Action("build", "farm", (6, 5))).moved == (-6, -3, 0, 0)


def test_a_farmer_gathers_half_as_much_food_again():
    world = drawn(agent(5, 5, profession="farmer"), deposit(6, 5, "food"), deposit(4, 5, "wood"))
    assert do(world, Action("gather", "food", (6, 5))).moved == (0, 0, 15, 0)
    assert do(world, Action("gather", "wood", (4, 5))).moved == (10, 0, 0, 0)


def test_an_explorer_sees_2_farther_and_knows_what_lies_beyond_the_window():
    me = drawn(agent(5, 5, profession="explorer"), agent(12, 5), building(5, 12, "market")).percept(0)
    assert (me.sight, me.agents[0].seat, me.landmarks["market"]) == (7, 1, (5, 12))


def test_training_with_a_mentor_adds_half_the_bonus_once_a_day_up_to_level_3():
    world = drawn(agent(5, 5, profession="farmer"), agent(8, 5, profession="farmer"), level_bonus=50, max_level=3)
    train = Action("train", partner=1)
    for harvest in (17, 20):
        assert do(world, train).success
        assert world.percept(0).gather_yield("food") == harvest
        assert do(world, train).reason == Reason.ONCE_A_DAY
        wait(world, 22)
    assert do(world, train).reason == Reason.TOP_LEVEL


def test_a_mentor_shares_the_profession_and_a_collaborator_does_not():
    world = drawn(agent(5, 5, profession="farmer"), agent(6, 5, profession="farmer"), agent(4, 5))
    assert world.check(0, Action("train", partner=2)) == Reason.NOT_A_MENTOR
    assert world.check(0, Action("collaborate", partner=1)) == Reason.NOT_A_COMPLEMENT
    assert world.check(0, Action("collaborate", partner=2)) == Reason.NOT_A_COMPLEMENT
    assert world.check(2, Action("collaborate", partner=0)) == Reason.NO_PROFESSION


def test_collaborators_both_get_both_bonuses_for_a_while():
    world = drawn(agent(5, 5, profession="farmer"), agent(6, 5, profession="explorer"), collaboration_turns=24)
    do(world, Action("collaborate", partner=1))
    wait(world, 23)
    assert (world.percept(0).sight, world.percept(1).gather_yield("food")) == (7, 15)
    wait(world, 1)
    assert (world.percept(0).sight, world.percept(1).gather_yield("food")) == (5, 10)


def test_a_collaboration_replaces_the_last():
    world = drawn(*(agent(5 + seat, 5, profession=job) for seat, job in enumerate(["farmer", "explorer", "builder"])))
    do(world, Action("collaborate", partner=1))
    do(world, Action("collaborate", partner=2))
    assert (world.percept(0).borrowed_profession, world.percept(0).sight) == ("builder", 5)
