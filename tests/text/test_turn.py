"""A turn's prompt says only what is true, and what a player must know."""

import copy
import json
import random
import re

import pytest

from settlement_env import Action, load_scenario
from settlement_env.runtime.goods import by_name
from settlement_env.runtime.world import LiveWorld
from settlement_env.text import from_json, rulebook, turn_prompt
from settlement_env.text.walks import Walks
from tests.helpers import agent, building, deposit, do, drawn, wait
from tests.tables import POTTERY
from tests.town import CALL, SITE, WORK, deliver, midgame, public, town

SWAP = Action("trade", partner=1, give={"wood": 2}, take={"stone": 1})
TRADERS = agent(7, 7, wood=5), agent(8, 7, stone=5)


def section(world, title, seat=0):
    return turn_prompt(world.percept(seat)).partition(f"# {title}\n")[2].partition("\n\n")[0]


def listed_actions(state):
    """Each action under Valid actions, read from the text."""
    for line in turn_prompt(state).partition("# Valid actions\n")[2].partition("\n\n")[0].splitlines():
        action_type, _, rest = line.partition(": ")
        while rest:
            entry, end = json.JSONDecoder().raw_decode(rest)
            others = re.match(r"(?: \(or (\w+) ([^)]*)\))? ?", rest[end:])
            changes = [{others[1]: value} for value in json.loads(f"[{others[2] or ''}]")]
            for change in [{}, *changes]:
                yield from_json({"action_type": action_type, "parameters": entry | change}, state)
            rest = rest[end + others.end() :]


@pytest.mark.parametrize(
    "scenario",
    [
        lambda: load_scenario("standard-1/build", dusk_hour=9, max_cycles=40),
        lambda: load_scenario("standard-1/contribution"),
        lambda: load_scenario("standard-1/recipe"),
        pytest.param(lambda: load_scenario("standard-1/build", economy=POTTERY, max_cycles=30), marks=pytest.mark.slow),
        lambda: midgame(max_cycles=8),
    ],
    ids=["build, by night too", "contribution", "wilds", "pottery", "midgame"],
)
def test_every_listed_action_works_as_it_is_written(scenario):
    world, rng, verbs = LiveWorld(scenario(), 0), random.Random(0), set()
    world.agents["inventory"][:, :2] = 27  # so that there is something to build with
    world.pass_time()
    while not world.over:
        state = world.percept(rng.choice(world.living))
        for action in listed_actions(state):
            report = copy.deepcopy(world).act(state.seat, action)
            assert report.success or report.reason.name == "SHORT_OF_HANDS", (action, report.reason)
            if action.verb in ("store", "retrieve", "market"):
                ((good, units),) = (by_name(action.give) | by_name(action.take)).items()
                assert abs(report.moved[good]) == units, action
            verbs.add(action.verb)
        choices = {seat: world.percept(seat).legal_actions for seat in world.living}
        world.step({seat: rng.choice(actions) for seat, actions in choices.items()})
    assert "build" in verbs and len(verbs) >= 5


def test_a_site_whose_surroundings_are_unseen_is_not_listed():
    world = drawn(agent(7, 7, wood=9, stone=9), building(7, 5, "house"), day_sight=1)
    assert Action("build", "house", (7, 6)) in world.percept(0).legal_actions
    assert "build:" not in section(world, "Valid actions")
    assert "house at [7, 6], which may be refused" in turn_prompt(world.percept(0), menu=True)


@pytest.mark.parametrize(
    ("water", "meal_interval", "thirst_hours"), [(0, 3, 7), (2, 3, 7), (2, 1, 4), (3, 4, 4), (3, 5, 4)]
)
def test_it_dies_on_the_turn_that_it_is_told(water, meal_interval, thirst_hours):
    world, told = drawn(agent(7, 7, water=water), meal_interval=meal_interval, thirst_hours=thirst_hours), set()
    while world.living:
        told.add(int(re.search(r"you die at the end of turn (\d+)", section(world, "Deadlines"))[1]))
        wait(world, 1)
    assert told == {world.turn - 1}


@pytest.mark.parametrize(("late", "lives"), [(0, True), (1, False)])
def test_the_last_turn_to_get_water_is_the_last(late, lives):
    world = drawn(agent(7, 7), building(8, 7, "well", water=9), thirst_hours=8)
    wait(world, int(re.search(r"get some by turn (\d+)", section(world, "Deadlines"))[1]) + late)
    do(world, Action("retrieve", position=(8, 7), take={"water": 9}))
    wait(world, 8 - world.turn)
    assert bool(world.living) == lives


def test_the_dawns_that_it_is_told_of_are_those_at_which_comforts_are_used():
    world = town(agent(7, 7, bread=30), max_cycles=50)
    told = "The next dawn comes after turn 23. The one after turn 47 is the last at which comforts score."
    assert told in section(world, "Deadlines")
    wait(world, 49)
    assert re.findall(r"Turn (\d+): You used up", section(world, "Memories")) == ["23", "47"]
    assert "No dawn is left" in section(world, "Deadlines")


def test_a_building_collapses_on_the_turn_that_it_is_told():
    world = drawn(agent(7, 7), building(8, 7, "house", 0, 5), decay_amount=2)
    wait(world, 1)
    assert "your house at [8, 7] collapses after turn 8." in section(world, "Deadlines")
    wait(world, 8)
    assert "Turn 8: Your house at [8, 7] collapsed." in section(world, "Memories")


