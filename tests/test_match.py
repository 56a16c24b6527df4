import copy
import json
import pickle
import sys
import threading
from dataclasses import asdict

import pytest

from settlement_baselines import RandomAgent
from settlement_env import Action, Agent, StopRun, play
from settlement_env.replay import load_replay, verify
from settlement_env.runners.match import Match
from tests.helpers import agent, drawn_scenario

NORTH = Action("move", "north")
PAIR = drawn_scenario(agent(3, 9), agent(9, 9), max_cycles=3)


class Scripted(Agent):
    def __init__(self, choose=lambda state: NORTH, concurrent=False):
        super().__init__(0)
        self.choose, self.concurrent, self.observed = choose, concurrent, []

    def act(self, state, legal_actions, *, timeout=None):
        return self.choose(state)

    def observe(self, player, state):
        self.observed.append((player, state))


def stop_on_turn(turn):
    def choose(state):
        if state.turn == turn:
            raise StopRun("no budget")
        return NORTH

    return choose


def rows(match):
    return match.world.positions[:, 1].tolist()


@pytest.mark.parametrize("how", [{}, {"timeout": 30}, {"concurrent": True}])
@pytest.mark.parametrize(
    ("choose", "cause"),
    [
        (lambda state: 1 / 0, "ZeroDivisionError"),
        (lambda state: sys.exit(), "SystemExit"),
        (lambda state: None, "expected an Action"),
        (lambda state: "north", "expected an Action"),
        (lambda state: Action("fly"), "unknown verb"),
        (lambda state: {"action_type": "move"}, '"direction"'),
        (lambda state: Action("rest"), "only at night"),
    ],
)
def test_a_bad_agent_loses_its_turn_and_the_log_says_why(choose, cause, how):
    match = Match([Scripted(choose, "concurrent" in how), Scripted()], PAIR, 0, how.get("timeout"))
    result = match.run()
    assert rows(match) == [9, 6]
    assert [(fault.turn, fault.seat) for fault in result.log] == [(0, 0), (1, 0), (2, 0)]
    assert cause in result.log[0].cause
    assert result.agents[0].illegal_actions == 3 * (cause == "only at night")


@pytest.mark.parametrize("method", ["choose", "observe"])
@pytest.mark.parametrize("timeout", [None, 30])
def test_an_agent_that_raises_in_a_strict_seat_stops_the_run_with_the_cause(method, timeout):
    agents = [Scripted(lambda state: {}["unheeded"]), Scripted()]
    setattr(agents[1], method, lambda *_: 1 / 0)
    with pytest.raises(StopRun, match=r"Scripted in seat 1, on turn 0: \w+\(\) failed: ZeroDivisionError") as stop:
        Match(agents, PAIR, 0, timeout, strict=[1]).run()
    assert isinstance(stop.value.__cause__, ZeroDivisionError)


def test_an_agent_may_answer_in_json():
    match = Match([Scripted(lambda state: {"action_type": "move", "direction": "south"}), Scripted()], PAIR, 0)
    assert match.run().log == ()
    assert rows(match) == [12, 6]


def test_an_agent_that_overruns_loses_only_the_turns_that_it_overran():
    released = threading.Event()
    slow = Scripted(lambda state: released.wait() and (Action("move", "south") if state.turn == 0 else NORTH))
    match = Match([slow, Scripted()], PAIR, 0, timeout=0.3)
    match.step()
    match.step()
    assert slow.observed == []
    released.set()
    match.step()
    assert rows(match) == [8, 6]
    assert [(fault.turn, "overran" in fault.cause) for fault in match.log] == [(0, True), (1, True)]


def test_a_stop_that_comes_after_the_timeout_still_stops():
    released = threading.Event()
    match = Match([Scripted(lambda state: released.wait() and stop_on_turn(0)(state)), Scripted()], PAIR, 0, 0.3)
    match.step()
    released.set()
    with pytest.raises(StopRun):
        match.step()


