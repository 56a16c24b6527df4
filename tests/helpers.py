"""Small drawn worlds for tests, and a runner for the code in the docs."""

import re
from pathlib import Path

from settlement_env import Config, Scenario
from settlement_env.runtime.world import LiveWorld
from settlement_env.scenarios import Drawing

ROOT = Path(__file__).parent.parent
MEADOW = "\n".join(["." * 15] * 15)


def agent(x, y, energy=None, profession=None, **inventory):
    return {"position": (x, y), "energy": energy, "profession": profession, "inventory": inventory}


def deposit(x, y, resource, amount=100):
    return {"position": (x, y), "resource": resource, "amount": amount}


def building(x, y, kind, owner=0, durability=None, **stock):
    return {"position": (x, y), "type": kind, "owner": owner, "durability": durability, "stock": stock}


def drawn_scenario(*things, map=MEADOW, **config):
    """A scenario of the given agents, deposits and buildings, in which no new deposits appear."""
    drawing = Drawing(
        map=map,
        agents=[thing for thing in things if "inventory" in thing],
        deposits=[thing for thing in things if "resource" in thing],
        buildings=[thing for thing in things if "type" in thing],
    )
    defaults = {"num_agents": len(drawing.agents), "agents_per_new_deposit": 0, "max_cycles": 1000}
    return Scenario("drawn", Config(**defaults | config), drawing)


def drawn(*things, seed=0, **options):
    return LiveWorld(drawn_scenario(*things, **options), seed)


def do(world, action, seat=0):
    """Play a turn in which only `seat` acts, and return its report."""
    world.step({seat: action})
    return world.history[-1].report(seat)


def wait(world, turns):
    for _ in range(turns):
        world.step({})


def run_doc(page, replace=None):
    """Run a page's Python blocks in one namespace, and return it. `replace` swaps text, such as a server's address."""
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S))
    for old, new in (replace or {}).items():
        code = code.replace(old, new)
    namespace = {"__name__": "__main__"}
    exec(compile(code, str(page), "exec"), namespace)
    return namespace


def fingerprint(world):
    """All of a world's state but its latest orders and scratch, field by field, since padding bytes may differ."""
    core = world.core
    tables = (world.simulation.batch.states, core.agents, world.buildings, core.bonds)
    scratch = ("came_to_work_on", "did", "queued", "shortlist", "event_count", "changed_")
    fields = [table[name] for table in tables for name in table.dtype.names if not name.startswith(scratch)]
    return [array.tobytes() for array in (core.grid, *fields)]
