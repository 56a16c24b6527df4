import re
import subprocess
import sys

import numpy as np
import pytest

from settlement_baselines import IdleAgent
from settlement_env import env, memory, parallel_env, vector_env
from settlement_wrappers.single_agent import SingleAgentEnv
from tests.envs.episodes import repickled
from tests.helpers import fingerprint

WAIT = {"action_type": 7, "time_action": 3}


@pytest.mark.parametrize("make", [env, parallel_env, vector_env])
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"num_agent": 3}, "unknown option 'num_agent'; did you mean 'num_agents'"),
        ({"scenario": "vilage"}, "did you mean 'village'"),
        ({"size": 4097}, "size: .* 4096"),
        ({"num_agents": 1025}, "num_agents: .* 1024"),
        ({"max_cycles": 100_001}, "max_cycles: .* 100000"),
        ({"size": 20, "num_agents": 50}, "too small to seat num_agents=50"),
        ({"team_share": float("nan")}, "team_share"),
        ({"size": "big"}, "size: .*'big'"),
        ({"deposit_min": 201}, "deposit_min must be at most deposit_max"),
        ({"terrain_percent": (20, 20, 20, 20, 21)}, "add up to 100"),
        ({"day_sight": 10}, "explorer would see"),
        ({"rules_version": 3}, "rules_version"),
    ],
)
def test_an_impossible_config_is_refused_with_its_cause(make, options, cause):
    with pytest.raises(ValueError, match=cause):
        make(**options)


@pytest.mark.parametrize(
    ("option", "value", "nearest"), [("action_mode", "flatt", "flat"), ("render_mode", "rgb", "rgb_array")]
)
def test_an_unknown_mode_names_the_known(option, value, nearest):
    with pytest.raises(ValueError, match=f"unknown {option}.*{nearest}"):
        env(**{option: value})


@pytest.mark.parametrize(
    "call", [lambda e: e.step(WAIT), lambda e: e.last(), lambda e: e.observe("agent_0"), lambda e: e.state()]
)
def test_nothing_works_before_reset(call):
    with pytest.raises(RuntimeError, match=r"call reset\(\) before"):
        call(env(scenario="village"))


def test_nothing_steps_after_the_end():
    game = parallel_env(scenario="village", max_cycles=1)
    game.reset()
    game.step(dict.fromkeys(game.agents, WAIT))
    with pytest.raises(RuntimeError, match="episode is over"):
        game.step({})


@pytest.mark.parametrize(
    ("mode", "action", "cause"),
    [
        *[("flat", action, "from 0 to 53") for action in (54, 256, -1, 1.0, None, "1", [1], WAIT)],
        ("dict", 3, "action_mode='flat' takes numbers"),
        ("dict", {}, "needs the key 'action_type'"),
        ("dict", {"action_type": 8}, "action_type must be .* 0 to 7"),
        ("dict", {"action_type": 0}, "needs the key 'move'"),
        ("dict", {"action_type": 0, "move": 1.5}, "move must be"),
        ("dict", {"action_type": 0, "moove": 1}, "did you mean 'move'"),
        ("dict", {"action_type": 3, "trade_with": 0, "give": [1, 2]}, "give must be 4 amounts"),
        ("dict", {"action_type": 3, "trade_with": 0, "take": np.array([0, 0, 0, 31])}, "take must be .* 0 to 30"),
        ("dict", {"action_type": 4, "talk_to": 0, "message_type": 0, "message": 5}, "message must be text"),
    ],
)
def test_a_malformed_action_raises_and_changes_nothing(mode, action, cause):
    parallel, aec = parallel_env(scenario="village", action_mode=mode), env(scenario="village", action_mode=mode)
    parallel.reset(seed=0)
    aec.reset(seed=0)
    before = fingerprint(parallel.world)
    good = 1 if mode == "flat" else {"action_type": 0, "move": 0}
    with pytest.raises(ValueError, match=f"agent_7: .*{cause}"):
        parallel.step(dict.fromkeys(parallel.agents, good) | {"agent_7": action})
    with pytest.raises(ValueError, match=cause):
        aec.step(action)
    assert fingerprint(parallel.world) == fingerprint(aec.world) == before and aec.agent_selection == "agent_0"


def test_every_living_agent_needs_an_action_and_strangers_get_none():
    game = parallel_env(scenario="village", num_agents=2)
    game.reset()
    with pytest.raises(ValueError, match="no action was given for agent_1"):
        game.step({"agent_0": WAIT})
    with pytest.raises(ValueError, match="no agent 'agent_2'"):
        game.step(dict.fromkeys(["agent_0", "agent_1", "agent_2"], WAIT))


@pytest.mark.parametrize("seed", [-1, 1.5, "1"])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(ValueError, match="a seed is a whole number"):
        env(scenario="village").reset(seed=seed)


def test_an_agent_whose_episode_has_ended_takes_only_none():
    game = env(scenario="village", num_agents=1, max_cycles=1)
    game.reset()
    game.step(WAIT)
    with pytest.raises(ValueError, match="only valid action is None"):
        game.step(WAIT)


def single_agent_env(**options):
    return SingleAgentEnv(IdleAgent, **options)


@pytest.mark.parametrize(
    ("make", "settings"),
    [
        (env, ["action_mode"]),
        (parallel_env, ["action_mode"]),
        (vector_env, ["num_worlds", "autoreset_mode", "device"]),
        (single_agent_env, ["seat"]),
    ],
)
def test_a_setting_cannot_be_changed_afterwards_and_unknown_options_get_one_warning(make, settings):
    game = repickled(make(scenario="village"))
    for name in ("config", "scenario", *settings):
        before = getattr(game, name)
        with pytest.raises(AttributeError, match=f"{name} cannot be changed"):
            setattr(game, name, None)
        assert getattr(game, name) is before
    with pytest.warns(UserWarning, match=r"ignores the options \['thirst_hours'\]") as caught:
        for options in (None, {}, {"thirst_hours": 999}, {"thirst_hours": 999}):
            game.reset(options=options)
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": 10**8}),
        ("0::/job/step", {"job/memory.max": 10**8, "job/step/memory.max": "max"}),
        ("5:cpu:/\n4:memory:/docker/abc", {"memory/memory.limit_in_bytes": 10**8}),
    ],
)
def test_a_batch_past_a_containers_memory_is_refused(membership, files, tmp_path, monkeypatch):
    for name, content in (files | {"cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    with pytest.raises(ValueError, match=r"100 worlds need 0.2 GB, past the limit of 0.1 GB"):
        vector_env(100)


@pytest.mark.skipif(sys.platform != "linux", reason="ulimit -v works only on Linux")
def test_a_batch_past_ulimit_is_refused():
    script = f"ulimit -v 3000000; {sys.executable} -c 'import settlement_env; settlement_env.vector_env(2000)'"
    run = subprocess.run(["sh", "-c", script], capture_output=True, text=True)
    assert re.search(r"2000 worlds need 4\.\d GB, past the limit of [0-2]\.\d GB", run.stderr.splitlines()[-1])
