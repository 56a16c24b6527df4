import base64
import io
import json
from itertools import pairwise

import pytest
from PIL import Image

from settlement_baselines import IdleAgent
from settlement_env import StopRun
from settlement_env.replay import load_replay
from settlement_env.runners.game import SettlementGame
from tests.helpers import ROOT, agent, building, deposit, drawn_scenario

PAIR = drawn_scenario(agent(3, 3), agent(5, 3), deposit(3, 4, "wood"))


def move(direction):
    return {"action_type": "move", "parameters": {"direction": direction}}


class Player:
    def __init__(self, player_id, *replies):
        self.player_id, self.replies, self.shown = player_id, list(replies), []

    def get_response(self, message, image):
        self.shown.append((message, image))
        reply = self.replies.pop(0) if self.replies else json.dumps(move("north"))
        if isinstance(reply, BaseException):
            raise reply
        return reply


def test_actions_happen_at_once_in_call_order_and_time_passes_only_when_told(tmp_path):
    game = SettlementGame(tmp_path, 2, scenario=PAIR)
    assert game.execute_action(1, move("west")) == (True, "You moved west.")
    success, message = game.execute_action(0, move("east"))
    assert (success, "occupied" in message) == (False, True)
    assert (game.current_turn, game.get_state(1)["agent"]["position"]) == (0, [4, 3])
    assert game.logs[0] == {
        "turn": 0,
        "player": 1,
        "action": move("west"),
        "success": True,
        "message": "You moved west.",
    }
    for _ in range(3):
        game.update_time()
    assert (game.current_turn, game.game_over, game.get_valid_actions(0)) == (2, True, {})
    assert game.execute_action(0, move("west")) == (False, "The game is over.")


@pytest.mark.parametrize("nonsense", [None, "hello", {}, move("up"), {"action_type": "move", "parameters": 3}])
def test_nonsense_fails_and_changes_nothing(nonsense, tmp_path):
    game = SettlementGame(tmp_path, scenario=PAIR)
    before = game.get_state(0)
    assert game.execute_action(0, nonsense)[0] is False
    assert (game.get_state(0), game.logs[0]["action"]) == (before, None)


def test_each_valid_action_can_be_executed(tmp_path):
    scenario = drawn_scenario(
        agent(3, 3, wood=20, stone=20),
        agent(5, 3, food=20),
        deposit(3, 4, "wood"),
        building(2, 2, "house", 0, 9, food=3),
    )
    valid = SettlementGame(tmp_path, scenario=scenario).get_valid_actions(0)
    assert len(valid) == 8
    for action_type, options in valid.items():
        for parameters in options:
            game = SettlementGame(tmp_path, scenario=scenario)
            assert game.execute_action(0, {"action_type": action_type, "parameters": parameters})[0]


def test_a_message_is_heard_on_the_next_turn_and_remembered_with_a_view(tmp_path):
    game = SettlementGame(tmp_path, scenario=PAIR)
    game.execute_action(0, {"action_type": "communicate", "parameters": {"to_id": 1, "message": "Hi"}})
    game.update_time()
    assert game.get_state(1)["messages"][0]["message"] == "Hi"
    assert game.get_memories(1)[-1].keys() == {"turn", "type", "text", "position", "local_view"}
    game.update_time()
    assert game.get_state(1)["messages"] == []


def test_a_path_goes_round_obstacles_or_is_none(tmp_path):
    scenario = drawn_scenario(agent(0, 0), deposit(1, 1, "wood"), map=".~.~.\n...~.\n...~.")
    game = SettlementGame(tmp_path, scenario=scenario)
    path = game.calculate_path([0, 0], (2, 0))
    assert (path[0], path[-1], len(path)) == ([0, 0], [2, 0], 7)
    assert all(abs(x - a) + abs(y - b) == 1 for (x, y), (a, b) in pairwise(path))
    assert game.calculate_path([0, 0], [4, 0]) is None
    with pytest.raises(ValueError, match="off the"):
        game.calculate_path([0, 0], [9, 0])


