"""Training by jobs, from Python, with several networks, and with rewards of one's own."""

import shutil
import sys
from functools import partial

import numpy as np
import pytest

from settlement_baselines import GreedyAgent, PPOAgent, train
from settlement_baselines.ppo.features.jobs import job_features_of
from settlement_baselines.ppo.misled import misread
from settlement_baselines.ppo.policy import load_policy, sample
from settlement_baselines.ppo.settings import Settings
from settlement_baselines.speed.workloads import random_legal
from settlement_env import draw_scenario, load_scenario, vector_env
from settlement_wrappers import with_partners
from settlement_wrappers.single_agent import SingleAgentEnv
from tests.envs.episodes import plain
from tests.helpers import ROOT, run_doc

TOWN = load_scenario("town", max_cycles=48)
BRIEF = {"trainer": "fast", "action_mode": "jobs", "steps": 1500, "worlds": 2, "hidden": (16,), "novelty": 0}
SAMPLE = ROOT / "tests/samples/run-v4"  # by jobs, with memory, and a network for each profession


@pytest.fixture
def training(monkeypatch):
    pytest.importorskip("sb3_contrib")
    from settlement_baselines.ppo import training

    monkeypatch.setattr(training, "_EVALUATIONS", 1)
    return training


@pytest.fixture
def collected(training, tmp_path):
    """A run that has played one rollout, with weights that are far from indifferent."""

    def collected(scenario=TOWN, reward=None, **changes):
        settings = Settings(**BRIEF | changes)
        run = training.Run(tmp_path, scenario, settings, "", 1, reward=reward)
        for network in run.networks:
            network.head.weight.data.normal_(std=0.3)
        run.trainer.rollout.collect(settings.annealed(0, 1, scenario.config))
        return run, run.trainer.rollout

    return collected


def test_a_jobs_numbers_follow_the_recipes_and_not_the_names():
    envs = vector_env(scenario="wilds", action_mode="jobs")
    spaces, (seen, _) = envs.scenario.spaces, envs.reset(seed=[1])
    features, workshops = job_features_of(spaces), [spaces.JOBS.index(f"build_{name}") for name in spaces.RECIPES[:2]]
    seen["action_mask"][:, workshops], seen["jobs"][:, workshops] = 1, 0

    def numbers():
        return features(seen)[0, features.trunk_count :].reshape(len(spaces.JOBS), -1)

    before = numbers()
    seen["recipes"][:, [0, 1]] = seen["recipes"][:, [1, 0]]
    assert before[workshops[0]].tolist() != before[workshops[1]].tolist()
    np.testing.assert_allclose(numbers()[workshops], before[workshops[::-1]], atol=1e-6)
    assert not before[seen["action_mask"][0] == 0].any()


@pytest.mark.parametrize(
    ("weights", "scenario"), [("town", "town"), (SAMPLE, "town"), (SAMPLE.with_name("run-v2"), "village")]
)
@pytest.mark.parametrize("action_mode", ["flat", "jobs"])
def test_any_weights_play_in_a_batch_as_they_do_in_a_match(weights, scenario, action_mode, monkeypatch):
    scenario, player = load_scenario(scenario, num_agents=4, max_cycles=30), partial(PPOAgent, weights=weights)
    single = SingleAgentEnv([player(1), player(2), GreedyAgent(3)], scenario=scenario, action_mode=action_mode)
    wanted, rng = [], np.random.default_rng(0)
    for seed in (5, 6):
        (seen, _), over = single.reset(seed=seed), False
        while not over:
            (action,) = random_legal(seen["action_mask"][None], rng)
            seen, *_, over, _ = single.step(action)
            wanted.append((action, plain(seen)))

    monkeypatch.setattr(PPOAgent, "act", None)
    game = vector_env(scenario=scenario, action_mode=action_mode)
    envs, seeds, over = with_partners(game, {1: player, 2: player, 3: GreedyAgent}), iter([5, 6]), True
    for action, seen in wanted:
        if over:
            envs.reset(seed=[next(seeds)])
        observations, *_, (over,), _ = envs.step([action])
        assert plain({key: batch[0] for key, batch in observations.items()}) == seen


