import csv
import pickle
from pathlib import Path

import numpy as np
import pytest

from settlement_env import Action, Agent, AgentState, Job, env, parallel_env, play, vector_env
from settlement_env.replay import load_replay, verify
from settlement_env.spaces import ACTION_TYPES
from settlement_env.text.actions import from_json, to_json
from settlement_env.text.memories import memories
from tests.helpers import ROOT, do
from tests.republic import conduct, fine, pledge, post, purses, republic, republic_scenario, vote
from tests.town import deliver

TALK = ACTION_TYPES.index("communicate")
LONG_DAYS = {"day_length": 24, "dusk_hour": 20}
ACTS = (post("Pay up."), pledge(7, 9, 2, 3), fine(1, 2), vote(33))


@pytest.mark.parametrize("mode", ["flat", "dict"])
def test_the_menus_acts_can_be_taken_in_each_space_and_show_in_the_infos(mode):
    game = parallel_env(scenario=republic_scenario(100, 100, 100, config=LONG_DAYS), action_mode=mode)
    observations, _ = game.reset(seed=0)
    acts = {"agent_0": pledge(4, 30, 3, 4), "agent_1": fine(0, 5), "agent_2": vote(50)}
    chosen = {agent: game.encode(agent, act) for agent, act in acts.items()}
    for agent, value in chosen.items():
        mask = observations[agent]["action_mask"]
        assert mask[value] if mode == "flat" else all(mask[key][value[key]] for key in ("action_type", "talk_to"))
    observations, *_, infos = game.step(chosen)
    assert [infos[agent][key] for agent in acts for key in ("pledged", "fined", "was_fined", "vote")] == [
        *(4, 0, 15, 10, 0, 5, 0, 10, 0, 0, 0, 50)
    ]
    assert all(game.observation_space(agent).contains(seen) for agent, seen in observations.items())
    assert game.step({agent: game.encode(agent, Action()) for agent in acts})[-1]["agent_0"]["pledged"] == 0
    with pytest.raises(ValueError, match=r"settlement_env\.play"):
        game.encode("agent_1", vote(33))


@pytest.mark.parametrize("mode", ["flat", "dict"])
def test_whatever_the_masks_allow_is_legal(mode):
    game = env(scenario=republic_scenario(100, 40, 4, 0, config={"max_cycles": 30}), action_mode=mode)
    game.reset(seed=0)
    for seat, agent in enumerate(game.agents):
        game.action_space(agent).seed(seat)
    verbs = set()
    for agent in game.agent_iter():
        seen, _, _, ended, _ = game.last()
        mask = seen["action_mask"]
        if mode == "dict" and mask["action_type"][TALK]:  # else most turns would go on walking off
            mask = mask | {"action_type": np.eye(len(ACTION_TYPES), dtype=np.int8)[TALK]}
        game.step(None if ended else game.action_space(agent).sample(mask))
        for report in game.world.history[-1].reports().values():
            assert report.outcome != "illegal"
            verbs.add(report.action.verb)
    assert verbs >= {"post", "pledge", "fine", "vote"}


@pytest.mark.parametrize("mode", ["flat", "jobs"])
@pytest.mark.parametrize("scenario", ["town", "republic"])
def test_the_infos_of_a_batch_add_up_to_each_agents_conduct(scenario, mode):
    envs, rng = (
        vector_env(num_worlds=2, scenario=scenario, action_mode=mode, thirst_hours=999),
        np.random.default_rng(0),
    )
    seen, infos = envs.reset(seed=0)
    names = envs.scenario.spaces.CONDUCT
    totals = np.array([infos[name] for name in names])
    for _ in range(150):
        seen, *_, infos = envs.step((rng.random(seen["action_mask"].shape) * seen["action_mask"]).argmax(axis=1))
        totals += [infos[name] for name in names]
    assert np.array_equal(totals.T, envs._simulation.batch.agents["has_done"].reshape(16, -1))
    counted = dict(zip(names, totals.sum(axis=1), strict=True))
    assert counted["gave"] == counted["got"] > 0 and counted["sold"] >= counted["bought"] and counted["sold"]
    assert ("vote" in infos) == bool(counted.get("was_fined")) == (scenario == "republic")


def test_the_rows_of_jobs_say_what_each_would_cost_and_bring():
    world = republic(100, 100, treasury=12, config=LONG_DAYS)
    world.step({0: pledge(10, stake=20), 1: deliver(stone=4)})
    mine, theirs = (AgentState.of(world, seat).jobs for seat in (0, 1))
    delivery = mine["deliver_stone"]
    assert (delivery.goods["coins"], delivery.promised, delivery.at_stake, delivery.behind) == (8 + 20, -10, -20, 2)
    assert (theirs["fine_1"].goods["coins"], theirs["fine_1"].at_stake, theirs["fine_1"].behind) == (-5, 15, 2)
    assert (theirs["pledge_matched"].goods["coins"], theirs["pledge_matched"].promised) == (-30, 4)
    assert (mine["vote_30"].rate, mine["vote_30"].at_stake) == (30, 30)
    assert not mine.keys() & {"pledge_free", "fine_2", "vote_10"}


