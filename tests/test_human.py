import itertools

import numpy as np
import pytest

import settlement_env
from settlement_baselines.agents.registry import player_named
from settlement_baselines.human import HumanAgent, keys_of, screen
from settlement_env import Action, AgentState, StopRun
from settlement_env.replay import load_replay
from settlement_env.runtime.world import LiveWorld
from settlement_env.spaces import FLAT_ACTIONS
from settlement_env.text.choices import legal_menu
from tests.helpers import agent, building, deposit, drawn, drawn_scenario
from tests.town import midgame

pygame = pytest.importorskip("pygame")
BUSY = (
    agent(7, 7, wood=20, stone=20, food=5),
    agent(9, 7, food=25, water=25),
    deposit(6, 7, "wood"),
    building(7, 8, "house", durability=50, water=3),
)

KEYS = keys_of(FLAT_ACTIONS)


@pytest.fixture
def human(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    pygame.event.clear()
    human = player_named("human")(0)
    yield human
    human.window.close()


def press(*keys):
    for key in keys:
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.key.key_code(key)))


@pytest.mark.parametrize("menu", [FLAT_ACTIONS, midgame().spaces.FLAT_ACTIONS], ids=["version 1", "town"])
def test_every_menu_entry_has_keys_that_begin_no_others(menu):
    assert tuple(keys_of(menu)) == menu
    assert not any(one == other[: len(one)] for one, other in itertools.permutations(keys_of(menu).values(), 2))


def test_each_legal_entry_is_played_by_its_keys(human):
    state = drawn(*BUSY).percept(0, AgentState)
    menu = legal_menu(state)
    assert len({action.action_type for action in menu.values()}) == 8
    for name, action in menu.items():
        press(*KEYS[name])
        assert human.act(state, state.legal_actions) == action


def test_a_person_sells_buys_works_delivers_and_calls_in_the_town(human):
    world = LiveWorld(midgame(), 0)
    keys = keys_of(world.scenario.spaces.FLAT_ACTIONS)
    for name in ("sell_bread", "buy_bread", "work", "communicate_request_help", "store_bricks", "work"):
        state = world.percept(0, AgentState)
        press("tab", "space", *keys[name])  # the key after the economy's page only closes it
        world.step({0: human.act(state, state.legal_actions)})
    assert {"sell", "buy", "make_planks", "call", "deliver", "finish_guildhall"} <= set(world.achievements(0))


def test_the_economys_page_follows_the_prices():
    def page(price):
        world = LiveWorld(midgame(economy={"goods": {"bread": {"price": price}}}), 0)
        return screen(world.percept(0, AgentState), ("tab",)).tobytes()

    assert page(4) == page(4) != page(5)


def test_keys_for_illegal_actions_cost_no_turn(human):
    state = drawn(*BUSY).percept(0, AgentState)
    press("left", "g", "4", "up")  # a deposit is in the way, and no water is near
    assert human.act(state, state.legal_actions) == Action("move", "north")


def test_the_screen_shows_nothing_beyond_sight():
    def shown(*things):
        return np.array(screen(drawn(agent(2, 2), *things, day_sight=5).percept(0, AgentState)))

    assert np.array_equal(shown(agent(14, 14)), shown(agent(8, 2, wood=9), building(2, 8, "farm", owner=1)))
    assert not np.array_equal(shown(agent(14, 14)), shown(agent(7, 2)))


def test_a_person_is_scored_like_any_other_player(human):
    press("g", "1", "space")
    scenario = drawn_scenario(agent(7, 7), deposit(6, 7, "wood"), max_cycles=2)
    result = settlement_env.play([human], seed=0, scenario=scenario)
    assert result.agents[0].achievements == ("gather_wood",) and not result.log
    assert human.window.closed


def test_closing_the_window_stops_the_run_with_its_replay_saved(human, tmp_path):
    press("up")
    human.observe = lambda *_: pygame.event.post(pygame.event.Event(pygame.QUIT))
    with pytest.raises(StopRun, match="was closed"):
        settlement_env.play([human], seed=0, scenario=drawn_scenario(agent(7, 7)), replay=tmp_path / "game.replay")
    assert load_replay(tmp_path / "game.replay").turns[-1].turn == 1


def test_with_no_screen_or_with_a_timeout_the_run_stops_and_says_why(human, monkeypatch):
    scenario = drawn_scenario(agent(7, 7))
    with pytest.raises(StopRun, match="timeout"):
        settlement_env.play([HumanAgent(0)], seed=0, scenario=scenario, timeout=60)
    monkeypatch.delenv("SDL_VIDEODRIVER")
    with pytest.raises(StopRun, match="no screen"):
        settlement_env.play([human], seed=0, scenario=scenario)


@pytest.mark.parametrize("scenario", ["village", "town", "wilds"])
def test_every_job_has_its_own_keys(scenario):
    keys = keys_of(settlement_env.load_scenario(scenario).spaces.JOBS).values()
    assert len(set(keys)) == len(keys) and not {each[:1] for each in keys if each[1:]} & set(keys)


def test_a_person_plays_by_jobs(human):
    player = player_named("human", "jobs")(0)
    press("f", "1", "space")
    result = settlement_env.play([player], seed=0, scenario=drawn_scenario(BUSY[0], BUSY[2], max_cycles=12))
    assert (result.agents[0].decisions, result.log) == (2, ()) and "gather_wood" in result.agents[0].achievements
