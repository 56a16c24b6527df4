import numpy as np
import pytest

from settlement_env.render import ansi
from settlement_env.replay import load_replay, replay_frames, resimulated, verify
from settlement_env.replay.film import signs_in
from tests.helpers import ROOT
from tests.replay.episodes import record_dying_town, record_town, rewrite


@pytest.fixture
def town(tmp_path):
    return record_town(tmp_path / "town.replay")


def test_a_towns_replay_holds_its_market_age_score_and_enjoyment(tmp_path):
    kept = []

    def keep(world):
        market, enjoyment = world.market, world.percept(1).enjoyment["bread"]
        shelf = [market.stock["planks"], market.price("planks")]
        kept.append([world.age, market.till, world.mean_prosperity, *shelf, world.standings()[1][1], enjoyment])

    replay = load_replay(record_town(tmp_path / "town.replay", keep))
    columns = [replay.header.names.agent_columns.index(name) for name in ("score so far", "enjoyment of bread")]
    recorded = []
    for turn, tables in zip(replay.turns, replay.tables(), strict=True):
        stock, price = tables["market"][replay.header.town.priced.index("planks")]
        own = tables["agents"][1, columns] / 1000
        recorded.append([turn.age, turn.till, turn.mean_prosperity, stock, price / 1000, *own])
    assert np.allclose(recorded[1:], kept, atol=0.006)
    assert (np.ptp(recorded, axis=0) > 0).all()


def test_a_call_is_shown_as_one_with_or_without_a_partner_and_work_as_what_it_made(town):
    replay = load_replay(town)
    signs = [signs_in(replay.header, turn) for turn in replay.turns]
    assert signs[2:6] == [{2: "good planks"}, {0: "call", 1: "exchange"}, {2: "call"}, {0: "hammer"}]
    assert [(each.other, each.what) for each in replay.turns[3].incidents if each.event == "called"] == [
        (1, "hall"),
        (2, "hall"),
    ]


def test_an_act_at_a_site_is_told_as_the_agent_heard_it(town):
    told = [act.told for turn in load_replay(town).turns for act in turn.acts if act.seat == 0]
    assert told[0] == "You laid out the site of the hall at [3, 5]." and "You helped finish the hall at [3, 5]." in told


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines[2].update(till=0), r"turn 1 \(till\)"),
        (lambda lines: lines[2]["changes"].update(market=[[], []]), r"turn 1 \(changes\)"),
        (lambda lines: lines[4].update(incidents=[]), r"turn 3 \(incidents\)"),
        (lambda lines: lines[6].update(age=1), r"turn 5 \(age\)"),
        (lambda lines: lines[8].update(mean_prosperity=99), r"turn 7 \(mean_prosperity\)"),
        (lambda lines: lines[0]["town"]["works"]["hall"].update(stone=1), "header"),
        (lambda lines: lines[0]["town"]["priced"].append("gems"), "damaged.*gems"),
        (lambda lines: lines[0]["names"]["agent_columns"].pop(), "lacks the column 'enjoyment of"),
    ],
)
def test_a_changed_town_does_not_verify(town, change, cause):
    with pytest.raises(ValueError, match=cause):
        verify(rewrite(town, change))


def test_the_score_of_a_town_that_dies_early_is_labelled_with_the_turns_that_it_is_over(settlement, tmp_path):
    replay = load_replay(record_dying_town(tmp_path / "a.replay"))
    score, (*_, world) = sum(turn.prosperity for turn in replay.turns[1:]) / 16, resimulated(replay)
    assert world.turn == 4 and f"Mean of 16 turns {score:.1f}" in ansi(world)
    assert f"{score:.1f} as a mean over 16 turns" in settlement("view", "a.replay")[1]
    dry = ("--set", "max_cycles=40", "--set", "thirst_hours=4", "--set", "meal_interval=99", "--no-gif")
    told = settlement("play", "--scenario", "town", "--players", "idle", *dry)[1]
    assert "means over 40 turns; all dead after 4" in " ".join(told.split())


def test_a_film_without_nights_may_still_end_in_one(town):
    frames = list(replay_frames(town, until=4))
    assert np.array_equal(list(replay_frames(town, until=4, nights=False)), [*frames[:3], frames[4]])


def test_the_sample_of_format_version_2_opens_shows_and_verifies():
    replay = load_replay(ROOT / "tests/samples/replay-v2.replay")
    assert (replay.header.version, replay.complete, replay.turns[-1].age) == (3, True, 2)
    assert len(list(replay_frames(replay, every=7))) == 2
    verify(replay)
