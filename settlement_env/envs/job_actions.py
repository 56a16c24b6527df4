"""`action_mode="jobs"`: an action is a place on the menu of jobs."""

from collections.abc import Sequence

from ..engine.data.state import Array
from ..runtime.action import Action
from ..runtime.job import Job
from ..runtime.world import LiveWorld
from .flat_actions import FlatActions


class JobActions(FlatActions):
    noun = "a job"

    def __init__(self, world: LiveWorld) -> None:
        super().__init__(world, len(world.scenario.spaces.JOBS))
        world.use_jobs(*range(world.scenario.config.num_agents))

    def masks(self) -> Array:
        return self._world.simulation.with_jobs().arrays.mask.copy()

    def play(self, chosen: Sequence[int]) -> None:
        """From a job for each deciding seat, in order."""
        menu = self._world.job_codec.jobs
        self._world.play_jobs({seat: menu[entry] for seat, entry in zip(self._world.deciding, chosen, strict=True)})

    def encode(self, seat: int, action: Action | Job) -> int:
        if not isinstance(action, Job):
            raise ValueError(f"action_mode='jobs' takes a Job, not {action!r:.80}")
        self._world.job_codec.task(action)
        if action not in self._world.job_codec.jobs:
            raise ValueError(f"the menu of jobs has no room for the details of {action!r}; settlement_env.play does")
        return self._world.job_codec.jobs.index(action)
