"""PPO's numbers, and how they change over a run. Both trainers read them from here."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field, model_validator

from settlement_env import Config
from settlement_env.scenarios.fields import Fraction, Strict

Count = Annotated[int, Field(ge=1)]
Weight = Annotated[float, Field(ge=0)]

MAX_GRADIENT_NORM = 0.5
EASING = ("crew_curriculum", "works_curriculum")  # these change the rules of some worlds
FAST_ONLY = ("novelty", *EASING, "observations", "memory", "critic", "partners", "policies")
CPU_ONLY = ("action_mode", "team_shares")
SHAPE = ("action_mode", "hidden", "observations", "memory")  # what weights fix
_STEPS_PER_UPDATE = {"cpu": 60_000, "cuda": 1_000_000}  # what the default number of worlds comes to
_TURNS_PER_JOB = 8  # about
_LONGER_BY_JOBS = 3  # an update has so many times the steps
_LEAST_UPDATES = 160  # a short run has fewer worlds, so as to have this many
_MINIBATCHES = 30
_FIRST_REWARD_CLIP = 2.0
BY_JOBS = {"gamma": 0.995, "minibatch": 1024, "entropy_bonus": 0.015, "curriculum": 0, "novelty": 3}  # its defaults
RENAMED = {"lone_hands": "crew_curriculum"}  # since a release stored or documented them


class Annealed(NamedTuple):
    """What changes from one update to the next."""

    seed: int
    learning_rate: float
    entropy_bonus: float
    reward_clip: float  # the most that one turn's reward may take away
    novelty: float
    share_without_crews: float  # these two are of the worlds
    share_of_small_works: float


class Settings(Strict):
    trainer: Literal["sb3", "fast"] = Field("sb3", description="MaskablePPO, or our own PPO.")
    device: Literal["cpu", "cuda"] = Field("cpu", description="Where the network is trained.")
    action_mode: Literal["turns", "jobs"] = Field("turns", description="What the policy chooses.")
    steps: Count = Field(10_000_000, description="Agent-steps to train for.")
    seed: int = Field(0, ge=0, description="Seed of the first weights, the worlds and the sampling.")
    worlds: Count | None = Field(None, description="Worlds that each play one episode for an update.")
    partners: tuple[str, ...] = Field((), description="Players for the last seats, which do not learn. `fast` only.")
    policies: Literal["shared", "seat", "profession"] = Field(
        "shared", description="One network for all, or one for each seat or dealt profession. `fast` only."
    )
    team_shares: tuple[Fraction, ...] = Field(
        (), description="A `team_share` for each seat that learns, in place of the scenario's."
    )
    hidden: tuple[Annotated[int, Field(ge=1, le=2048)], ...] = Field(
        (128, 128), min_length=1, max_length=8, description="Width of each hidden layer."
    )
    observations: Literal["features", "raw"] = Field(
        "features", description="What the network reads. Raw is `fast` only."
    )
    memory: int = Field(0, ge=0, le=2048, description="Width of a GRU after the hidden layers; 0 is none. `fast` only.")
    critic: Literal["own", "central"] = Field("own", description="A central one also reads `state()`. `fast` only.")
    learning_rate: float = Field(3e-3, gt=0, le=1, description="Adam's first learning rate; it falls to 0.")
    entropy_bonus: Weight = Field(0.02, description="First weight of the entropy; it falls to 0.")
    value_weight: Weight = Field(0.25, description="Weight of the value loss.")
    gamma: Fraction = Field(0.99, description="Discount for each turn.")
    gae_lambda: Fraction = Field(0.93, description="Lambda of the advantage estimate, for each decision.")
    clip: float = Field(0.2, gt=0, description="How far from 1 the probability ratio may go.")
    minibatch: int | None = Field(
        None, ge=2, description=f"Decisions in each gradient step; unset, 1/{_MINIBATCHES} of an update."
    )
    epochs: Count = Field(1, description="Passes over each update's episodes.")
    curriculum: Fraction = Field(0.5, description="Share of the run during which death costs less than it should.")
    novelty: Weight = Field(
        0, description="First bonus, in points, for a rare achievement; it falls to 0. `fast` only."
    )
    crew_curriculum: Fraction = Field(
        0, description="Share of the run over which worlds that need no crews are phased out. `fast` only."
    )
    works_curriculum: Fraction = Field(
        0, description="Share of the run over which worlds with small great works are phased out. `fast` only."
    )

    @model_validator(mode="before")
    @classmethod
    def _with_the_defaults_by_jobs(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("action_mode") != "jobs":
            return given
        left_out = () if given.get("trainer") == "fast" else FAST_ONLY
        return {name: value for name, value in BY_JOBS.items() if name not in left_out} | given

    @property
    def eases_the_rules(self) -> bool:
        return bool(self.crew_curriculum or self.works_curriculum)

    def learners(self, config: Config) -> int:
        """The seats of a world that the policy has."""
        if len(self.partners) >= config.num_agents:
            raise ValueError(f"{len(self.partners)} partners leave none of the {config.num_agents} seats to learn in")
        return config.num_agents - len(self.partners)

    def network_count(self, config: Config) -> int:
        return {"shared": 1, "seat": self.learners(config), "profession": len(config.spaces.PROFESSIONS)}[self.policies]

    def world_count(self, config: Config) -> int:
        """`worlds`, or as many as suit the device."""
        steps = min(
            _STEPS_PER_UPDATE[self.device] * (_LONGER_BY_JOBS if self.action_mode == "jobs" else 1),
            self.steps / _LEAST_UPDATES,
        )
        return self.worlds or math.ceil(steps / (self.learners(config) * config.max_cycles))

    def steps_per_update(self, config: Config) -> int:
        return self.world_count(config) * self.learners(config) * config.max_cycles

    def decisions_per_update(self, config: Config) -> int:
        """At most, by turns, and roughly, by jobs."""
        return -(-self.steps_per_update(config) // (_TURNS_PER_JOB if self.action_mode == "jobs" else 1))

    def minibatch_size(self, config: Config) -> int:
        return self.minibatch or max(self.decisions_per_update(config) // _MINIBATCHES, 2)

    def annealed(self, update: int, updates: int, config: Config) -> Annealed:
        # Death takes back all that an agent has gained, and a new policy always dies, so it would learn to gain
        # nothing. So losses are capped at first, and the cap rises until it is the game's own reward.
        progress = update / updates
        grown = min(progress / self.curriculum, 1) if self.curriculum else 1
        reward_clip = _FIRST_REWARD_CLIP * (config.max_prosperity / _FIRST_REWARD_CLIP) ** grown
        seed = (self.seed * 1_000_003 + update) % 2**32
        left = 1 - progress
        eased = (max(1 - progress / span, 0) if span else 0 for span in (self.crew_curriculum, self.works_curriculum))
        rates = self.learning_rate * left, self.entropy_bonus * left
        return Annealed(seed, *rates, reward_clip, self.novelty * left, *eased)


def migrated(stored: Mapping[str, object]) -> dict[str, object]:
    """A setting that did not exist yet had what is now its default."""
    defaults = Settings.model_validate({}).model_dump(mode="json")
    return defaults | {RENAMED.get(name, name): value for name, value in stored.items()}
