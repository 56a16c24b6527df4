"""Levels of format 1, with the maps that the first release gave for them."""

import hashlib
import json

import pytest

from settlement_env.architect import level_scenario
from settlement_env.architect.level import read_level
from tests.architect.briefs import generation, output_of
from tests.helpers import ROOT

GOLDEN = json.loads((ROOT / "tests/samples/golden-levels-v1.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", GOLDEN, ids=lambda case: case["map"])
def test_a_released_level_gives_the_map_that_it_gave(case):
    level = case["level"]
    if "brief" in case:
        task = generation(theme=case["brief"], difficulty=level["difficulty"])
        assert output_of(task, {"seed": level["seed"]})["level_data"] == level | {"format_version": 2}
    else:
        level = read_level(level).to_json()  # as the newest format writes it
    drawing = level_scenario(level).drawing
    things = [
        drawing.map,
        [(deposit.position, deposit.resource, deposit.amount) for deposit in drawing.deposits],
        [(building.position, building.type) for building in drawing.buildings],
        [founder.position for founder in drawing.agents],
    ]
    assert hashlib.sha256(json.dumps(things).encode()).hexdigest()[:16] == case["map"]
