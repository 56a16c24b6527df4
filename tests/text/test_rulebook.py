import pytest

from settlement_env import Config, load_scenario
from settlement_env.scenarios import BUILT_IN
from settlement_env.text import rulebook
from settlement_env.text.actions import PARAMETERS, SELECTORS, grammar_of
from tests.tables import POTTERY

# What makes the map, or shapes the menu or the prompt: a player sees its effects, and needs no rule for it.
UNTOLD = {
    *(name for name in Config.model_fields if name.startswith("noise_") or name.endswith("_weights")),
    *("rules_version", "size", "terrain_percent", "density", "cluster_radius", "spawn_spacing", "max_buildings"),
    *("deposit_min", "deposit_max", "agents_per_new_deposit", "new_deposit_range"),
    *("memory_limit", "trade_lot", "store_lot"),
    "economy",  # tests/economy has its rules
}


def changed(value):
    if isinstance(value, tuple):
        return tuple(map(changed, value))
    return not value if isinstance(value, bool) else (value or 0) + 1


@pytest.mark.parametrize("field", sorted(Config.model_fields.keys() - UNTOLD))
def test_the_rulebook_follows_every_number_that_a_player_needs(field):
    configs = Config(), Config(trade_consent=True), Config(economy=POTTERY)
    others = (config.model_copy(update={field: changed(getattr(config, field))}) for config in configs)
    assert list(map(rulebook, others)) != list(map(rulebook, configs))


def test_the_rulebook_names_every_action_and_parameter():
    verbs_of = grammar_of(None).verbs_of
    names = {*verbs_of, *SELECTORS.values()}.union(*verbs_of.values(), *PARAMETERS.values())
    assert not {name for name in names if name not in rulebook(Config())}


@pytest.mark.parametrize("scenario", BUILT_IN)
def test_the_rulebook_is_short(scenario):
    assert len(rulebook(load_scenario(scenario).config)) < 5000
