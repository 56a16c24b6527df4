"""`action_mode="jobs"`: an action is a place on the menu of jobs."""

from collections.abc import Sequence
from typing import Any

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

    def read(self, seat: int, action: Any) -> Any:
        """What the menu has no room for may be given as it is: a `Job` with details, or a single `Action`."""
        if isinstance(action, Job):
            self._world.job_codec.task(action)
        elif isinstance(action, Action):
            self._world.codec.checked(action)
        else:
            return super().read(seat, action)
        return action

    def play(self, chosen: Sequence[Any]) -> None:
        """From a job for each deciding seat, in order."""
        menu = self._world.job_codec.jobs
        choices = (menu[each] if isinstance(each, int) else each for each in chosen)
        self._world.play_jobs(dict(zip(self._world.deciding, choices, strict=True)))

    def encode(self, seat: int, action: Action | Job) -> int:
        if not isinstance(action, Job):
            raise ValueError(f"action_mode='jobs' takes a Job, not {action!r:.80}")
        self._world.job_codec.task(action)
        if action not in self._world.job_codec.jobs:
            raise ValueError(f"the menu of jobs has no room for the details of {action!r}; give step() the Job itself")
        return self._world.job_codec.jobs.index(action)
