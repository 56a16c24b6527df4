"""What a model is sent, by each of the ways to reach it."""

import json
import shutil

import pytest

from settlement_baselines import IdleAgent, PlannerAgent
from settlement_env import (
    AgentState,
    SettlementGame,
    StopRun,
    TextSeat,
    draw_scenario,
    load_scenario,
    parallel_env,
    play,
    text,
)
from settlement_env.runners.match import Match
from settlement_wrappers import LLMPolicy, TextEnv, TextWrapper
from tests.helpers import ROOT, agent, building, drawn_scenario
from tests.llm.test_policy import match_of
from tests.llm_server import WAIT, LLMServer, act, completion, prompt_of
from tests.test_game import Player


def section(prompt, title):
    return prompt.partition(f"# {title}\n")[2].partition("\n\n")[0]


@pytest.mark.parametrize("sample", ["transcript-v1-draft.jsonl", "transcript-v2.jsonl"])
def test_a_transcript_of_an_older_prompt_is_refused_before_any_call(sample, tmp_path):
    path = shutil.copy(ROOT / "tests/samples" / sample, tmp_path)
    with LLMServer() as server, pytest.raises(StopRun, match=r"version \d of the prompt.*Settlement 0.1"):
        play([LLMPolicy("m", base_url=server.url, transcript=path)], seed=0, scenario="village")
    assert not server.requests


@pytest.mark.parametrize("name", ["village", "town"])
def test_it_shows_every_building_in_sight_and_all_its_own_in_little_room(name):
    scenario, seat, sizes = load_scenario(name, max_cycles=120), TextSeat(), []
    match = Match([PlannerAgent(seat) for seat in range(8)], scenario, 1)
    while not match.world.over:
        seat.look(state := AgentState.of(match.world, 0))
        prompt = seat.turn_prompt
        sizes.append(len(prompt))
        own = {(each.x, each.y) for each in match.world.buildings if each.owner == 0}
        for x, y in own | {each.position for each in state.buildings}:
            assert f"[{x}, {y}]" in section(prompt, "Your buildings" if (x, y) in own else "Other buildings in sight")
        assert f"The founders' mean is {match.world.prosperity:.1f}." in prompt
        assert "You moved" not in section(prompt, "Memories")
        assert text.turn_prompt(state) == prompt
        match.step()
    assert own and max(sizes) < 5500


def sent_by(face, scenario, tmp_path, **options):
    """All that the model of seat 0 is sent on its first two turns, on which it waits."""
    if face == "LLMPolicy":
        with LLMServer() as server:
            play([LLMPolicy("m", base_url=server.url, **options)], seed=0, scenario=scenario)
        return ["\n\n".join(message["content"] for message in each["messages"]) for each in server.requests]
    if face == "TextEnv":
        env = TextEnv([], scenario=scenario, **options)
        return [env.reset(seed=0)[0], env.step(WAIT)[0]]
    if face == "TextWrapper":
        env = TextWrapper(parallel_env(scenario=scenario), **options)
        return [env.reset(seed=0)[0]["agent_0"], env.step({"agent_0": WAIT})[0]["agent_0"]]
    player = Player(0, WAIT, WAIT)
    SettlementGame(tmp_path, seed=0, scenario=scenario, image=None, end_on_win=False, **options).run([player])
    return [message["content"] for message, _ in player.shown]


FACES = ["LLMPolicy", "TextEnv", "TextWrapper", "SettlementGame"]


@pytest.mark.parametrize("face", FACES)
def test_every_face_sends_the_rulebook_and_the_turn_prompt_exactly(face, tmp_path):
    scenario = load_scenario("wilds", num_agents=1, max_cycles=2)
    match, expected = Match([IdleAgent(0)], scenario, 0), []
    for _ in range(2):
        state = AgentState.of(match.world, 0)
        expected.append(f"{text.rulebook(state.config)}\n\n{text.turn_prompt(state)}")
        match.step()
    assert sent_by(face, scenario, tmp_path) == expected


@pytest.mark.parametrize("face", FACES)
def test_a_section_is_added_dropped_or_replaced_and_the_rest_stays(face, tmp_path):
    scenario = drawn_scenario(agent(7, 7), max_cycles=2)
    changes = text.Sections(
        rules={"Needs": lambda config: [f"Energy {config.max_energy}."], "Advice": "Dig."},
        turn={"View": None, "Hint": lambda turn: f"It is {turn.state.turn}."},
    )
    usual, changed = sent_by(face, scenario, tmp_path)[1], sent_by(face, scenario, tmp_path, sections=changes)[1]
    expected = usual.replace(section(usual, "Needs"), "Energy 100.").replace(
        f"# View\n{section(usual, 'View')}\n\n", ""
    )
    assert changed == expected.replace("# State", "# Advice\nDig.\n\n# State") + "\n\n# Hint\nIt is 1."


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (lambda: {"sections": text.Sections(turn={"view": None})}, "unknown section of the turn 'view'.*'View'"),
        (lambda: {"sections": text.Sections(turn={"View": 3})}, "must be text, a function or None"),
        (lambda: {"sections": {"View": None}}, "must be a text.Sections"),
        (lambda: {"sections": text.Sections({"Goal": None}), "system_prompt": ""}, "replace a whole message"),
    ],
)
def test_a_mistake_in_the_sections_is_named_at_once(options, cause):
    with pytest.raises(ValueError, match=cause):
        LLMPolicy("m", base_url="http://127.0.0.1:9/v1", **options())