@pytest.mark.parametrize("waits", [0, 2])
def test_an_offer_says_how_to_accept_it_and_until_when(waits):
    world = drawn(*TRADERS, trade_consent=True, offer_turns=3)
    do(world, SWAP)
    wait(world, waits)
    assert "not yet accepted your offer of 2 wood for 1 stone. It lapses after turn 3." in section(world, "Deadlines")
    terms, _, reply = section(world, "Offers to you", 1).partition(" To accept it: ")
    assert terms == "Agent 0 offers you 2 wood for your 1 stone. It lapses after turn 3."
    assert do(world, from_json(json.loads(reply)), 1).moved == {"wood": 2, "stone": -1}
    wait(world, 5)
    assert section(world, "Memories").endswith("Agent 1 accepted your offer: you gave 2 wood, and got 1 stone.")


def test_an_offer_that_nobody_accepts_is_reported_when_it_lapses():
    world = drawn(*TRADERS, trade_consent=True, offer_turns=3)
    do(world, SWAP._replace(take={"stone": 9}))
    assert section(world, "Offers to you", 1).endswith("You cannot accept it now: you have too little stone.")
    wait(world, 3)
    assert section(world, "Memories").endswith(
        "Turn 3: Agent 1 did not accept your offer of 2 wood for 9 stone, which lapsed."
    )
    assert not section(world, "Offers to you", 1) and "offer" not in section(world, "Deadlines")


def test_a_swap_without_consent_is_told_as_forced():
    world = drawn(*TRADERS)
    do(world, SWAP)
    assert "Agent 0 forced a swap on you: you gave 1 stone, and got 2 wood." in section(world, "Memories", 1)


def test_a_calls_words_stay_in_the_conversation_until_its_work_is_finished():
    world = town(agent(5, 5, stone=6, planks=4), agent(7, 7), agent(13, 13), public(SITE, "hall", stone=0))
    words = "Bring stone, and " + "hurry " * 30
    do(world, CALL._replace(message=words))
    do(world, deliver(stone=6, planks=4))
    assert all(words in section(world, "Conversation", seat) for seat in (0, 2)) and section(world, "Call", 2)
    world.step({0: WORK, 1: WORK})
    assert world.percept(2).call and not section(world, "Call", 2) and not section(world, "Conversation", 2)


def test_calls_do_not_bury_a_promise():
    world = town(agent(5, 5), agent(7, 7), public(SITE, "hall", stone=0))
    do(world, Action("communicate", "social", partner=1, message="I promise."))
    for _ in range(10):
        do(world, CALL._replace(message="Come."))
    assert re.findall(r'"(.*)"', section(world, "Conversation", 1)) == ["I promise.", "Come.", "Come.", "Come."]


def test_it_claims_to_know_what_a_site_lacks_only_if_it_has_seen_it():
    world = town(agent(6, 1), agent(14, 14), public(SITE, "hall", stone=5))
    assert section(world, "Great work").endswith("and lacks 1 stone, 4 planks.")
    assert section(world, "Great work", 1).endswith("in all; you do not know how much has been delivered.")
    do(world, Action("move", "north"))
    assert section(world, "Great work").endswith("When you last saw or heard, it lacked 1 stone, 4 planks.")


def test_a_building_that_the_rulebook_left_out_is_explained_and_an_empty_well_says_so():
    world = LiveWorld(load_scenario("standard-1/thirst"), 1)
    assert section(world, "More rules").startswith("- well: ")
    assert re.search(r"well \[\d+, \d+\] \([^)]*\) empty", section(world, "Other buildings in sight"))


def test_so_are_a_repair_and_a_profession_that_only_a_hand_made_map_brings_into_play():
    def more_rules(durability, profession):
        things = agent(7, 7, profession=profession), building(8, 7, "house", 0, durability)
        world = town(*things, economy={"trades": {"dealt": ["builder"]}}, max_cycles=12, decay_interval=2)
        rules = rulebook(world.config)
        assert "maintain" not in rules and "- farmer" not in rules
        return section(world, "More rules") + section(world, "Valid actions")

    told = more_rules(6, "farmer")
    assert "a building collapses" in told and told.count("maintain") == 2 and "- farmer: gathers" in told
    assert not re.search("collapses|maintain|- builder", more_rules(7, "builder"))


def test_the_map_numbers_its_columns_and_shows_only_what_is_seen():
    world = drawn(agent(9, 0), deposit(10, 1, "wood"), map="\n".join(["........~..."] * 4), day_sight=2)
    assert section(world, "View").splitlines() == [
        "x=   7  8  9 10 11",
        "y=0  .  ~  @  .  .",
        "y=1  .  ~  .  T  .",
        "y=2  .  ~  .  .  .",
        "@ you  ~ water  . plains  T wood deposit",
    ]


def test_a_distance_is_a_walk_and_the_nearest_deposit_is_the_nearest_on_foot():
    things = agent(1, 0), deposit(3, 0, "wood", 10), deposit(0, 4, "wood", 20), deposit(6, 0, "stone", 30)
    world = drawn(*things, map="\n".join([*["..~..~."] * 3, *[".....~."] * 2]))
    assert section(world, "Nearest deposits in sight").splitlines() == [
        "wood: 20 at [0, 4] (3 steps south); 10 at [3, 0] (7 steps east)",
        "stone: 30 at [6, 0] (no way there)",
    ]


def test_a_walk_is_never_shorter_than_it_is_told_and_is_exact_unless_marked():
    world, rng, kinds = LiveWorld(load_scenario("village"), 2), random.Random(0), set()
    for state in map(world.percept, world.living):
        walks = Walks(state)
        for _ in range(12):
            x, y = (min(max(axis + rng.randint(-8, 8), 1), 62) for axis in state.position)
            paths = (world.path(state.position, (x + dx, y + dy)) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
            true, is_exact = (
                min((len(path) - 1 for path in paths if path), default=1e999),
                "+" not in walks.told((x, y)),
            )
            assert walks.steps((x, y)) == true if is_exact else walks.steps((x, y)) <= true
            kinds.add(is_exact)
    assert kinds == {False, True}
