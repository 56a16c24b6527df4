import pytest

from settlement_env import Action
from settlement_env.replay import Recorder, load_replay
from settlement_env.replay.hindsight import config_of, hours_without_water
from tests.helpers import agent, drawn
from tests.replay.episodes import record_random


def thirsts_in(path):
    replay = load_replay(path)
    return list(hours_without_water(replay, config_of(replay.header)))[1:]


@pytest.mark.parametrize("scenario", ["village", "winter", "town"])
def test_thirst_worked_out_from_a_replay_is_the_engines(tmp_path, scenario):
    live = []

    def keep(world):
        live.append(world.agents["hours_without_water"].tolist())

    world = record_random(tmp_path / "game.replay", 100, scenario=scenario, after_turn=keep, thirst_hours=40)
    assert thirsts_in(tmp_path / "game.replay") == live
    assert len(world.living) < world.config.num_agents


def test_water_that_changes_hands_at_a_meal_is_drunk_by_whoever_has_it(tmp_path):
    world = drawn(agent(3, 3, water=1), agent(4, 3), meal_interval=1)
    with Recorder(tmp_path / "game.replay", world) as recorder:
        world.step({0: Action("trade", partner=1, give={"water": 1})})
        recorder.record()
    assert thirsts_in(recorder.path) == [[1, 0]] == [world.agents["hours_without_water"].tolist()]
