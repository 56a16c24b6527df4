import copy

import numpy as np
import pytest

from settlement_env import load_scenario
from settlement_env.replay.recorder import Chronicle
from settlement_env.runtime.world import LiveWorld


@pytest.mark.parametrize("scenario", ["village", "town"])
def test_a_copy_of_a_recording_reads_the_copy_of_its_world(scenario):
    original = Chronicle(LiveWorld(load_scenario(scenario), 0))
    original.entry()
    both = original, copy.deepcopy(original)
    for chronicle in both:
        chronicle.world.step_menu(np.ones(len(chronicle.world.living), np.uint8))
    expected, found = (chronicle.entry() for chronicle in both)
    assert expected["changes"]["agents"][0] and found == expected
