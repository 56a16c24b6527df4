"""PettingZoo's own tests, in both action modes."""

from functools import partial
from itertools import product
from types import SimpleNamespace

import gymnasium
import pettingzoo
import pytest
from pettingzoo import test as conformance
from pettingzoo.utils import aec_to_parallel

import settlement_env
from tests.town import midgame

# They advise against Dict spaces, and against the zeros that the dead see.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo.test")


@pytest.fixture(params=product(["village", "town"], ["dict", "flat"]), ids="-".join)
def make(request):
    name, mode = request.param
    options = {"scenario": midgame() if name == "town" else name, "action_mode": mode}
    return SimpleNamespace(
        env=partial(settlement_env.env, **options), parallel_env=partial(settlement_env.parallel_env, **options)
    )


def test_api(make):
    conformance.api_test(make.env(thirst_hours=20), num_cycles=100)


def test_parallel_api(make):
    conformance.parallel_api_test(make.parallel_env(), num_cycles=100)


def test_the_aec_env_converts_to_parallel(make):
    conformance.parallel_api_test(aec_to_parallel(make.env()), num_cycles=100)


def test_seed(make):
    conformance.seed_test(make.env, num_cycles=50)


def test_parallel_seed(make):
    conformance.parallel_seed_test(make.parallel_env)


def test_max_cycles(make):
    conformance.max_cycles_test(make)


def test_state(make):
    conformance.state_test(make.env(), make.parallel_env())


def test_render(make, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    conformance.render_test(make.env)


def test_the_registries_make_each_scenario():
    assert len(pettingzoo.make("aec", "settlement/village-v1").possible_agents) == 8
    assert pettingzoo.make("parallel", "settlement/default-v1", max_cycles=7).config.max_cycles == 7
    assert gymnasium.make_vec("settlement/village-v1", num_envs=24).num_worlds == 3
    assert pettingzoo.make("parallel", "settlement/town-v2").config.rules_version == 2
    with pytest.raises(ValueError, match="multiple of the 8"):
        gymnasium.make_vec("settlement/village-v1", num_envs=3)