def test_a_job_of_the_institutions_takes_one_turn():
    world = republic(100, 100, 100, config=LONG_DAYS)
    world.play_jobs({0: Job("pledge_staked"), 1: Job("fine_2"), 2: Job("post", message="Hear me.")})
    assert (world.turn, world.deciding, purses(world)) == (1, [0, 1, 2], [55, 95, 100])
    assert world.civics.board == ((2, 0, "Hear me."),)
    assert {world.percept(seat).last_job.outcome for seat in range(3)} == {"done"}


@pytest.mark.parametrize(
    ("name", "outcome", "delivered"), [("deliver_stone", "done", 30), ("finish", "site_lacks_goods", 0)]
)
def test_acts_go_before_a_job_whether_or_not_it_is_possible(name, outcome, delivered):
    world = republic(100, 100, config=LONG_DAYS)
    world.step({0: Job(name, also=ACTS)})
    world = pickle.loads(pickle.dumps(world))
    while 0 in world.busy:
        world.step({})
    assert [record.report(0).action for record in list(world.history)[1:5]] == list(ACTS)
    assert world.percept(0).last_job.outcome == outcome and conduct(world, "delivered") == [delivered, 0]


def test_an_interruption_waits_for_the_acts_and_one_that_fails_does_not_stop_the_job():
    world = republic(0, 100, config=LONG_DAYS)
    hello = Action("communicate", "social", partner=0, message="Hello")
    world.step({0: Job("idle", message="Hi", also=ACTS), 1: hello})
    while 0 in world.busy:
        world.step({})
    assert (world.turn, world.percept(0).last_job.outcome, world.percept(0).vote) == (4, "words", 33)
    world.step({0: Job(also=(vote(1),))})
    world.step({})
    assert world.percept(0).vote == 1 and world.percept(0).last.action.message == "Hi"


@pytest.mark.parametrize(
    ("also", "cause"),
    [
        ((vote(1), vote(2)), "only once"),
        ((Action(),), "but not wait"),
        (vote(1), "a tuple"),
        ((vote(-1),), "amount must"),
    ],
)
def test_malformed_acts_are_refused(also, cause):
    with pytest.raises(ValueError, match=cause):
        republic(0).step({0: Job("idle", also=also)})


@pytest.mark.parametrize("act", ACTS)
def test_an_act_goes_to_json_and_back(act):
    state, spelt = republic(9, 9).percept(0), to_json(act)
    assert spelt["action_type"] == "communicate"
    assert from_json(spelt, state) == from_json(spelt | {"action_type": act.verb}, state) == act
    with pytest.raises(ValueError, match=f"{act.verb} takes"):
        from_json({"action_type": act.verb, "parameters": {"to_id": 1}}, state)


def test_an_agent_is_told_what_was_done_to_it_and_what_all_know():
    world = republic(100, 100)
    for act in (*ACTS[:1], pledge(7, 9), fine(1, 2), deliver(stone=1)):
        do(world, act)
    state = AgentState.of(world, 1)
    told = " ".join(map(str, memories(state, 20)))
    for news in ("Agent 0 fined you 6.", "Agent 0's pledge of 7 was broken", "The levy took 9"):
        assert told.count(news) == 1
    assert "You delivered 1 stone to the hall" in " ".join(map(str, memories(AgentState.of(world, 0), 20)))
    assert state.json["institutions"]["board"] == [{"from_id": 0, "turn": 0, "notice": "Pay up."}]
    assert state.json["institutions"]["ledger"]["0"]["broken"] == 7


class Busybody(Agent):
    action_mode = "jobs"

    def act(self, state, legal_actions, *, timeout=None):
        return self.rng.choice(legal_actions)._replace(also=ACTS[1:])


def test_a_replay_holds_the_acts_and_verifies(tmp_path):
    scenario = republic_scenario(100, 100, config={"max_cycles": 30})
    play([Busybody(0), Busybody(1)], scenario=scenario, seed=0, replay=tmp_path / "r.replay")
    verify(replay := load_replay(tmp_path / "r.replay"))
    assert {act.action for turn in replay.turns[:4] for act in turn.acts} == set(ACTS[1:])
    assert replay.turns[1].notes[0]["job"]["also"][2] == {"verb": "vote", "amount": 33}
    assert replay.turns[3].levy == 33 and replay.turns[4].treasury > 0


def test_the_sample_of_format_version_3_opens_verifies_and_exports(settlement):
    verify(replay := load_replay(path := ROOT / "tests/samples/replay-v3.replay"))
    assert {"fined", "taxed", "transferred"} <= {each.event for turn in replay.turns for each in turn.incidents}
    assert settlement("export", str(path), "--events", "events.csv")[0] == 0
    rows = csv.DictReader(Path("events.csv").read_text().splitlines())
    assert {(row["amount"], row["stake"], row["days"]) for row in rows if row["event"] == "pledge"} == {("7", "9", "2")}
