import dataclasses

import pytest

from settlement_env.architect.checks import run_checks
from settlement_env.architect.layout import lay_out
from settlement_env.architect.level import read_level
from settlement_env.spaces import RESOURCES
from tests.architect.briefs import inspection, output_of
from tests.helpers import agent, deposit, drawn_scenario


def level(connections, **types):
    """`connections` is like "ab bc", and each keyword gives a room its type, or its whole description."""
    names = sorted({*connections.replace(" ", ""), *types})
    rooms = [{"id": name, "size": "small"} | as_room(types.get(name, "hall")) for name in names]
    return {"rooms": rooms, "connections": [list(pair) for pair in connections.split()], "num_agents": 2}


def as_room(given):
    return {"type": given} if isinstance(given, str) else given


STONELESS = {"type": "start", "resources": ["wood", "food", "water"]}
BARE = {"type": "hall", "resources": []}


@pytest.mark.parametrize(
    ("constraint", "given", "passed", "evidence"),
    [
        ("no_dead_ends", level("ab bc", a="start", c="end"), True, "no room"),
        ("no_dead_ends", level("ab bc bd", a="start", c="end"), False, "lead to d"),
        ("no_dead_ends", level("ab bc bd db", a="start", c="end"), False, "lead to d"),
        ("no_dead_ends", level("", a="start"), True, "no room"),
        ("single_entry_point", level("ab", a="Start"), True, "the only start is a"),
        ("single_entry_point", level("ab", a="start", b="start"), False, "2 rooms have the type start: a, b"),
        ("single_entry_point", level("ab"), False, "0 rooms"),
        ("single_exit_point", level("ab", b="end"), True, "the only end is b"),
        ("single_exit_point", level("ab ac", b="end", c="end"), False, "b, c"),
        ("connected", level("ab bc", a="start"), True, "from a to c is"),
        ("connected", level("ab cd", a="start"), False, "no way leads from a to c, d"),
        ("resources_reachable", level("ab", a=STONELESS, b="quarry"), True, "longest walks"),
        ("resources_reachable", level("ab", a=STONELESS, b="forest"), False, "in a cannot reach any stone"),
        ("resources_reachable", level("", a=STONELESS, b="quarry"), False, "in a cannot reach any stone"),
        ("fair_start", level("ab bc", a="start", b=BARE, c="start"), True, "mean walk"),
        ("fair_start", level("ab bc cd", a="start", b=BARE, c=BARE, d=STONELESS), False, "differ most in stone"),
        ("fair_start", level("", a=STONELESS), False, "cannot reach any stone"),
    ],
)
def test_each_constraint_passes_or_fails_with_evidence(constraint, given, passed, evidence):
    output = output_of(inspection(given, [constraint]))
    (check,) = output["checks"]
    assert (check["constraint"], check["passed"], output["passed"]) == (constraint, passed, passed)
    assert evidence in check["evidence"]


def test_walks_are_counted_on_the_map_where_deposits_block_the_way():
    layout = lay_out(read_level(level("", a="start")))

    def verdict(*more):
        things = [deposit(x, 0, resource) for x, resource in zip((2, 4, 6, 9), RESOURCES, strict=True)]
        scenario = drawn_scenario(agent(0, 1), *things, *more, map=".........~\n..........")
        return run_checks(dataclasses.replace(layout, scenario=scenario), ["resources_reachable"])[0][1:]

    assert verdict() == (True, "longest walks, in steps: wood 1, stone 3, food 5, water 8")
    assert verdict(deposit(6, 1, "wood")) == (False, "founder 0 in a cannot reach any water")
