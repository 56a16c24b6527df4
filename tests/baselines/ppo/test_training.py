import importlib.util
import json
import shlex
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

import settlement_env
from settlement_baselines.cli import main
from settlement_baselines.ppo import PPOAgent
from settlement_baselines.ppo.curriculum import Curriculum
from settlement_baselines.ppo.features import features_of
from settlement_baselines.ppo.policy import SHIPPED, load_policy
from settlement_baselines.ppo.settings import BY_JOBS, Settings
from settlement_env.envs.vector import SettlementVectorEnv
from settlement_env.scenarios.config import Config
from tests.arena.entrants import Raises, named
from tests.helpers import ROOT, agent, drawn_scenario

VILLAGE = SHIPPED["village"]

SMALL = ["--set", "size=32", "--set", "num_agents=4", "--set", "max_cycles=24", "--episodes", "16", "--worlds", "16"]
SMALL += ["--hyper", "minibatch=512"]
PER_UPDATE = 16 * 4 * 24


@pytest.fixture
def train(tmp_path, monkeypatch, capsys):
    """Runs the command in a temporary folder, and returns its exit status and what it printed."""
    monkeypatch.chdir(tmp_path)

    def train(*words):
        monkeypatch.setattr(sys, "argv", ["settlement", "train", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return train


@pytest.fixture
def training(monkeypatch):
    pytest.importorskip("sb3_contrib")
    from settlement_baselines.ppo import training

    monkeypatch.setattr(training, "_EVALUATIONS", 1)
    return training


def layers(folder):
    return load_policy(folder).arrays


def test_the_cap_on_losses_lifts_until_the_reward_is_the_games_own():
    config = settlement_env.Config()
    caps = [Settings(curriculum=0.5).annealed(update, 10, config).reward_clip for update in range(10)]
    assert caps == sorted(caps)
    assert caps[0] < config.base_prosperity
    assert caps[5] == pytest.approx(config.max_prosperity) == Settings(curriculum=0).annealed(0, 10, config).reward_clip


@pytest.mark.slow
def test_among_partners_it_learns_to_deal_with_them_and_counts_only_its_own_steps(train, training):
    words = ["--scenario", "standard-1/bargain", "--trainer", "fast", "--steps", 4800, "--worlds", 40, "--json"]
    words += ["--episodes", 12]
    status, printed, _ = train(
        *words, "--partners", "haggler, idle", "--hyper", "critic=central", "--hyper", "epochs=3"
    )
    results = json.loads(printed)
    assert (status, results["steps"]) == (0, 4800)
    assert results["curve"][-1]["prosperity"]["low"] > results["curve"][0]["prosperity"]["mean"]
    assert "none of the 3 seats" in train(*words, "--partners", "idle,idle,idle", "--out", "other")[2]


@pytest.mark.slow
@pytest.mark.parametrize(("scenario", "crews"), [("town", [1, 1, 2, 2]), ("village", [])])
def test_crew_curriculum_gives_way_to_the_real_game(train, training, monkeypatch, scenario, crews):
    dealt, set_scenarios = [], SettlementVectorEnv.set_scenarios
    monkeypatch.setattr(
        SettlementVectorEnv, "set_scenarios", lambda envs, each: (dealt.append(each), set_scenarios(envs, each))
    )
    words = f"--scenario {scenario} --set max_cycles=24 --worlds 4 --episodes 2 --steps {4 * 4 * 8 * 24}".split()
    assert train(*words, "--trainer", "fast", "--hyper", "crew_curriculum=0.5")[0] == 0
    bakeries = [[each.config.table.recipes.get("bakery") for each in worlds] for worlds in dealt]
    assert [recipe.crew for recipe in bakeries[1] if recipe] == crews
    assert all(each == settlement_env.load_scenario(scenario, max_cycles=24) for each in dealt[2] + dealt[3])


@pytest.mark.parametrize("name", ["town", "wilds", "republic"])
def test_small_great_works_give_way_to_the_real_ones(name):
    scenario = settlement_env.load_scenario(name)
    settings, stone = Settings(works_curriculum=0.5), scenario.config.table.great_works["hall"].needs["stone"]
    dealt = [Curriculum(scenario).scenarios(settings.annealed(update, 4, scenario.config), 4) for update in range(3)]
    shrunk = [[round(stone / each.config.table.great_works["hall"].needs["stone"]) for each in row] for row in dealt]
    assert shrunk == [[2, 4, 8, 2], [2, 4, 1, 1], [1, 1, 1, 1]] and dealt[2] == [scenario] * 4
    assert dealt[0][0].config.table.recipes == scenario.config.table.recipes


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--trainer", "slow"], "'sb3' or 'fast'"),
        (["--steps", "0"], "steps"),
        (["--steps", "nan"], "steps"),
        (["--hyper", "gama=0.9"], "did you mean 'gamma'"),
        (["--hyper", "gamma"], "--hyper takes FIELD=VALUE"),
        (["--start-from", "nowhere"], "no weights at nowhere"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_folder(train, tmp_path, words, cause):
    status, _, error = train(*words)
    assert (status, error.count("\n"), cause in error) == (1, 1, True)
    assert not list(tmp_path.iterdir())


def test_without_the_extra_it_says_what_to_install(train, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert train() == (
        1,
        "",
        "settlement: training needs torch; install the rl extra: pip install 'settlement-env[rl]'\n",
    )


@pytest.mark.slow
@pytest.mark.parametrize("trainer", ["fast", "sb3"])
def test_a_brief_run_raises_the_return_and_leaves_weights_logs_and_a_plot(train, training, tmp_path, trainer):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    words = ["--trainer", trainer, "--steps", 60 * PER_UPDATE, "--out", "run", *SMALL]
    status, printed, _ = train(*words, "--json")
    results = json.loads(printed)
    assert (status, results) == (0, json.loads((tmp_path / "run/results.json").read_text()))
    assert results["curve"][-1]["prosperity"]["low"] > results["curve"][0]["prosperity"]["high"] + 1
    returns = [event.value for event in EventAccumulator("run/tensorboard").Reload().Scalars("train/return")]
    assert len(returns) == 60
    assert min(returns[-3:]) > max(returns[:3]) + 1
    assert (tmp_path / "run/curve.png").read_bytes().startswith(b"\x89PNG")
    assert PPOAgent(0, weights="run").policy.about["steps"] == 60 * PER_UPDATE


@pytest.mark.slow
@pytest.mark.parametrize("trainer", ["fast", "sb3"])
def test_after_ctrl_c_in_mid_write_the_same_command_ends_with_the_same_weights(train, training, monkeypatch, trainer):
    words = ["--trainer", trainer, "--steps", 4 * PER_UPDATE, *SMALL]
    train(*words, "--out", "whole")
    save = training.torch.save

    def interrupted(checkpoint, file):
        if checkpoint["progress"]["done"] == 3:
            file.write(b"half a checkpoint")
            raise KeyboardInterrupt
        save(checkpoint, file)

    with monkeypatch.context() as patch:
        patch.setattr(training.torch, "save", interrupted)
        status, _, error = train(*words, "--out", "cut")
    assert (status, "The same command resumes" in error) == (130, True)
    assert "another seed" in train(*words, "--out", "cut", "--seed", 1)[2]
    assert "another scenario" in train(*words, "--out", "cut", "--set", "gather_amount=7")[2]
    assert train(*words, "--out", "cut")[0] == 0
    np.testing.assert_equal(layers("cut"), layers("whole"))


@pytest.mark.slow
def test_a_killed_run_resumes(train, training, tmp_path):
    words = ["--trainer", "fast", "--steps", str(12 * PER_UPDATE), *SMALL]
    with subprocess.Popen([sys.executable, "-m", "settlement_baselines.cli", "train", *words]) as process:
        try:
            results = tmp_path / "runs/ppo/results.json"
            while not (results.exists() and json.loads(results.read_text())["steps"]):
                assert process.poll() is None
                time.sleep(0.02)
        finally:
            process.kill()
    assert 0 < training.torch.load("runs/ppo/checkpoint.pt")["progress"]["done"] < 12
    assert train(*words)[0] == 0
    assert load_policy("runs/ppo").about["steps"] == 12 * PER_UPDATE


@pytest.mark.slow
def test_a_released_run_resumes_by_its_own_command_and_ends_with_the_weights_that_it_would_have(train, training):
    sample = ROOT / "tests/samples/run-v1-partners"
    shutil.copytree(sample, "run")
    earlier = json.loads((sample / "results.json").read_text())
    assert "lone_hands" in earlier["command"]
    status, printed, _ = train(*shlex.split(earlier["command"])[2:], "--out", "run", "--episodes", 2, "--json")
    results = json.loads(printed)
    assert (status, results["curve"][:-1], results["settings"]["crew_curriculum"]) == (0, earlier["curve"], 0.5)
    assert results["format_version"] == training.torch.load("run/checkpoint.pt")["format_version"] == 3
    ours, theirs = load_policy("run"), load_policy(sample / "weights-when-finished.npz")
    assert ours.about == theirs.about
    for array, released in zip(ours.arrays.values(), theirs.arrays.values(), strict=True):
        np.testing.assert_allclose(array, released, atol=1e-3)


@pytest.mark.slow
def test_a_partner_that_raises_stops_the_run_with_the_cause(train, training, tmp_path):
    status, printed, error = train("--trainer", "fast", "--partners", f"idle,{named(Raises)}", *SMALL)
    assert (status, printed, error.count("\n")) == (1, "", 1)
    assert "Raises in seat 3, on turn 0: act() failed: RuntimeError" in error
    assert not list(tmp_path.rglob("weights.npz"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("partners", "players"), [([], ["ppo:a run"] * 3), (["--partners", "idle"], ["ppo:a run"] * 2 + ["idle"])]
)
def test_the_command_for_watching_plays_what_was_trained(train, training, settlement, partners, players):
    words = [
        "--scenario",
        "town",
        "--set",
        "max_cycles=4",
        "--set",
        "num_agents=3",
        "--trainer",
        "fast",
        "--steps",
        "8",
        "--episodes",
        "2",
    ]
    _, printed, _ = train(*words, *partners, "--out", "a run")
    status, out, _ = settlement(*shlex.split(printed.partition("Watch it: ")[2])[1:], "--no-gif", "--json")
    result = json.loads(out)
    assert (status, result["scenario"], result["turns"]) == (0, "town", 4)
    assert [each["player"] for each in result["agents"]] == players


@pytest.mark.slow
def test_a_version_1_run_resumes(training, tmp_path):
    folder = shutil.copytree(ROOT / "tests/samples/run-v1", tmp_path / "run")
    earlier = json.loads((folder / "results.json").read_text())
    scenario = settlement_env.load_scenario("village", max_cycles=24)
    results = training.Run(folder, scenario, Settings(**earlier["settings"]), earlier["command"], 2).train()
    assert results["curve"][:-1] == earlier["curve"]
    assert results["steps"] == earlier["settings"]["steps"] > earlier["steps"] > 0


@pytest.mark.slow
def test_the_recorded_command_makes_the_same_weights_and_names_those_it_began_from(train, training):
    train("--trainer", "fast", "--steps", PER_UPDATE, "--start-from", VILLAGE, "--hyper", "clip=0.1", *SMALL)
    about = load_policy("runs/ppo").about
    assert about["started_from"] == load_policy(VILLAGE).about
    train(*shlex.split(about["command"])[2:], "--out", "again", "--episodes", 1)
    np.testing.assert_equal(layers("again"), layers("runs/ppo"))


@pytest.mark.slow
def test_what_cannot_be_trained_or_resumed_is_refused_and_nothing_is_lost(train, training, tmp_path, monkeypatch):
    monkeypatch.setattr(training.torch.cuda, "is_available", lambda: False)
    assert "finds no GPU" in train("--device", "cuda")[2]
    assert "use fewer --worlds" in train("--worlds", 10**8)[2]
    with training.RunFolder(tmp_path).locked():
        assert "is running in" in train("--out", ".", *SMALL)[2]
    for name, cause in (("weights.npz", "holds weights and no checkpoint"), ("checkpoint.pt", "is damaged")):
        (tmp_path / name).write_bytes(b"precious")
        assert cause in train("--out", ".", *SMALL)[2]
        assert (tmp_path / name).read_bytes() == b"precious"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["results.json", "curve.png"])
def test_a_file_of_somebody_elses_stops_a_run_before_it_begins(train, training, tmp_path, name):
    (tmp_path / name).write_bytes(b"precious")
    assert f"{name} is in the way" in train("--out", ".", *SMALL)[2]
    assert {path.name: path.read_bytes() for path in tmp_path.glob("[!.]*")} == {name: b"precious"}


@pytest.mark.slow
def test_a_damaged_checkpoint_is_refused_and_the_weights_are_kept(training, tmp_path):
    folder = shutil.copytree(ROOT / "tests/samples/run-v1", tmp_path / "run")
    earlier = json.loads((folder / "results.json").read_text())
    scenario = settlement_env.load_scenario("village", max_cycles=24)
    run = training.Run(folder, scenario, Settings(**earlier["settings"]), earlier["command"], 2)
    whole, weights = ((folder / name).read_bytes() for name in ("checkpoint.pt", "weights.npz"))
    for size in (1024, 8192):
        for at in range(0, len(whole) - size, 512):
            if any(whole[at : at + size]):
                (folder / "checkpoint.pt").write_bytes(whole[:at] + bytes(size) + whole[at + size :])
                with pytest.raises(ValueError, match=r"checkpoint\.pt is damaged.*--start-from"):
                    run.train()
    assert (folder / "weights.npz").read_bytes() == weights


@pytest.mark.slow
def test_changed_weights_and_results_are_kept_and_deleted_weights_are_made_again(train, training, tmp_path):
    words = ["--trainer", "fast", "--steps", PER_UPDATE, "--out", ".", *SMALL]
    train(*words)
    trained = layers(".")
    (tmp_path / "weights.npz").write_bytes((tmp_path / "weights.npz").read_bytes()[:9999])
    assert "weights.npz is in the way" in train(*words)[2]
    (tmp_path / "weights.npz").unlink()
    assert train(*words)[0] == 0
    np.testing.assert_equal(layers("."), trained)
    (tmp_path / "results.json").write_text((tmp_path / "results.json").read_text() + "\n")
    assert "results.json is in the way" in train(*words)[2]


@pytest.mark.slow
def test_a_resumed_log_drops_what_came_after_the_checkpoint(training, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    for first_step, steps in ((0, (0, 1, 2, 3)), (2, (2,))):
        board = training.EventWriter(tmp_path, first_step)
        for step in steps:
            board.add_scalar("x", first_step, step)
    shown = EventAccumulator(str(tmp_path)).Reload().Scalars("x")
    assert [(event.step, event.value) for event in shown] == [(0, 0), (1, 0), (2, 2)]


@pytest.mark.slow
def test_ppo_agent_agrees_with_the_sb3_policy(training):
    from settlement_baselines.ppo.maskable import MaskableTrainer

    shipped = load_policy(VILLAGE)
    network = training.Network(features_of(Config().spaces), shipped.hidden)
    network.load_actor(shipped.actors[0])
    model = MaskableTrainer([network], settlement_env.load_scenario("village"), Settings(worlds=1)).model
    envs, ours = model.get_env().venv, PPOAgent(0).policy
    envs.seed(0)
    observations = envs.reset()
    for _ in range(100):
        theirs = model.policy.get_distribution(model.policy.obs_to_tensor(observations)[0], envs.action_masks())
        np.testing.assert_allclose(
            ours.probabilities(Config().spaces, observations), theirs.distribution.probs.detach(), atol=1e-4
        )
        observations, *_ = envs.step(theirs.sample().numpy())


@pytest.mark.slow
def test_the_fast_trainer_looks_past_neither_a_death_nor_the_limit(training):
    from settlement_baselines.ppo.rollout import Rollout

    settings = Settings(worlds=1, gamma=1, gae_lambda=1)
    for water, lives in ((9, [3, 8]), (0, [3, 3])):  # when all die, the world begins again within the rollout
        scenario = drawn_scenario(
            agent(0, 0), agent(14, 14, water=water), thirst_hours=3, meal_interval=1, max_cycles=8
        )
        network = training.Network(features_of(Config().spaces), settings.hidden)
        network.head.bias.data[-1] = 50  # a value that would show, were it borrowed
        rollout = Rollout([network], scenario, settings)
        rollout.collect(settings.annealed(0, 1, scenario.config))
        assert rollout.active.sum(0).tolist() == lives
        returns = (rollout.advantages(rollout.rewards) + rollout.values[:-1])[0]
        for slot, life in enumerate(lives):
            assert returns[slot].item() == pytest.approx(rollout.rewards[:life, slot].sum().item(), abs=1e-3)


MAPPO = Settings(trainer="fast", worlds=2, observations="raw", memory=8, critic="central", hidden=(16,), minibatch=40)


@pytest.mark.slow
@pytest.mark.parametrize("observations", ["raw", "features"])
def test_the_learner_and_the_saved_policy_remember_as_the_player_did(training, tmp_path, observations):
    settings = MAPPO.model_copy(update={"observations": observations})
    scenario = drawn_scenario(agent(0, 0), agent(9, 9, water=30), thirst_hours=19, meal_interval=1, max_cycles=37)
    run = training.Run(tmp_path, scenario, settings, "", 1)
    (network,), rollout, annealed = run.networks, run.trainer.rollout, settings.annealed(0, 1, scenario.config)
    network.head.weight.data.normal_()  # so that memory matters
    rollout.collect(annealed)
    active, seen = rollout.active[:-1], []
    for batch, logits, values in run.trainer.minibatches(network, active):
        probabilities = logits.softmax(1).gather(1, rollout.actions.view(-1, 1)[batch])[:, 0]
        np.testing.assert_allclose(probabilities.detach(), rollout.action_probabilities.flatten()[batch], atol=1e-4)
        np.testing.assert_allclose(values.detach(), rollout.values.flatten()[batch], atol=1e-4)
        seen += batch.tolist()
    assert sorted(seen) == active.flatten().nonzero()[:, 0].tolist() and len(seen) == 2 * (19 + 37)

    policy, envs = run.policy(), settlement_env.vector_env(2, scenario=scenario)
    (shown, _), memory = envs.reset(seed=annealed.seed), policy.new_memory(4)
    for actions, probabilities in zip(rollout.actions.numpy(), rollout.action_probabilities, strict=True):
        np.testing.assert_allclose(
            policy.probabilities(scenario.spaces, shown, memory)[range(4), actions], probabilities, atol=1e-4
        )
        shown, *_ = envs.step(actions)


@pytest.mark.slow
def test_the_state_changes_a_central_critics_values_and_not_the_policy(training, tmp_path):
    network = training.Run(tmp_path, settlement_env.load_scenario("village"), MAPPO, "", 1).networks[0]
    envs, torch = settlement_env.vector_env(2, scenario="village"), training.torch
    rows = torch.as_tensor(network.features(envs.reset(seed=0)[0]))[:1]
    one, other = (network(rows, torch.zeros(1, 8), torch.as_tensor(state[None])) for state in envs.state())
    assert one[0].equal(other[0]) and not one[1].equal(other[1])


@pytest.mark.slow
def test_recurrent_mappo_learns_and_can_be_trained_further(train, training):
    options = ["--hyper", "observations=raw", "--hyper", "memory=16", "--hyper", "critic=central"]
    assert "needs --trainer fast" in train(*options)[2]
    status, out, _ = train("--trainer", "fast", "--steps", 40 * PER_UPDATE, *options, *SMALL, "--json")
    before, after = (point["prosperity"] for point in json.loads(out)["curve"])
    assert status == 0 and after["low"] > before["high"]
    assert train("--trainer", "fast", "--steps", PER_UPDATE, "--start-from", "runs/ppo", "--out", "on", *SMALL)[0] == 0
    assert (load_policy("on").memory, load_policy("on").observations) == (16, "raw")


def test_the_docs_list_every_hyperparameter_with_its_default():
    page = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    for name, field in Settings.model_fields.items():
        assert f"| `{name}` | {json.dumps(field.default)} | {field.description} |" in page
    assert all(f"`{name}={value}`" in page for name, value in BY_JOBS.items())