def test_a_misled_policy_is_promised_the_goods_of_another_seeds_recipe():
    envs = vector_env(2, scenario="wilds", action_mode="jobs")
    spaces, (seen, _) = envs.scenario.spaces, envs.reset(seed=[2, 1])
    own, work = {key: batch[0] for key, batch in seen.items()}, spaces.JOBS.index("work_arlo")
    own["jobs"][work, spaces.JOB_FIELDS.index("zib")] = 2
    shown, recipe = misread(own, seen["recipes"][8], spaces), draw_scenario("wilds", 1).config.table.recipes["arlo"]
    promised = {name: units for name, units in zip(spaces.JOB_FIELDS, shown["jobs"][work], strict=True) if units}
    assert promised == {good: -2 * n for good, n in recipe.takes.items()} | dict.fromkeys(recipe.makes, 2)


def test_a_subclass_that_changes_what_it_sees_is_not_batched():
    class Blind(PPOAgent):
        def observation_of(self, state):
            return {**state.observation, "neighbors": 0 * state.observation["neighbors"]}

    assert PPOAgent(0).batch_policy(TOWN) == PPOAgent(1).batch_policy(TOWN) is not None
    assert Blind(0).batch_policy(TOWN) is None


def test_version_4_weights_still_give_the_probabilities_that_they_gave():
    recorded, policy = dict(np.load(SAMPLE / "probabilities.npz")), load_policy(SAMPLE)
    memory = policy.new_memory(len(recorded["status"]))
    for wanted in recorded.pop("probabilities"):  # the same observations, again and again
        np.testing.assert_allclose(policy.probabilities(TOWN.spaces, recorded, memory), wanted, atol=1e-5)


@pytest.mark.slow
def test_only_deciding_seats_are_asked_and_a_job_is_discounted_by_its_turns(collected, training, monkeypatch):
    asked, forward = [], training.Network.forward
    monkeypatch.setattr(
        training.Network, "forward", lambda self, rows, *rest: asked.append(len(rows)) or forward(self, rows, *rest)
    )
    _, rollout = collected(gamma=0.9, gae_lambda=0)
    assert sum(asked) == rollout.deciding.sum() < 16 * 48 / 2
    rewards = training.torch.rand(rollout.rewards.shape)
    advantages, clocks = rollout.advantages(rewards), rollout.turns.cumsum(0) - rollout.turns
    for slot in range(16):
        steps, end = rollout.deciding[:, slot].nonzero()[:, 0].tolist(), int(rollout.active[:, slot].sum())
        for step, then in zip(steps, [*steps[1:], end], strict=True):
            earned = (0.9 ** (clocks[step:then, slot] - clocks[step, slot]) * rewards[step:then, slot]).sum()
            later = 0.9 ** rollout.turns[step:then, slot].sum() * rollout.values[then, slot]
            assert abs(earned + later - rollout.values[step, slot] - advantages[step, slot]) < 1e-4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scenario", "policies", "networks"), [("town", "profession", 4), ("wilds", "shared", 1), ("village", "seat", 4)]
)
def test_the_learner_and_the_saved_policy_choose_as_the_player_did(collected, scenario, policies, networks):
    scenario = load_scenario(scenario, max_cycles=200, **({"num_agents": 4} if policies == "seat" else {}))
    run, rollout = collected(scenario, policies=policies, memory=8, critic="central")
    assert len(run.networks) == len(rollout.owners.unique()) == networks
    for index, network in enumerate(run.networks):
        decisions, seen = rollout.deciding[:-1] & (rollout.owners == index), []
        for batch, logits, values in run.trainer.minibatches(network, decisions):
            probabilities = logits.softmax(1).gather(1, rollout.actions.view(-1, 1)[batch])[:, 0]
            np.testing.assert_allclose(probabilities.detach(), rollout.action_probabilities.flatten()[batch], atol=1e-4)
            np.testing.assert_allclose(values.detach(), rollout.values.flatten()[batch], atol=1e-4)
            seen += batch.tolist()
        assert sorted(seen) == decisions.flatten().nonzero()[:, 0].tolist()

    policy, envs = run.policy(), vector_env(2, scenario=scenario, action_mode="jobs")
    (shown, _), memory = envs.reset(seed=0), policy.new_memory(envs.num_envs)
    for actions, wanted, deciding in zip(rollout.actions, rollout.action_probabilities, rollout.deciding, strict=False):
        if (slots := deciding.numpy().nonzero()[0]).size:
            own, part = memory[slots], {key: batch[slots] for key, batch in shown.items()}
            probabilities = policy.probabilities(scenario.spaces, part, own, slots % scenario.config.num_agents)
            np.testing.assert_allclose(probabilities[range(len(slots)), actions[slots]], wanted[slots], atol=1e-4)
            memory[slots] = own
        shown, *_ = envs.step(actions.numpy())


