import gzip
import json
from functools import partial

import numpy as np
import pytest

from settlement_baselines import IdleAgent
from settlement_env import Action, parallel_env, vector_env
from settlement_env.render import ansi, frame, overview
from settlement_env.replay import Recorder, load_replay, verify
from settlement_env.replay.format import DEPOSIT_STEP
from settlement_env.spaces import THINGS
from settlement_wrappers.one_hot import with_one_hot_view
from settlement_wrappers.single_agent import SingleAgentEnv
from tests.helpers import ROOT, agent, drawn, wait
from tests.replay.episodes import MARKUP, PLAYERS, record_random, record_story


@pytest.fixture
def path(tmp_path):
    return tmp_path / "new" / "game.replay"


def test_a_replay_holds_the_world_as_it_was_after_every_turn(path):
    kept = []

    def keep(world):
        kept.append((world.cells.astype(int), world.positions.copy(), world.regard.copy(), len(world.buildings)))

    record_random(path, 60, after_turn=keep, house_cost=(0, 0), decay_amount=20)
    tables = load_replay(path).tables()
    next(tables)
    for (cells, positions, regard, buildings), recorded in zip(kept, tables, strict=True):
        deposits = np.where(cells[..., 1] < THINGS.index("house"), cells[..., 1] + DEPOSIT_STEP * cells[..., 2], 0)
        assert np.array_equal(recorded["deposits"], deposits)
        assert np.array_equal(recorded["agents"][:, 1:3], positions)
        assert np.array_equal(recorded["regard"], regard)
        assert recorded["buildings"].any(axis=1).sum() == buildings
    assert any(incident.event == "collapsed" for turn in load_replay(path).turns for incident in turn.incidents)


def test_a_replay_keeps_names_actions_outcomes_and_notes(path):
    replay = load_replay(record_story(path))
    assert replay.complete and replay.header.players == PLAYERS
    acts = [{act.seat: act for act in turn.acts} for turn in replay.turns]
    assert acts[1][0].moved == (-5, 0, 5, 0)
    assert acts[2][1].action == Action("communicate", "social", partner=0, message=MARKUP)
    assert acts[4][0].outcome == "illegal" and "no adjacent deposit" in acts[4][0].told
    assert "allied" in [incident.event for incident in replay.turns[1].incidents]
    assert replay.turns[3].notes == {0: {"prompt": "prompt 3", "reasoning": MARKUP, "tokens": 12}}


def test_a_whole_village_episode_takes_under_200_kb(path):
    world = record_random(path, thirst_hours=1000)
    assert (world.turn, len(world.living)) == (world.config.max_cycles, world.config.num_agents)
    assert path.stat().st_size < 200_000


def test_the_same_episode_gives_the_same_bytes(path):
    first = record_story(path).read_bytes()
    assert record_story(path).read_bytes() == first


def test_only_the_newest_version_is_written_and_the_first_opens_as_the_same_replay(path):
    assert json.loads(gzip.decompress(record_story(path).read_bytes()).splitlines()[0])["version"] == 3
    written, stored = load_replay(path), load_replay(ROOT / "tests/samples/replay-v1.replay")
    assert written.turns == stored.turns
    assert written.header.model_dump(exclude={"config"}) == stored.header.model_dump(exclude={"config"})


@pytest.mark.parametrize("kind", ["parallel", "one seat"])
def test_a_wrapped_environment_is_recorded_and_drawn_once_it_is_reset(path, kind):
    options = {"scenario": "village", "max_cycles": 1, "render_mode": "rgb_array"}
    if kind == "parallel":
        env, action = parallel_env(action_mode="flat", num_agents=1, **options), {"agent_0": 0}
    else:
        env, action = SingleAgentEnv(IdleAgent, **options), 0
    env = with_one_hot_view(env)
    for use in (partial(Recorder, path), frame, overview, ansi):
        with pytest.raises(RuntimeError, match="call reset"):
            use(env)
        with pytest.raises(ValueError, match="environment of one world"):
            use(vector_env(scenario="village"))
    env.reset(seed=0)
    with Recorder(path, env) as recorder:
        env.step(action)
        recorder.record()
    assert load_replay(path).complete and (frame(env) == env.render()).all()
    assert "turn 1 of 1" in ansi(env) and overview(env, 1).width == env.unwrapped.scenario.width


def test_each_turn_is_on_disk_before_the_recorder_is_closed(path):
    def check(world):
        assert load_replay(path).turns[-1].turn == world.turn

    record_random(path, 3, after_turn=check)


def test_odd_text_and_notes_that_json_cannot_hold_are_kept_as_text(path):
    world, odd = drawn(agent(0, 0), agent(1, 0)), "a\ud800\n\u2028\x00é"
    with Recorder(path, world, [odd, "b"]) as recorder:
        world.step({0: Action("communicate", "social", partner=1, message=odd)})
        recorder.record({np.int64(0): {"cost": float("nan"), "seen": {1}, "reply": odd}})
    assert load_replay(path).turns[1].notes == {0: {"cost": "NaN", "seen": "{1}", "reply": odd}}
    verify(path)


@pytest.mark.parametrize("notes", [{"agent_0": {}}, {1: {}}, {0: "words"}])
def test_bad_notes_are_refused_and_the_turn_can_still_be_recorded(path, notes):
    world = drawn(agent(0, 0))
    with Recorder(path, world) as recorder:
        wait(world, 1)
        with pytest.raises(ValueError, match="notes must map seats"):
            recorder.record(notes)
        recorder.record()
    verify(path)


@pytest.mark.parametrize("turns", [0, 2])
def test_a_turn_recorded_twice_or_skipped_is_an_error(path, turns):
    world = drawn(agent(0, 0))
    with Recorder(path, world) as recorder, pytest.raises(ValueError, match="once after each turn"):
        wait(world, turns)
        recorder.record()


def test_a_recorder_that_cannot_begin_writes_nothing(path):
    world = drawn(agent(0, 0))
    with pytest.raises(ValueError, match="a name for each of the 1 seats"):
        Recorder(path, world, ["one", "two"])
    wait(world, 1)
    with pytest.raises(ValueError, match="call reset"):
        Recorder(path, world)
    assert not path.exists()
