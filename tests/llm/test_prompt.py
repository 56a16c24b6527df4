"""Both versions of the prompt."""

import json
import shutil
from statistics import fmean

import pytest

from settlement_baselines import IdleAgent, PlannerAgent
from settlement_env import AgentState, StopRun, load_scenario, play
from settlement_env.runners.match import Match
from settlement_wrappers import LLMPolicy, TextEnv
from settlement_wrappers.llm.formats import Format
from settlement_wrappers.llm.seat import Seat
from tests.helpers import ROOT, agent, building, drawn_scenario
from tests.llm.test_policy import match_of
from tests.llm_server import WAIT, LLMServer, act, prompt_of


def section(prompt, title):
    return prompt.partition(f"# {title}\n")[2].partition("\n\n")[0]


@pytest.mark.parametrize("sample", ["transcript-v1-draft.jsonl", "transcript-v2.jsonl"])
def test_a_transcript_of_an_older_prompt_is_refused_before_any_call(sample, tmp_path):
    path = shutil.copy(ROOT / "tests/samples" / sample, tmp_path)
    with LLMServer() as server, pytest.raises(StopRun, match=r"version \d of the prompt.*another transcript"):
        play([LLMPolicy("m", base_url=server.url, transcript=path)], seed=0, scenario="village")
    assert not server.requests


@pytest.mark.parametrize("name", ["village", "town"])
def test_it_shows_every_building_in_sight_and_all_its_own_in_no_more_room(name):
    scenario, formats = load_scenario(name, max_cycles=120), (Format(), Format())
    match, seats, sizes = Match([PlannerAgent(seat) for seat in range(8)], scenario, 1), list(map(Seat, formats)), []
    while not match.world.over:
        state = AgentState._of(match.world, 0)
        seats[1].look(state)
        prompts = [seat.prompt(state) for seat in seats]
        sizes.append(list(map(len, prompts)))
        own = {(each.x, each.y) for each in match.world.buildings if each.owner == 0}
        for x, y in own | {each.position for each in state.buildings}:
            assert f"[{x},{y}]" in section(
                prompts[1], "Your buildings" if (x, y) in own else "Other buildings in sight"
            )
        assert f"The settlement's prosperity is {match.world.prosperity:.1f}." in prompts[1]
        assert "You moved" not in section(prompts[1], "Memories")
        match.step()
    old, new = (fmean(size[i] for size in sizes) + len(formats[i].system_prompt(scenario.config)) for i in (0, 1))
    assert own and new < 1.02 * old


def test_it_gives_real_costs_and_a_far_building_as_it_was_last_seen():
    scenario = drawn_scenario(agent(2, 7, profession="builder"), building(1, 7, "well", water=9))
    env = TextEnv(IdleAgent, scenario=scenario, errands=True)
    assert "Building costs you: house 4 wood 4 stone, farm 6 wood 3 stone" in env.reset(seed=0)[0]
    prompt, *_ = env.step(act("go_to", position=[14, 7]))
    assert section(prompt, "Your buildings").startswith("well: [1,7] 11\n")
    assert env._match.world.buildings[0].stock.sum() > 11
    env.step(act("plan"))
    assert "Energy costs today: move 4" in env.step(act("wait_for", turns=12))[0]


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
    assert last.count("Nice day.") == 6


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
    system = Format(name).system_prompt(load_scenario("village").config)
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
