"""Masked PPO that stays on the device: play one episode in every world, then learn from it."""

import time
from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from settlement_env import Scenario, load_scenario

from .evaluation import learners_envs
from .features.raw import Raw
from .muon import Muon
from .network import Network
from .rewards import Lesson, Novelty
from .settings import MAX_GRADIENT_NORM, Settings, Stage

_MUON_BOOST = 6  # its learning rate, as a multiple of Adam's
_RECALL = 16  # turns through which the memory's gradient runs


class FastTrainer:
    def __init__(self, network: Network, scenario: Scenario, settings: Settings) -> None:
        self.config, self.settings, self.device = scenario.config, settings, torch.device(settings.device)
        worlds, self.minibatch = settings.world_count(scenario.config), settings.minibatch_size(scenario.config)
        self.envs = learners_envs(worlds, scenario, settings.partners, settings.device)
        self.scenario, self.worlds, self.learners = scenario, worlds, settings.learners(scenario.config)
        self.without_crews = _without_crews(scenario) if settings.lone_hands else scenario
        self.network = network.to(self.device)
        matrices = [layer.get_parameter("weight") for layer in network.layers]
        others = [parameter for parameter in network.parameters() if all(parameter is not m for m in matrices)]
        self.optimizers = [torch.optim.Adam(others, eps=1e-6, fused=True), Muon(matrices)]

        # The learner's unit is one agent's stretch of so many turns, and the buffers hold whole stretches.
        self.stretch = _RECALL if settings.memory else 1
        turns, slots = -(-scenario.config.max_cycles // self.stretch) * self.stretch, self.envs.num_envs
        with self.device:
            self.features = torch.zeros(turns, slots, network.features.count)
            self.memories = torch.zeros(turns + 1, slots, settings.memory)  # before each turn
            self.states = torch.zeros(turns, worlds, self.envs.state_space.shape[0] if network.critic else 0)
            self.actions = torch.zeros(turns, slots, 1, dtype=torch.int64)
            self.chances, self.rewards, self.lessons = torch.zeros(3, turns, slots)
            # A last row for after the limit, where the score is final and so nothing is to come.
            self.values = torch.zeros(turns + 1, slots)
            self.playing = torch.zeros(turns + 1, slots, dtype=torch.bool)
        self.playing[0] = True

    def update(self, stage: Stage) -> dict[str, float]:
        env_seconds = self._play(stage)
        advantages = self._advantages(self.lessons)
        entropy, value_loss = self._learn(advantages, stage).tolist()
        mean_return = (self.rewards * self.playing[:-1]).sum(0).mean().item()
        return {"return": mean_return, "entropy": entropy, "value_loss": value_loss, "env_seconds": env_seconds}

    @torch.inference_mode()
    def _play(self, stage: Stage) -> float:
        """Fill the buffers. Returns the seconds spent in the environment."""
        lesson, novelty = Lesson(self.config, stage.worst_loss), Novelty(stage.novelty)
        if self.settings.lone_hands:
            easy = round(stage.lone_hands * self.worlds)
            self.envs.set_scenarios([self.without_crews] * easy + [self.scenario] * (self.worlds - easy))
        began = time.perf_counter()
        observations, _ = self.envs.reset(seed=stage.seed)
        env_seconds = time.perf_counter() - began
        for turn, draws in enumerate(torch.rand(self.actions[: self.config.max_cycles].shape, device=self.device)):
            self._describe(observations, self.features[turn])
            states = None
            if self.network.critic:
                self.states[turn] = self._tensor(self.envs.state())
                states = self.states[turn].repeat_interleave(self.learners, dim=0)
            logits, self.values[turn], self.memories[turn + 1] = self.network(
                self.features[turn], self.memories[turn], states
            )
            chances = logits.softmax(1)
            cumulative = chances.cumsum(1)  # sampling by hand is several times faster than `multinomial`
            self.actions[turn] = actions = torch.searchsorted(cumulative, draws * cumulative[:, -1:])
            self.chances[turn] = chances.gather(1, actions)[:, 0]

            began = time.perf_counter()
            observations, rewards, terminated, truncated, infos = self.envs.step(actions[:, 0])
            env_seconds += time.perf_counter() - began
            self.rewards[turn], ended = self._tensor(rewards), self._tensor(terminated) | self._tensor(truncated)
            self.lessons[turn] = lesson(self.rewards[turn], ended)
            if stage.novelty:
                self.lessons[turn] += self._tensor(novelty(self._tensor(infos["achievements"]).numpy(force=True)))
            # A slot that has ended stays out, even if its world begins again.
            self.playing[turn + 1] = self.playing[turn] & ~ended
        return env_seconds

    def _describe(self, observations: dict[str, Any], out: Tensor) -> None:
        features = self.network.features
        if not out.is_cuda:
            features(observations, out.numpy())
        elif isinstance(features, Raw):
            features({key: self._tensor(batch) for key, batch in observations.items()}, out)
        else:
            from .features.gpu import features_on_gpu

            features_on_gpu(features, observations, out)

    def _tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def _advantages(self, rewards: Tensor) -> Tensor:
        discounts = self.settings.gamma * self.playing[1:]
        advantages = rewards + discounts * self.values[1:] - self.values[:-1]
        carried = self.settings.gae_lambda * discounts
        for turn in reversed(range(len(advantages) - 1)):
            advantages[turn].addcmul_(carried[turn], advantages[turn + 1])
        return advantages

    def _minibatches(self, lived: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """The places of some steps in the flattened buffers, and the network's logits and values for them now."""
        slots, places = self.envs.num_envs, lived.nonzero()[:, 0]
        firsts = places[places // slots % self.stretch == 0]
        shuffled = firsts[torch.randperm(len(firsts), device=self.device)]
        later = torch.arange(self.stretch, device=self.device)[:, None] * slots
        for starts in shuffled.tensor_split(min(max(len(places) // self.minibatch, 1), len(firsts))):
            steps = (starts + later).flatten()
            logits, values, _ = self.network(
                self.features.flatten(0, 1).index_select(0, steps),
                self.memories.flatten(0, 1)[starts],
                self.states.flatten(0, 1).index_select(0, steps // self.learners),
            )
            living = lived[steps] if self.stretch > 1 else slice(None)
            yield steps[living], logits[living], values[living]

    def _learn(self, advantages: Tensor, stage: Stage) -> Tensor:
        """Take gradient steps on the turns of the living. Returns the mean entropy and value loss."""
        settings = self.settings
        for optimizer, boost in zip(self.optimizers, (1, _MUON_BOOST), strict=True):
            optimizer.param_groups[0]["lr"] = stage.learning_rate * boost
        lived = self.playing[:-1].flatten()
        targets, advantages = (advantages + self.values[:-1]).flatten(), advantages.flatten()
        advantages = (advantages - advantages[lived].mean()) / (advantages[lived].std(correction=0) + 1e-8)
        actions, old_chances = self.actions.flatten(0, 1), self.chances.flatten()

        measures = []
        for _ in range(settings.epochs):
            for batch, logits, values in self._minibatches(lived):
                chances = logits.softmax(1)
                ratio, advantage = chances.gather(1, actions[batch])[:, 0] / old_chances[batch], advantages[batch]
                gain = torch.min(ratio * advantage, ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantage)
                entropy = -(chances * logits.log_softmax(1)).sum() / len(batch)
                value_loss = (values - targets[batch]).square().mean()
                loss = -gain.mean() + settings.value_weight * value_loss - stage.entropy_bonus * entropy

                self.network.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM, foreach=True)
                for optimizer in self.optimizers:
                    optimizer.step()
                measures.append(torch.stack([entropy, value_loss]).detach())
        return torch.stack(measures).mean(0)


def _without_crews(scenario: Scenario) -> Scenario:
    """Chance almost never brings a crew together, so a learner would not find out what the work is worth."""
    table = scenario.config.table
    buildings = {name: {"recipe": {"crew": 1}} for name in table.recipes}
    buildings |= {name: {"great_work": {"crew": 1}} for name in table.great_works}
    return load_scenario(scenario, economy={"buildings": buildings}) if buildings else scenario
