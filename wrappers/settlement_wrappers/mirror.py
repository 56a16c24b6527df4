"""One world of a batch, played again move for move in a `Match`, so that `Agent`s in it are given their states."""

from collections.abc import Mapping

from settlement_env import Agent, Scenario, Snapshot
from settlement_env.envs.on_cpu import OnCpu
from settlement_env.runners.match import Match
from settlement_env.runners.results import Fault

from .one_seat import StandIn


class Mirror:
    def __init__(
        self,
        agents: Mapping[int, Agent],
        by_jobs: Mapping[int, tuple[str, ...]],
        scenario: Scenario,
        seed: int,
        snapshot: Snapshot | None,
    ) -> None:
        """`by_jobs` has the seats that the batch plays by jobs, with the habits that each skips."""
        seats = range(scenario.config.num_agents)
        self._by_jobs, self._agents = by_jobs, set(agents)
        self._stand_ins = {
            seat: StandIn(seat, "jobs" if seat in by_jobs else "turns") for seat in seats if seat not in agents
        }
        seated = {**agents, **self._stand_ins}
        self._match = Match([seated[seat] for seat in seats], scenario, seed, strict=self._agents, snapshot=snapshot)
        self.world = self._match.world

    def play_a_turn(self, batch: OnCpu, first_slot: int) -> list[Fault]:
        """Follow the batch's choices, and hand it the agents' actions. Returns the turns that they lost."""
        world = self.world
        playing = self._agents.intersection(world.living)
        if world.over or not playing:
            return []
        for seat in self._stand_ins.keys() & self._match.asked:
            if seat in self._by_jobs:
                job = world.job_codec.jobs[batch.with_jobs().arrays.wishes[first_slot + seat]]
                self._stand_ins[seat].action = job._replace(without=self._by_jobs[seat])
            else:
                self._stand_ins[seat].action = world.menu_action(seat, batch.choices.item(first_slot + seat))
        self._match.step()
        batch.give_orders({first_slot + seat: world.history[-1].report(seat).action for seat in playing})
        lost = [fault for fault in self._match.log if fault.seat in self._agents]
        self._match.log.clear()
        return lost
