"""Gymnasium's vector interface: many worlds in one compiled call, with a slot for each agent."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from gymnasium import logger, spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..engine.data.shapes import VIEW_SIDE
from ..engine.data.state import UNKNOWN, Array
from ..engine.step import CHOOSE, RESTART, TURN
from ..errors import unknown
from ..jobs.records import BY_HAND
from ..runtime.history import as_channels
from ..runtime.overview import state_rows, whole_maps
from ..runtime.percept import observation_of
from ..runtime.seeds import checked_seed
from ..runtime.snapshot import Snapshot, load_snapshot
from ..runtime.world import LiveWorld
from ..scenarios import Scenario
from ..scenarios.config import Config
from .fitting import ScenarioSources, check_fit, loaded
from .journals import Journals
from .observations import (
    conduct_columns,
    info_columns,
    job_columns,
    map_space,
    mask_space,
    observation_space,
    state_space,
)
from .on_cpu import OnCpu
from .settings import FixedSettings, fixed, read_only
from .showing import checked_render_mode, picture_of

_ACTION_MODES = ("flat", "jobs")
_AUTORESET_MODES = {"next_step": AutoresetMode.NEXT_STEP, "same_step": AutoresetMode.SAME_STEP}


def _autoreset_mode(name: str | AutoresetMode) -> AutoresetMode:
    for plain_name, mode in _AUTORESET_MODES.items():
        if name in (mode, mode.value, plain_name, plain_name.replace("_", "-")):
            return mode
    raise ValueError(unknown("autoreset_mode", name, _AUTORESET_MODES))


def is_by_jobs(action_mode: str) -> bool:
    """For the environments whose actions are whole numbers."""
    if action_mode not in _ACTION_MODES:
        raise ValueError(unknown("action_mode", action_mode, _ACTION_MODES))
    return action_mode == "jobs"


def _count(name: str, value: Any) -> int:
    if not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(f"{name} must be a whole number, 1 or more, not {value!r}")
    return int(value)


class BatchedSpaces:
    """They hold bounds for every slot, more memory than the worlds, so they are made when asked for."""

    num_envs: int
    single_observation_space: spaces.Space[Any]
    single_action_space: spaces.Space[Any]

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:
        return batch_space(self.single_observation_space, self.num_envs)

    @cached_property
    def action_space(self) -> spaces.Space[Any]:
        return batch_space(self.single_action_space, self.num_envs)


class Partners(Protocol):
    """Players of some of the slots. For `with_partners`; not public."""

    learners: Array  # a flag for each of the other slots

    def choose(self, simulation: OnCpu, worlds: Array) -> None:
        """Overrule their slots' choices, in the worlds that are flagged."""


