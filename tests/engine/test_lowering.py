"""The engine's own ways of compiling loops, indices and worlds must give what Python gives."""

from itertools import product
from typing import NamedTuple

import numba
import numpy as np
import pytest

from settlement_env.engine.compiling.jit import TUNED, inline_rule, rule

pytestmark = pytest.mark.skipif(not TUNED or numba.config.DISABLE_JIT, reason="they are part of the tuned pipeline")

BARN = np.dtype((np.record, np.dtype([("tag", np.int8), ("bins", np.int16, (3, 5))], align=True)), align=True)


class Farm(NamedTuple):
    barn: np.record
    fields: np.ndarray


class Farmer(NamedTuple):
    farm: Farm
    barn: np.record
    sacks: np.ndarray


def compiled(function):
    from settlement_env.engine.compiling.linking import KERNEL_OPTIONS

    return numba.njit(**KERNEL_OPTIONS)(function)


def test_a_range_gives_pythons_numbers_whatever_its_step():
    def digest(start, stop, step):
        total = 1
        for number in range(start, stop, step):
            for inner in range(number):
                total = (31 * total + inner) % 1_000_003
            total = (7 * total + number + 9) % 1_000_003
        return total

    fast, cases = compiled(digest), list(product(range(-4, 6), range(-4, 6), (-3, -1, 1, 2, 20)))
    assert [fast(*case) for case in cases] == [digest(*case) for case in cases]


def test_whole_and_partial_indices_lead_to_numpys_cells():
    def shuffle(barns, cube, strided):
        for x in range(len(cube)):
            sheet, bins = cube[x], barns[x].bins
            for y in range(len(sheet)):
                row = bins[y]
                for z in range(len(cube[x, y])):
                    row[z] = sheet[y, z] + 100 * len(row) + strided[y, z] + sheet.size
                    cube[x, y, z] = bins[y, z] - row[-1]

    def arrays():
        return (
            np.zeros(2, BARN).view(np.recarray),
            np.arange(24).reshape(2, 3, 4),
            np.arange(60).reshape(6, 10)[::2, ::2],
        )

    expected, found = arrays(), arrays()
    shuffle(*expected)
    compiled(shuffle)(found[0].view(np.ndarray), *found[1:])
    assert expected[0].bins.any() and all(map(np.array_equal, found, expected))


def test_int_min_and_max_take_any_mix_of_numbers():
    def mix(a, b, c):
        return int(b), int(a > 0), min(a, b), max(a, b, c), min(c, 3)

    fast, cases = compiled(mix), list(product((-2, 5), (-2.5, 7.75), (np.uint8(200), np.uint8(1))))
    assert [fast(*case) for case in cases] == [mix(*case) for case in cases]


def test_a_world_is_the_same_in_every_kind_of_rule():
    @inline_rule
    def sow(farm, seeds):
        farm.fields[farm.barn.tag] += seeds

    @rule
    def reap(farmer):
        sow(farmer.farm, farmer.barn.tag)
        farmer.sacks[farmer.barn.tag] = farmer.farm.fields[farmer.farm.barn.tag]

    @inline_rule
    def work(farmer):
        sow(farmer.farm, 10)
        reap(farmer)

    def season(barns, fields, sacks):
        for index in range(len(barns)):
            work(Farmer(Farm(barns[index], fields[index]), barns[1 - index], sacks))

    barns, fields, sacks = np.zeros(2, BARN), np.zeros((2, 3), int), np.zeros(3, int)
    barns["tag"] = 1, 2
    compiled(season)(barns, fields, sacks)
    assert (fields.tolist(), sacks.tolist()) == ([[0, 12, 0], [0, 0, 11]], [0, 11, 12])


def test_a_rule_that_returns_a_world_is_refused():
    @rule
    def farm_of(barns, fields):
        return Farm(barns[0], fields)

    with pytest.raises(TypeError, match="make that an accessor"):
        compiled(lambda barns, fields: farm_of(barns, fields).barn.tag)(np.zeros(1, BARN), np.zeros(1))
