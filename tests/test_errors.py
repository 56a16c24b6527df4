import pytest

from settlement_env import Config
from settlement_env.errors import unknown
from settlement_wrappers import LLMSettings


def test_a_misspelt_name_is_answered_with_the_nearest():
    assert unknown("resource", "Wod", ["wood", "stone"]) == "unknown resource 'Wod'; did you mean 'wood'?"


def test_a_name_like_no_other_is_answered_with_the_choices():
    assert unknown("resource", "xyz", ["wood", "stone"]) == "unknown resource 'xyz'; choose from wood, stone"


@pytest.mark.parametrize("name", ["render_mode", "action_mode", "scenario", "seed", "device", "max_turns"])
def test_a_name_from_elsewhere_gets_no_suggestion(name):
    assert unknown("option", name, Config.model_fields) == f"unknown option {name!r}"


def test_a_sampling_option_that_is_not_offered_is_answered_with_those_that_are():
    assert "choose from" in unknown("option", "top_p", LLMSettings.model_fields)


@pytest.mark.parametrize("model", [Config, LLMSettings])
def test_every_slip_of_one_letter_gets_a_suggestion(model):
    for name in model.model_fields:
        for at in range(len(name) - 1):
            head, (first, second), tail = name[:at], name[at : at + 2], name[at + 2 :]
            for slip in (second, second + first, first + first + second, "q" + second):
                assert "did you mean" in unknown("option", head + slip + tail, model.model_fields)


def test_the_start_of_a_name_and_its_case_are_enough():
    assert unknown("option", "temp", LLMSettings.model_fields).endswith("did you mean 'temperature'?")
    assert unknown("room", "cmap", ["CAMP", "LAKE"]).endswith("did you mean 'CAMP'?")
