import pytest

from settlement_baselines import IdleAgent
from settlement_env import Action, Agent
from settlement_wrappers import TextEnv
from tests.helpers import agent, building, deposit, drawn_scenario
from tests.llm.test_policy import match_of
from tests.llm_server import WAIT, LLMServer, act, prompt_of
from tests.town import public, town_scenario


def errand(reply, *things, others=IdleAgent, scenario=drawn_scenario, waits=0, **config):
    """The seat's state when the errand ends, and what it is told."""
    env = TextEnv(others, scenario=scenario(*things, **config), errands=True)
    env.reset(seed=0)
    for each in [WAIT] * waits + [reply]:
        prompt, *_ = env.step(each)
    return env._player.state, prompt.splitlines()[-1]


@pytest.mark.parametrize(
    ("amount", "wood", "cause"),
    [(100, 30, "you can carry no more wood"), (25, 20, "another gather would empty the deposit for good")],
)
def test_gathering_walks_there_and_stops_when_full_or_before_the_last_units(amount, wood, cause):
    state, told = errand(act("gather_until_full", position=[10, 7]), agent(7, 7), deposit(10, 7, "wood", amount))
    assert (state.position, state.inventory["wood"]) == ((9, 7), wood)
    assert told.endswith(f"Your gather_until_full [10, 7] ended: {cause}.")


@pytest.mark.parametrize(("things", "turns"), [((), 13), ((building(8, 7, "house"),), 4)])
def test_sleep_waits_for_night_unless_a_house_is_near(things, turns):
    state, told = errand(act("sleep"), agent(7, 7, energy=20), *things)
    assert (state.turn, state.energy, told.endswith("ended: you are rested.")) == (turns, 100, True)


@pytest.mark.parametrize(
    ("workshop", "profession", "turns", "cause"),
    [("sawmill", "builder", 2, "you lack the goods"), ("bakery", "farmer", 5, "it is done")],
)
def test_a_shift_ends_with_its_goods_or_its_turns_and_waits_for_a_crew(workshop, profession, turns, cause):
    things = agent(7, 7, profession=profession, wood=6, food=9), public((8, 7), workshop)
    state, told = errand(act("work_shift", position=[8, 7], turns=5), *things, scenario=town_scenario)
    assert state.turn == turns and f"ended: {cause}" in told


def test_an_action_out_of_reach_is_walked_to_and_done_once():
    state, told = errand(act("build", building_type="well", position=[13, 7]), agent(7, 7, wood=30, stone=30))
    assert (state.position, [each.position for each in state.buildings]) == ((10, 7), [(13, 7)])
    assert told.endswith("ended: it is done.")


@pytest.mark.parametrize(
    ("dusk", "x", "cause"), [(18, 2, "you have too little energy to move"), (7, 14, "you are there")]
)
def test_a_tired_walker_stops_by_day_and_rests_at_night(dusk, x, cause):
    state, told = errand(act("go_to", position=[14, 7]), agent(0, 7, energy=10), dusk_hour=dusk)
    assert state.position == (x, 7) and cause in told


@pytest.mark.parametrize(("energy", "turns", "left"), [(45, 4, 90), (55, 3, 40)])
def test_a_walker_with_less_than_half_its_energy_rests_before_dawn(energy, turns, left):
    state, _ = errand(act("go_to", position=[3, 7]), agent(0, 7, energy=energy), waits=22, hunger_hours=99)
    assert (state.turn - 22, state.energy) == (turns, left)


def test_an_action_within_reach_rests_first_at_night():
    reply = act("build", building_type="well", position=[8, 7])
    state, told = errand(reply, agent(7, 7, energy=1, wood=30, stone=30), dusk_hour=7, waits=1)
    assert (len(state.buildings), state.turn > 2, told.endswith("ended: it is done.")) == (1, True, True)


def test_a_walk_is_given_up_when_the_way_proves_far_longer_than_it_looked():
    shore = "\n".join(["." * 7 + "~" + "." * 7] * 29 + ["." * 15])
    state, told = errand(act("go_to", position=[10, 0]), agent(6, 0, water=30), map=shore, move_energy=1)
    assert state.turn == 2 * 4 + 8 and told.endswith("much longer than it looked.")


def test_it_stops_a_day_before_death_by_thirst():
    state, told = errand(act("wait_for", turns=24), agent(7, 7), thirst_hours=30)
    assert (state.hours_without_water, told.endswith("you will die of thirst within a day.")) == (6, True)


@pytest.mark.parametrize(
    ("action", "water", "turn", "cause"),
    [
        (Action("communicate", "social", partner=0), 9, 8, "it is done"),
        (Action("communicate", "social", partner=0, message="Stop!"), 9, 2, "agent 1 spoke to you"),
        (Action("trade", partner=0, give={"wood": 1}, take={"water": 1}), 9, 2, "agent 1 offered you a trade"),
        (Action(), 1, 3, "you ran out of water"),
    ],
)
def test_it_stops_for_what_matters_and_says_what(action, water, turn, cause):
    class Neighbour(Agent):
        def act(self, state, legal_actions, *, timeout=None):
            return action if state.turn == 1 else Action()

    things = agent(7, 7, water=water), agent(8, 7, wood=1)
    state, told = errand(act("wait_for", turns=8), *things, others=Neighbour, trade_consent=True)
    assert state.turn == turn and told.endswith(f"ended: {cause}.")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (act("gather_until_full", position=[8, 7]), "no deposit"),
        (act("sleep"), "you are rested"),
        (act("wait_for", turns=25), "from 1 to 24"),
        (act("work_shift", position=[8, 7], turns=2), "unknown action_type"),
    ],
)
def test_one_that_cannot_begin_is_an_unusable_reply(reply, cause):
    state, told = errand(reply, agent(7, 7))
    assert state.turn == 1 and cause in told


@pytest.mark.parametrize("gap", [1, 2, 3, 4])
def test_two_walkers_who_meet_head_on_pass_each_other(gap):
    def answer(request):
        prompt = prompt_of(request)
        return act("go_to", position=[11 if "are agent 0" in prompt else 2, 7]) if "Turn 0," in prompt else WAIT

    with LLMServer(then=answer) as server:
        match = match_of(server, agent(5, 7), agent(5 + gap, 7), turns=12, errands=True)
        match.run()
    assert match.world.positions.tolist() == [[11, 7], [2, 7]]