class SettlementVectorEnv(FixedSettings, BatchedSpaces, VectorEnv[Any, Any, Any]):  # type: ignore[override]
    num_worlds: int = fixed()
    autoreset_mode: AutoresetMode = fixed()
    action_mode: str = fixed()
    device: str = fixed()
    partners: Partners | None = None
    _config_of: tuple[Scenario, int, int] | None = None
    _simulation: Any = None  # Gymnasium 1.2 closes an env even if making it failed

    def __init__(
        self,
        scenario: ScenarioSources,
        overrides: dict[str, Any],
        num_worlds: int,
        action_mode: str,
        threads: int,
        autoreset_mode: str | AutoresetMode,
        copy: bool,
        device: str,
        render_mode: str | None,
        snapshots: bool = False,
    ) -> None:
        scenarios, self._overrides = loaded(scenario, overrides), overrides
        self.scenario = scenarios[0]
        config = self.scenario.config
        self.num_worlds = _count("num_worlds", num_worlds)
        check_fit(self.scenario, scenarios, self.num_worlds)
        self.num_envs = self.num_worlds * config.num_agents
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {"autoreset_mode": self.autoreset_mode, "render_modes": ["rgb_array", "ansi"], "render_fps": 8}
        self.render_mode = checked_render_mode(render_mode, self.metadata["render_modes"])
        self.copy = copy
        self.action_mode, self._by_jobs = action_mode, is_by_jobs(action_mode)
        menu_size = len(self.scenario.spaces.JOBS if self._by_jobs else self.scenario.spaces.FLAT_ACTIONS)
        self.single_action_space = spaces.Discrete(menu_size)
        self.single_observation_space = observation_space(config, mask_space(menu_size), self._by_jobs)
        self.state_space = state_space(config)
        self.device = device
        if snapshots:
            self._require_the_cpu()
        self._journals = Journals(self.num_worlds) if snapshots else None
        # By world: the snapshot that the latest reset gave it, and the seed that it would else have played.
        self.resumed: dict[int, tuple[Snapshot, int]] = {}
        self._simulation = self._place_worlds(scenarios, _count("threads", threads))
        if self._by_jobs:
            self.use_jobs(np.arange(self.num_envs))
        self._started = self._seeded = False
        self._restarted: Array | None = None  # in same-step mode, the worlds that the latest step began anew
        self._bind()

    def _place_worlds(self, scenarios: list[Scenario], threads: int) -> Any:
        if self.device == "cpu":
            return OnCpu(scenarios, self.num_worlds, threads)
        if self.device != "cuda":
            raise ValueError(unknown("device", self.device, ("cpu", "cuda")))
        if self._by_jobs:
            raise ValueError("jobs are played on the CPU, so not with device='cuda'")
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            raise ValueError("device='cuda' needs autoreset_mode='next_step': final_obs would go through the host")
        from .on_gpu import OnGpu  # loads CUDA

        return OnGpu(scenarios, self.num_worlds)

    def _bind(self) -> None:
        """Name the engine's buffers. Views do not survive pickling, so they are made again after it."""
        (views, *vectors), results = self._simulation.shown, self._simulation.results
        self._observations = observation_of(as_channels(views, VIEW_SIDE), *vectors)
        self._signals = (results.reward, results.terminated, results.truncated)
        names, conduct = (
            self.scenario.spaces,
            self._simulation.jobs.arrays.conduct if self._by_jobs else results.conduct,
        )
        self._infos = info_columns(results, names) | conduct_columns(conduct, results, names)
        if self._by_jobs:
            jobs = self._simulation.jobs.arrays
            self._observations, self._signals = self._simulation.job_observations(), (jobs.rewards, *self._signals[1:])
            self._infos |= job_columns(jobs)
        self._all_present = dict.fromkeys((f"_{key}" for key in self._infos), np.broadcast_to(True, self.num_envs))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | dict.fromkeys(("_observations", "_signals", "_infos"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()

    def reset(self, *, seed: int | Sequence[int] | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """`seed` is one number for the whole run, or a seed for each world's first episode.

        `options={"reset_mask": mask}` moves on to its next episode each world that has a marked slot or is over.
        `options={"snapshot": snapshot}` starts those episodes from it, or from a list that is dealt over the worlds.
        """
        self._warn_of_unknown(options, "reset_mask", "snapshot")
        starts = self._starts_in(options)
        if options and "reset_mask" in options:
            marked = np.asarray(options["reset_mask"], bool)
            if marked.shape != (self.num_envs,) or seed is not None or not self._started:
                raise ValueError(f"reset_mask takes {self.num_envs} flags, no seed, and an env that was reset before")
            self._simulation.end_episodes(marked.reshape(self.num_worlds, -1).any(axis=1))
        elif isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.num_worlds:
                raise ValueError(f"give one seed, or one for each of the {self.num_worlds} worlds, not {len(seed)}")
            seeds = [checked_seed(each) for each in seed]
            self._simulation.schedule(seeds, seeds)
        elif seed is not None or not self._seeded:
            self._simulation.schedule(UNKNOWN, checked_seed(seed))
        else:
            self._simulation.end_episodes()
        self._started, self._seeded = True, self._seeded or seed is not None
        self._restarted = None
        if self._by_jobs:
            self._simulation.jobs.begin_step()
        self._begin_episodes(starts)
        return self._handed_out(self._observations), self._handed_out(self._infos) | self._all_present

    def _starts_in(self, options: Any) -> dict[int, tuple[Snapshot, LiveWorld]]:
        """By world. They are all checked before any episode is ended."""
        if not options or "snapshot" not in options or (given := options["snapshot"]) is None:
            return {}
        self._require_the_cpu()
        snapshots = list(map(load_snapshot, given if isinstance(given, list | tuple) else [given]))
        if not 0 < len(snapshots) <= self.num_worlds:
            raise ValueError(f"give 1 to {self.num_worlds} snapshots, one for each world at most, not {len(snapshots)}")
        simulation, starts = self._simulation, {}
        for world, row in enumerate(simulation.batch.states["next_scenario"].tolist()):
            if (snapshot := snapshots[world % len(snapshots)]) and self._may_restart(world, options):
                starts[world] = snapshot, snapshot.world(simulation.scenarios[row], simulation.seats_by_jobs(world))
        return starts

    def _may_restart(self, world: int, options: Any) -> bool:
        if np.shape(options.get("reset_mask")) != (self.num_envs,):
            return True
        marked = np.reshape(options["reset_mask"], (self.num_worlds, -1))[world].any()
        return marked or self._simulation.batch.states["over"][world]

    def _begin_episodes(self, starts: dict[int, tuple[Snapshot, LiveWorld]]) -> None:
        """In the worlds that are over."""
        simulation, sharing = self._simulation, dict[LiveWorld, list[int]]()
        if self._journals:
            self._journals.begin(self._over(), {world: snapshot for world, (snapshot, _) in starts.items()})
        simulation.restart()
        self.resumed = {}
        for world, (snapshot, start) in starts.items():
            self.resumed[world] = snapshot, int(simulation.batch.states["seed"][world])
            sharing.setdefault(start, []).append(world)
        for start, worlds in sharing.items():
            simulation.resume(worlds, start.simulation)

    def _require_the_cpu(self) -> None:
        if self.device == "cuda":
            raise ValueError("snapshots are taken and started from on the CPU, so not with device='cuda'")

    def world_for_a_snapshot(self, world: int | None) -> LiveWorld:
        """For `Snapshot.of`; not public."""
        self._require_reset("Snapshot.of()")
        if not self._journals:
            raise ValueError("to take snapshots, make the vector_env with snapshots=True, so that it keeps its choices")
        world = 0 if world is None and self.num_worlds == 1 else world
        if not isinstance(world, int | np.integer) or not 0 <= world < self.num_worlds:
            raise ValueError(f"say which world, from 0 to {self.num_worlds - 1}, not {world!r}")
        return self._journals.played_again(self._simulation, world)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if not self._started:
            self._require_reset("step()")
        same_step = self.autoreset_mode == AutoresetMode.SAME_STEP
        (self._play_jobs if self._by_jobs else self._play_a_turn)(actions, TURN if same_step else RESTART | TURN)
        # A restart overwrites these, so in same-step mode they are always copies.
        rewards, terminations, truncations = (
            map(self._simulation.copy_of, self._signals) if self.copy or same_step else self._signals
        )
        finals = self._restart(terminations | truncations) if same_step else {}
        infos = self._handed_out(self._infos) | self._all_present | finals
        return self._handed_out(self._observations), rewards, terminations, truncations, infos

    def _play_a_turn(self, actions: Any, phases: int) -> None:
        simulation = self._simulation
        simulation.choose(actions)
        if simulation.jobs:
            simulation.jobs.arrays.wishes[:] = BY_HAND
        if self.partners:
            self.partners.choose(simulation, np.ones(self.num_worlds, bool))
        if self._journals:
            self._journals.note(simulation, np.ones(self.num_worlds, bool))
        (simulation.play_a_turn_with_jobs if simulation.jobs else simulation.advance_all)(CHOOSE | phases)

    def _play_jobs(self, actions: Any, phases: int) -> None:
        """Each world is played until a learner has to decide in it or has died, or it is over."""
        simulation, waiting = self._simulation, np.zeros(self.num_worlds, bool)
        simulation.choose_jobs(actions)
        if not self.partners:
            simulation.pause(waiting)
            if self._journals:
                self._journals.note(simulation, ~waiting)
            simulation.play_until_a_decision(phases)
            return simulation.show(True)
        deciding = simulation.jobs.arrays.deciding
        while not waiting.all():
            simulation.pause(waiting)
            self.partners.choose(simulation, ~waiting)
            if self._journals:
                self._journals.note(simulation, ~waiting)
            simulation.play_until_a_decision(CHOOSE | phases)  # a partner may play by turns
            simulation.show(deciding & ~waiting.repeat(len(deciding) // self.num_worlds))
            held = (deciding | simulation.results.terminated) & self.partners.learners
            waiting = held.reshape(self.num_worlds, -1).any(axis=1) | simulation.batch.states["over"]
        simulation.show(self.partners.learners & ~deciding)

    def use_jobs(self, slots: Array) -> None:
        """From the next reset, these slots can play by jobs. For `with_partners`; not public."""
        self._simulation.use_jobs(slots)

    def skip_habits(self, slots: Array, names: Sequence[str]) -> None:
        """For `with_partners`; not public."""
        self._simulation.skip_habits(slots, names)

    def dealt(self) -> list[Scenario]:
        """Each world's scenario as it was given, which is quicker than `scenarios`. For `with_partners`; not public."""
        return self._simulation.playing()

    def score_sums(self) -> Array:
        """[world, seat, prosperity and each pillar], summed over the turns so far. For `evaluate`; not public."""
        agents = self._simulation.batch.agents
        return np.dstack([agents["prosperity_sum"], agents["pillar_sums"]])

    def set_scenarios(self, scenarios: ScenarioSources) -> None:
        """Deal these over the worlds, from each one's next episode. The keywords that it was made with still apply."""
        chosen = loaded(scenarios, self._overrides)
        check_fit(self.scenario, chosen, self.num_worlds)
        self._simulation.close()
        self._simulation.deal(chosen)
        self._bind()

    @read_only
    def config(self) -> Config:
        """That of the first of the `scenarios`."""
        simulation = self._simulation
        (state,) = simulation.on_host(simulation.batch.states[:1])
        episode = simulation.scenarios[state.scenario], int(state.seed), int(state.episode)
        if episode != self._config_of:  # writing drawn recipes into a config takes as long as many steps
            self._config_of, self._config = episode, simulation.episode_scenario(0).config
        return self._config

    @property
    def scenarios(self) -> list[Scenario]:
        """What each world is playing now, with any economy that its episode drew written into it."""
        return list(map(self._simulation.episode_scenario, range(self.num_worlds)))

    @property
    def worlds_ended(self) -> Array:
        """For each world, whether its episode ended on the latest step."""
        self._require_reset("worlds_ended")
        return self._over() if self._restarted is None else self._restarted

    def state(self) -> Array:
        """A row for each world, as `parallel_env` gives it."""
        self._require_reset("state()")
        if self._by_jobs:
            self._simulation.show(True)  # it is made of their observations, which busy partners lack
        return state_rows(self._simulation)

    def state_map(self) -> Array:
        """Every whole map, `[world, y, x, channel]`."""
        self._require_reset("state_map()")
        return whole_maps(self._simulation)

    @property
    def state_map_space(self) -> spaces.Box:
        return map_space(self._simulation)

    def render(self) -> Any:
        """A picture of each world."""
        self._require_reset("render()")
        if self.render_mode is None:
            logger.warn("render() does nothing without a render_mode")
            return None
        pictures, stand_ins = [], {id(scenario): LiveWorld(scenario) for scenario in self._simulation.scenarios}
        for index, scenario in enumerate(self.dealt()):
            stand_ins[id(scenario)].copy_from(self._simulation, index)
            pictures.append(picture_of(stand_ins[id(scenario)], self.render_mode))
        return tuple(pictures)

    def _require_reset(self, what: str) -> None:
        if not self._started:
            raise RuntimeError(f"call reset() before {what}")

    def _over(self) -> Array:
        return self._simulation.on_host(self._simulation.batch.states)["over"].copy()

    def close_extras(self, **options: Any) -> None:
        if self._simulation:
            self._simulation.close()

    def _restart(self, ended: Array) -> dict[str, Any]:
        """Begin anew the worlds that are over. Returns the infos that tell how the `ended` slots finished."""
        self._restarted = None
        if not ended.any():
            return {}
        self._restarted = self._over()
        final_obs = np.full(self.num_envs, None)
        last_seen = {key: batch[ended] for key, batch in self._observations.items()}
        final_obs[ended] = [dict(zip(last_seen, row, strict=True)) for row in zip(*last_seen.values(), strict=True)]
        final_info = {key: column.copy() for key, column in self._infos.items()} | dict.fromkeys(
            self._all_present, ended
        )
        self._begin_episodes({})
        return {"final_obs": final_obs, "_final_obs": ended, "final_info": final_info, "_final_info": ended}

    def _handed_out(self, buffers: dict[str, Array]) -> dict[str, Array]:
        return (
            {key: self._simulation.copy_of(buffer) for key, buffer in buffers.items()} if self.copy else dict(buffers)
        )