def test_run_seats_each_player_and_a_bad_one_loses_only_its_turn(tmp_path):
    players = [Player("Ada", RuntimeError("oops"), "nonsense"), Player(7), IdleAgent(0)]
    game = SettlementGame(tmp_path / "new", 3, seed=0, scenario="village", image=None)
    result = game.run(players)
    assert (result["turns_played"], result["game_over"], game.current_turn) == (3, True, 3)
    assert [each["player_id"] for each in result["agents"]] == ["Ada", 7, 2]
    ada = [entry for entry in result["logs"] if entry["player"] == "Ada"]
    assert [entry["action"] for entry in ada] == [None, None, move("north")]
    assert "oops" in ada[0]["message"]
    assert json.loads((tmp_path / "new/result.json").read_text()) == result
    assert load_replay(tmp_path / "new/game.replay").turns[2].notes[0]["reply"] == "nonsense"
    message, image = players[0].shown[0]
    assert (message["role"], image) == ("user", None)
    assert message["content"].startswith(game.get_system_prompt()["content"])


def test_a_stopped_run_is_saved_first(tmp_path):
    with pytest.raises(StopRun):
        SettlementGame(tmp_path, scenario=PAIR, image=None).run([Player(0, "{}", StopRun("no budget"))])
    saved = json.loads((tmp_path / "result.json").read_text())
    assert (saved["turns_played"], saved["game_over"], saved["stopped"]) == (1, False, "no budget")
    assert len(load_replay(tmp_path / "game.replay").turns) == 2


def test_the_image_is_the_agents_view_or_the_whole_map(tmp_path):
    def images(image):
        players = [Player(0), Player(1)]
        SettlementGame(tmp_path, 1, seed=0, scenario="village", image=image).run(players)
        return [player.shown[0][1].removeprefix("data:image/png;base64,") for player in players]

    assert len(set(images("agent"))) == 2
    (world,) = set(images("world"))
    assert Image.open(io.BytesIO(base64.b64decode(world))).size == (512, 512)


def test_winning_ends_the_game_unless_told_otherwise(tmp_path):
    for options, over in (({}, True), ({"end_on_win": False}, False)):
        game = SettlementGame(tmp_path, scenario="village", win_threshold=0, **options)
        game.update_time()
        assert game.game_over is over


def test_bad_arguments_are_named(tmp_path):
    with pytest.raises(ValueError, match="unknown image"):
        SettlementGame(tmp_path, image="map")
    game = SettlementGame(tmp_path, scenario=PAIR)
    with pytest.raises(ValueError, match="no seat 2"):
        game.execute_action(2, move("north"))
    with pytest.raises(ValueError, match="not a player"):
        game.run([object()])


def test_a_result_still_has_every_field_of_version_1(tmp_path):
    sample = json.loads((ROOT / "tests/samples/result-v1.json").read_text())
    result = SettlementGame(tmp_path, 1, scenario=PAIR, image=None).run([Player(0)])
    assert result["version"] == sample["version"]
    for old, new in (
        (sample, result),
        (sample["agents"][0], result["agents"][0]),
        (sample["logs"][0], result["logs"][0]),
    ):
        assert {name: type(new[name]) for name in old} == {name: type(value) for name, value in old.items()}


@pytest.mark.parametrize("edited", [False, True])
def test_a_result_that_it_did_not_write_is_refused_before_anyone_is_asked(edited, tmp_path):
    game = SettlementGame(tmp_path, 1, scenario=PAIR, image=None)
    for _ in range(2 * edited):
        game.run([Player(0)])
    (tmp_path / "result.json").write_text('{"mine": 1}')
    with pytest.raises(ValueError, match=r"result\.json is in the way"):
        game.run([player := Player(0)])
    assert (player.shown, (tmp_path / "result.json").read_text()) == ([], '{"mine": 1}')
