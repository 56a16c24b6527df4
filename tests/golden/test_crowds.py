"""Dict play, and what each field of the config does, as recorded."""

import json
import re

import pytest

from settlement_env import Config, load_scenario
from tests.golden.crowds import CROWDS, episode
from tests.golden.records import SCENARIOS, Hashes, recorded

RECORD = recorded("golden-crowds")


def changed(crowd, field, value):
    """A hash of how the crowd plays with the field changed."""
    value = tuple(value) if isinstance(value, list) else value
    hashes = Hashes()
    hashes.words("play", episode(crowd, ((field, value),) if field else ())[0])
    return hashes.digests()


@pytest.mark.parametrize("crowd", CROWDS)
def test_a_crowd_plays_as_recorded(crowd):
    assert episode(crowd)[0] == RECORD["crowds"][crowd]


def test_the_crowds_trade_unevenly_talk_and_fail():
    told = "\n".join(sentence for crowd in CROWDS for sentence in episode(crowd)[1])
    trades = re.findall(r"You traded (\d+) \w+ to agent \d for (\d+)", told)
    assert {(int(given) > int(got)) - (int(given) < int(got)) for given, got in trades} == {-1, 0, 1}
    for phrase in ("You offered", "You gave", 'message: "', "too long", "too few units", "Illegal", "Refused"):
        assert phrase in told


@pytest.mark.slow
@pytest.mark.parametrize("field", RECORD["changes"])
def test_changing_one_field_changes_play_as_recorded(field):
    crowd, value, hashes = RECORD["changes"][field]
    assert changed(crowd, field, value) == hashes
    assert hashes["play"] != changed(crowd, None, None)["play"]


def test_every_released_field_is_changed_above():
    released = set(RECORD["configs"]["default"])
    assert released - set(RECORD["changes"]) == {"rules_version"} and released <= set(Config.model_fields)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_released_scenario_keeps_every_number(scenario):
    assert RECORD["configs"][scenario].items() <= json.loads(load_scenario(scenario).config.model_dump_json()).items()