@pytest.mark.slow
@pytest.mark.parametrize("draw", [0, 1 - 2**-24])
def test_no_draw_chooses_a_masked_job(collected, training, monkeypatch, draw):
    monkeypatch.setattr(training.torch, "rand", lambda *shape, device: training.torch.full(shape, float(draw)))
    _, rollout = collected()
    assert rollout.action_probabilities[rollout.deciding[:-1]].min() > 0
    assert sample(np.array([[0, 0.5, 0.5, 0]]), np.array([draw])) in (1, 2)


@pytest.mark.slow
@pytest.mark.parametrize("partners", [(), ("greedy",)])
def test_each_seat_is_paid_as_the_game_would_pay_it_at_its_own_team_share(collected, partners):
    shares = [0, 1, 0.5, 0, 1, 1, 0.5, 0][: 8 - len(partners)]
    deadly = load_scenario(TOWN, thirst_hours=3, economy={"goods": {"water": {"start": 1}}})
    rollout = collected(deadly, team_shares=shares, partners=partners)[1]
    mixed, lives = rollout.rewards, rollout.active.sum(0)
    assert lives.min() < lives.max() / 2
    whole = (rollout.active[:-1] == rollout.active[1:]).numpy()  # a step in which it dies is shared as a whole
    for share in set(shares):
        seats = np.tile(np.equal(shares, share), 2)
        paid = collected(load_scenario(deadly, team_share=share), partners=partners)[1].rewards
        np.testing.assert_allclose(mixed[whole & seats], paid[whole & seats], atol=1e-6)
        assert not np.allclose(mixed, paid, atol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(("trainer", "action_mode"), [("fast", "jobs"), ("sb3", "jobs"), ("sb3", "turns")])
def test_it_learns_the_reward_that_it_is_given(training, trainer, action_mode):
    scenario = load_scenario("village", size=32, num_agents=4, max_cycles=24)
    options = BRIEF | {"trainer": trainer, "action_mode": action_mode, "steps": 20_000, "worlds": 16, "episodes": 16}
    options |= {"minibatch": 128, "learning_rate": 0.01}
    for_it, against_it = (
        train(scenario, reward=lambda rewards, infos, sign=sign: sign * rewards * infos["alive"], **options)
        for sign in (1, -1)
    )
    assert for_it.curve[0] == against_it.curve[0]
    assert for_it.curve[-1]["prosperity"]["low"] > against_it.curve[-1]["prosperity"]["high"] + 1


@pytest.mark.slow
def test_an_independent_learner_learns_from_its_own_seat_alone(training):
    def trained(second_seats_share):
        options = BRIEF | {"steps": 1, "episodes": 1, "policies": "seat", "team_shares": [0, second_seats_share]}
        return [plain(actor.arrays) for actor in train(load_scenario(TOWN, num_agents=2), **options).policy.actors]

    assert [one == other for one, other in zip(trained(0), trained(1), strict=True)] == [True, False]


@pytest.mark.slow
@pytest.mark.parametrize(("sample", "version"), [(SAMPLE.with_name("run-v3"), 2), (SAMPLE, 3)])
def test_a_stored_checkpoint_resumes(training, tmp_path, sample, version):
    earlier, stored = load_policy(sample).about, training.torch.load(shutil.copy(sample / "checkpoint.pt", tmp_path))
    scenario = load_scenario(earlier["scenario"], max_cycles=earlier["config"]["max_cycles"])
    policy, curve = train(scenario, out=tmp_path, episodes=2, **earlier["settings"])
    assert (stored["format_version"], curve[:-1]) == (version, stored["progress"]["curve"])
    assert policy.about["steps"] == earlier["settings"]["steps"] > earlier["steps"]


@pytest.mark.slow
def test_python_and_the_command_train_the_same_weights(training, settlement, tmp_path):
    words = "--scenario town --set max_cycles=48 --trainer fast --action-mode jobs --steps 1500 --worlds 2 --episodes 2"
    words += f" --hyper hidden=[16] --hyper novelty=0 --hyper policies=seat --partners ppo:town,ppo:{SAMPLE}"
    assert settlement("train", *words.split(), "--out", str(tmp_path / "run"))[0] == 0
    policy, curve = train(TOWN, episodes=2, policies="seat", partners=["ppo:town", f"ppo:{SAMPLE}"], **BRIEF)
    np.testing.assert_equal(policy.arrays, load_policy(tmp_path / "run").arrays)
    assert (len(policy.actors), [point["steps"] for point in curve]) == (6, [0, 1728])
    further = train(TOWN, episodes=1, start_from=policy, trainer="fast", steps=10).policy
    assert (further.action_mode, further.policies, len(further.actors)) == ("jobs", "seat", 8)


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes", [{"trainer": "sb3"}, {"policies": "profession", "partners": ["ppo:town"], "novelty": 3}]
)
def test_an_interrupted_run_by_jobs_ends_with_the_same_weights(training, tmp_path, changes):
    def run(name, **options):
        run = training.Run(tmp_path / name, TOWN, Settings(**BRIEF | changes), "", 1)
        run.train(**options)
        return run.policy().arrays

    with pytest.raises(SystemExit):
        run("cut", after_update=sys.exit)
    np.testing.assert_equal(run("cut"), run("whole"))