@pytest.mark.parametrize("own", ["My rules.", ""])
def test_a_system_prompt_of_ones_own_keeps_the_recipes_that_were_drawn(own):
    with LLMServer() as server:
        for name in ("wilds", "town"):
            play(
                [LLMPolicy("m", base_url=server.url, system_prompt=own)],
                seed=3,
                scenario=name,
                num_agents=1,
                max_cycles=300,
                thirst_hours=1,
            )
    drawn = draw_scenario(load_scenario("wilds", num_agents=1, max_cycles=300), 3).config
    wilds, town = ([each["content"] for each in request["messages"][:-1]] for request in server.requests)
    assert wilds == [f"{own}\n\n# Recipes\n{section(text.rulebook(drawn), 'Recipes')}".strip()]
    assert " from " in wilds[0] and town == ([own] if own else [])


def test_each_tool_is_described_and_only_the_first_of_several_calls_is_played():
    calls = [{"function": {"name": "move", "arguments": f'{{"direction": "{way}"}}'}} for way in ("north", "west")]
    with LLMServer(completion(None, tool_calls=calls)) as server:
        match = match_of(server, turns=2, reply_format="tools")
        match.step()
        assert match.agents[0].explain()["tools"] == server.requests[0]["tools"]
        match.step()
    first, second = server.requests
    assert all(tool["function"]["description"] for tool in first["tools"]) and first["parallel_tool_calls"] is False
    assert prompt_of(second).endswith("You moved north. Only the first of your tool calls was played.")
    assert "tools" not in match.agents[0].explain()


def test_it_gives_real_costs_and_a_far_building_as_it_was_last_seen():
    scenario = drawn_scenario(agent(2, 7, profession="builder"), building(1, 7, "well", water=9))
    env = TextEnv(IdleAgent, scenario=scenario)
    assert "Building costs you: house 4 wood, 4 stone; farm 6 wood, 3 stone" in env.reset(seed=0)[0]
    *_, (prompt, *_) = (env.step(act("move", direction="east")) for _ in range(12))
    assert section(prompt, "Your buildings").startswith("well: [1, 7] (12+ steps west) 11 water on turn 4\n")
    assert env._match.world.buildings[0].stock.sum() > 11
    *_, (prompt, *_) = map(env.step, [act("plan")] + [act("wait")] * 12)
    assert "Energy costs today: move 4" in prompt


def test_a_promise_outlasts_the_memory_limit_and_another_agents_chatter():
    def answer(request):
        prompt = prompt_of(request)
        if "You are agent 1" in prompt and "Turn 0," in prompt:
            return act("communicate", to_id=0, message="I will repay you on turn 60.")
        return act("communicate", to_id=0, message="Nice day.") if "You are agent 2" in prompt else WAIT

    with LLMServer(then=answer) as server:
        scenario = drawn_scenario(agent(7, 7), agent(8, 7), agent(6, 7), max_cycles=14, memory_limit=4)
        play([LLMPolicy("m", base_url=server.url) for _ in range(3)], seed=0, scenario=scenario)
    last = [prompt for prompt in map(prompt_of, server.requests) if "You are agent 0" in prompt][-1]
    assert 'Turn 0: Agent 1 sent you a social message: "I will repay' in section(last, "Conversation")
    assert last.count("Nice day.") == 7


def test_the_model_is_told_once_that_its_note_was_cut():
    with LLMServer(json.dumps({"action_type": "wait", "note": "n" * 450})) as server:
        match_of(server, turns=3).run()
    told = ["Your note had 450 characters, and was cut to 400." in prompt_of(each) for each in server.requests]
    assert told == [False, True, False]


def test_a_custom_prompt_gets_the_reason_for_a_forfeit():
    with LLMServer("no", "no") as server:
        match_of(server, turns=2, prompt=lambda state, note: "Go.").run()
    assert prompt_of(server.requests[2]).startswith("Go.\n\nYou lost your last turn because your reply could not be")


@pytest.mark.parametrize("name", ["plain", "schema", "menu", "tools"])
def test_no_example_has_words_to_be_replaced(name):
    system = TextSeat(name).rulebook(load_scenario("village").config)
    assert '"brief"' not in system and "the name of one" not in system


@pytest.mark.parametrize(
    ("models", "told"),
    [((1,), "Only you read words."), ((0, 2), "Only agents 0, 2 read words."), ((0, 1, 2), "Every founder reads")],
)
def test_the_rulebook_says_who_reads_words_and_ends_with_the_persona(models, told):
    with LLMServer() as server:
        model = {seat: LLMPolicy("m", base_url=server.url, persona="You are Ada.") for seat in models}
        play([model.get(seat, IdleAgent(seat)) for seat in range(3)], seed=0, scenario="village", max_cycles=1)
    system = server.requests[0]["messages"][0]["content"]
    assert told in system and system.endswith("\n\nYou are Ada.")