@pytest.mark.parametrize("concurrent", [False, True])
def test_stop_run_passes_through_with_the_replay_saved(concurrent, tmp_path):
    agents = [Scripted(), Scripted(stop_on_turn(2), concurrent)]
    with pytest.raises(StopRun, match="no budget"):
        play(agents, seed=0, scenario=PAIR, replay=tmp_path / "a.replay")
    assert load_replay(tmp_path / "a.replay").turns[-1].turn == 2


def test_concurrent_agents_are_asked_together():
    together = threading.Barrier(2, timeout=20)
    agents = [Scripted(lambda state: together.wait() >= 0 and NORTH, concurrent=True) for _ in range(2)]
    assert play(agents, seed=0, scenario=PAIR).log == ()


def test_a_seed_repeats_an_episode_with_the_same_agents():
    agents = [RandomAgent(0) for _ in range(3)]
    first, other, again = (play(agents, seed=seed, scenario="village", max_cycles=30) for seed in (1, 2, 1))
    assert first == again
    assert first.agents != other.agents
    assert [each.seat_id for each in agents] == [0, 1, 2]
    assert len({each.rng.random() for each in agents}) == 3
    assert json.loads(json.dumps(asdict(first)))["seed"] == 1


def test_an_agent_observes_each_turn_that_it_played_and_its_death():
    agents = [Scripted(), Scripted()]
    result = play(
        agents, seed=0, scenario=drawn_scenario(agent(3, 9), agent(9, 9, water=5)), thirst_hours=4, max_cycles=6
    )
    assert [(seat, state.turn, state.alive) for seat, state in agents[0].observed[-2:]] == [(0, 3, True), (0, 4, False)]
    assert (len(agents[1].observed), result.survivors) == (6, 1)


def test_notes_and_faults_go_into_the_replay(tmp_path):
    agents = [Scripted(), Scripted(lambda state: 1 / 0)]
    agents[0].explain = lambda: {"reasoning": "Up."}
    agents[1].explain = lambda: {"unstorable": object()}
    result = Match(agents, PAIR, 0, replay=tmp_path / "a.replay", players=["Ada", "Bo"]).run()
    notes = load_replay(tmp_path / "a.replay").turns[1].notes
    assert notes[0] == {"reasoning": "Up.", "outcome": "You moved north."}
    assert "ZeroDivisionError" in notes[1]["fault"]
    assert any("explain() failed" in fault.cause for fault in result.log)
    assert [each.player for each in result.agents] == ["Ada", "Bo"]
    verify(tmp_path / "a.replay")


@pytest.mark.parametrize(
    ("agents", "options", "cause"),
    [
        ([Scripted()], {"num_agents": 2}, "1 agents were given"),
        ([Scripted()] * 2, {}, "two seats"),
        ([Scripted, Scripted()], {}, "not an agent"),
        ([Scripted(), Scripted()], {"timeout": 0}, "timeout"),
    ],
)
def test_bad_seating_is_refused(agents, options, cause):
    with pytest.raises(ValueError, match=cause):
        play(agents, seed=0, scenario=PAIR, **options)


def test_a_state_is_read_only_and_stays_as_it_was():
    agents = [Scripted(), Scripted()]
    play(agents, seed=0, scenario=PAIR)
    state = agents[0].observed[0][1]
    assert state.json["agent"]["position"] == [3, 8]
    assert state.json["recent_memories"][-1] == "Turn 0: You moved north."
    assert pickle.loads(pickle.dumps(state)).json == copy.deepcopy(state).json == state.json
    with pytest.raises(AttributeError):
        state.energy = 1
    with pytest.raises(ValueError, match="read-only"):
        state.observation["inventory"][0] = 1


def test_a_state_says_why_an_action_is_illegal_on_its_own_turn_only():
    agents = [Scripted(), Scripted()]
    match = Match(agents, PAIR, 0)
    match.step()
    state = agents[0].observed[0][1]
    assert (state.why_illegal(NORTH), state.why_illegal(Action("rest"))) == (None, "that can be done only at night")
    match.step()
    with pytest.raises(RuntimeError, match="own turn"):
        state.why_illegal(NORTH)