@pytest.mark.slow
def test_bad_input_names_its_cause(training, tmp_path):
    train(TOWN, out=tmp_path, episodes=1, reward=lambda rewards, infos: rewards, **BRIEF)
    for options, cause in [
        ({"gama": 0.9}, "did you mean 'gamma'"),
        ({"episodes": 0}, "episodes must be"),
        ({"reward": 3}, "reward is a function"),
        ({"reward": lambda rewards, infos: rewards.sum()}, "must return 16 finite numbers"),
        ({"reward": lambda rewards, infos: rewards + np.nan}, "must return 16 finite numbers"),
        ({"reward": lambda rewards, infos: -rewards, "out": tmp_path}, "reward of your own"),
        ({"out": tmp_path}, "reward of your own"),
        ({"team_shares": [0, 1]}, "each of the 8 seats"),
        ({"observations": "raw"}, "for play by turns"),
        ({"policies": "seat", "trainer": "sb3"}, "policies needs --trainer fast"),
        ({"policies": "profession", "scenario": "village"}, "deals no professions"),
        ({"start_from": "town"}, "need --hyper action_mode"),
        ({"start_from": SAMPLE, "policies": "shared", "hidden": (4,)}, "need --hyper policies=profession"),
    ]:
        with pytest.raises(ValueError, match=cause):
            train(**{"scenario": TOWN, "episodes": 1} | BRIEF | options)


@pytest.mark.slow
def test_the_code_in_the_manual_runs(training):
    run_doc(ROOT / "docs/training.md")
