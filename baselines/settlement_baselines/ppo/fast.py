"""Masked PPO (Schulman and others, 2017) that stays on the device. Each rollout is one episode in every world."""

import time
from collections.abc import Iterator, Mapping

import torch
from torch import Tensor

from settlement_env import Scenario, load_scenario

from .evaluation import learners_envs
from .features import Array
from .features.raw import Raw
from .muon import Muon
from .network import Network
from .rewards import NoveltyBonus, RewardShaping
from .settings import MAX_GRADIENT_NORM, Annealed, Settings

_MUON_BOOST = 6  # its learning rate, as a multiple of Adam's
_SEQUENCE_LENGTH = 16  # of truncated backpropagation through time


class FastTrainer:
    def __init__(self, network: Network, scenario: Scenario, settings: Settings) -> None:
        self.scenario, self.config, self.settings = scenario, scenario.config, settings
        self.device = torch.device(settings.device)
        self.worlds, self.learners = settings.world_count(self.config), settings.learners(self.config)
        self.envs = learners_envs(self.worlds, scenario, settings.partners, settings.device)
        self.without_crews = _without_crews(scenario) if settings.crew_curriculum else scenario
        self.network = network.to(self.device)
        matrices = [layer.get_parameter("weight") for layer in network.layers]
        others = [parameter for parameter in network.parameters() if all(parameter is not m for m in matrices)]
        self.optimizers: list[torch.optim.Optimizer] = [torch.optim.Adam(others, eps=1e-6, fused=True), Muon(matrices)]

        # The rollout buffer, [turn, slot, ...], padded to whole sequences. A slot is a learner's seat in one world.
        self.sequence_length = length = _SEQUENCE_LENGTH if settings.memory else 1
        turns, slots = -(-self.config.max_cycles // length) * length, self.envs.num_envs
        with self.device:
            self.features = torch.zeros(turns, slots, network.features.count)
            self.recurrent_states = torch.zeros(turns + 1, slots, settings.memory)  # before each turn
            self.global_states = torch.zeros(
                turns, self.worlds, self.envs.state_space.shape[0] if network.critic else 0
            )
            self.actions = torch.zeros(turns, slots, 1, dtype=torch.int64)
            self.action_probabilities, self.rewards, self.shaped_rewards = torch.zeros(3, turns, slots)
            # A last row for after the limit, where the score is final and so nothing is bootstrapped.
            self.values = torch.zeros(turns + 1, slots)
            self.active = torch.zeros(turns + 1, slots, dtype=torch.bool)  # whether the slot's episode goes on
        self.active[0] = True

    def update(self, annealed: Annealed) -> dict[str, float]:
        env_seconds = self.collect_rollout(annealed)
        advantages = self.estimate_advantages(self.shaped_rewards)
        entropy, value_loss = self.optimise(advantages, annealed).tolist()
        mean_return = (self.rewards * self.active[:-1]).sum(0).mean().item()
        return {"return": mean_return, "entropy": entropy, "value_loss": value_loss, "env_seconds": env_seconds}

    @torch.inference_mode()
    def collect_rollout(self, annealed: Annealed) -> float:
        """Fill the buffer. Returns the seconds spent in the environment."""
        shaped, bonus = RewardShaping[Tensor](self.config, annealed.reward_clip), NoveltyBonus(annealed.novelty)
        if self.settings.crew_curriculum:
            easy = round(annealed.share_without_crews * self.worlds)
            self.envs.set_scenarios([self.without_crews] * easy + [self.scenario] * (self.worlds - easy))
        began = time.perf_counter()
        observations, _ = self.envs.reset(seed=annealed.seed)
        env_seconds = time.perf_counter() - began
        for turn, uniform in enumerate(torch.rand(self.actions[: self.config.max_cycles].shape, device=self.device)):
            self._extract_features(observations, self.features[turn])
            global_states = None
            if self.network.critic:
                self.global_states[turn] = self._tensor(self.envs.state())
                global_states = self.global_states[turn].repeat_interleave(self.learners, dim=0)
            logits, self.values[turn], self.recurrent_states[turn + 1] = self.network(
                self.features[turn], self.recurrent_states[turn], global_states
            )
            probabilities = logits.softmax(1)
            cumulative = probabilities.cumsum(1)  # sampling by hand is several times faster than `multinomial`
            self.actions[turn] = actions = torch.searchsorted(cumulative, uniform * cumulative[:, -1:])
            self.action_probabilities[turn] = probabilities.gather(1, actions)[:, 0]

            began = time.perf_counter()
            observations, rewards, terminated, truncated, infos = self.envs.step(actions[:, 0])
            env_seconds += time.perf_counter() - began
            self.rewards[turn], dones = self._tensor(rewards), self._tensor(terminated) | self._tensor(truncated)
            self.shaped_rewards[turn] = shaped(self.rewards[turn], dones)
            if annealed.novelty:
                self.shaped_rewards[turn] += self._tensor(bonus(self._tensor(infos["achievements"]).numpy(force=True)))
            # A slot that is done stays out, even if its world begins again.
            self.active[turn + 1] = self.active[turn] & ~dones
        return env_seconds

    def estimate_advantages(self, rewards: Tensor) -> Tensor:
        """Generalised advantage estimation: the TD errors, summed backwards."""
        discounts = self.settings.gamma * self.active[1:]
        advantages = rewards + discounts * self.values[1:] - self.values[:-1]
        decays = self.settings.gae_lambda * discounts
        for turn in reversed(range(len(advantages) - 1)):
            advantages[turn].addcmul_(decays[turn], advantages[turn + 1])
        return advantages

    def optimise(self, advantages: Tensor, annealed: Annealed) -> Tensor:
        """Take gradient steps on the clipped surrogate objective. Returns the mean entropy and value loss."""
        settings = self.settings
        for optimizer, boost in zip(self.optimizers, (1, _MUON_BOOST), strict=True):
            optimizer.param_groups[0]["lr"] = annealed.learning_rate * boost
        active = self.active[:-1].flatten()
        returns, advantages = (advantages + self.values[:-1]).flatten(), advantages.flatten()
        advantages = (advantages - advantages[active].mean()) / (advantages[active].std(correction=0) + 1e-8)
        actions, old_probabilities = self.actions.flatten(0, 1), self.action_probabilities.flatten()

        measures = []
        for _ in range(settings.epochs):
            for batch, logits, values in self.minibatches(active):
                probabilities, advantage = logits.softmax(1), advantages[batch]
                ratio = probabilities.gather(1, actions[batch])[:, 0] / old_probabilities[batch]
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                policy_loss = -torch.min(ratio * advantage, clipped * advantage).mean()
                entropy = -(probabilities * logits.log_softmax(1)).sum() / len(batch)
                value_loss = (values - returns[batch]).square().mean()
                loss = policy_loss + settings.value_weight * value_loss - annealed.entropy_bonus * entropy

                self.network.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(self.network.parameters(), MAX_GRADIENT_NORM, foreach=True)
                for optimizer in self.optimizers:
                    optimizer.step()
                measures.append(torch.stack([entropy, value_loss]).detach())
        return torch.stack(measures).mean(0)

    def minibatches(self, active: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """The indices of some sequences' steps in the flattened buffer, and the network's logits and values now."""
        slots, indices = self.envs.num_envs, active.nonzero()[:, 0]
        firsts = indices[indices // slots % self.sequence_length == 0]
        shuffled = firsts[torch.randperm(len(firsts), device=self.device)]
        offsets = torch.arange(self.sequence_length, device=self.device)[:, None] * slots
        count = min(max(len(indices) // self.settings.minibatch_size(self.config), 1), len(firsts))
        for starts in shuffled.tensor_split(count):
            steps = (starts + offsets).flatten()
            logits, values, _ = self.network(
                self.features.flatten(0, 1).index_select(0, steps),
                self.recurrent_states.flatten(0, 1)[starts],
                self.global_states.flatten(0, 1).index_select(0, steps // self.learners),
            )
            unpadded = active[steps] if self.sequence_length > 1 else slice(None)
            yield steps[unpadded], logits[unpadded], values[unpadded]

    def _extract_features(self, observations: Mapping[str, Array], out: Tensor) -> None:
        features = self.network.features
        if not out.is_cuda:
            features(observations, out.numpy())
        elif isinstance(features, Raw):
            features({key: self._tensor(batch) for key, batch in observations.items()}, out)
        else:
            from .features.gpu import features_on_gpu

            features_on_gpu(features, observations, out)

    def _tensor(self, array: object) -> Tensor:
        return torch.as_tensor(array, device=self.device)


def _without_crews(scenario: Scenario) -> Scenario:
    """Chance almost never brings a crew together, so a learner would not find out what the work is worth."""
    table = scenario.config.table
    buildings = {name: {"recipe": {"crew": 1}} for name in table.recipes}
    buildings |= {name: {"great_work": {"crew": 1}} for name in table.great_works}
    return load_scenario(scenario, economy={"buildings": buildings}) if buildings else scenario
