import gzip
import pickle

import numpy as np
import pytest

from settlement_env.engine.data.kinds import TERRAINS
from settlement_env.render import frame
from settlement_env.render.camera import SCREEN
from settlement_env.replay import load_replay, reading, replay_frames, verify, write_page
from settlement_env.spaces import RESOURCES
from tests.helpers import ROOT
from tests.replay.episodes import PLAYERS, record_random, record_story, record_town, rewrite


@pytest.fixture
def story(tmp_path):
    return record_story(tmp_path / "story.replay")


def test_a_file_cut_at_any_byte_opens_up_to_its_last_whole_turn(tmp_path):
    path, ends = tmp_path / "game.replay", []
    record_random(path, 6, after_turn=lambda world: ends.append(path.stat().st_size))
    whole, turns = path.read_bytes(), load_replay(path).turns
    for length in [*ends, *range(ends[0], len(whole), 37)]:
        path.write_bytes(whole[:length])
        replay = load_replay(path)
        assert len(replay.turns) > sum(end <= length for end in ends)
        assert replay.turns == turns[: len(replay.turns)] and not replay.complete
    verify(path)


# Without a fixed time in the gzip header, parallel workers could collect tests of different names.
@pytest.mark.parametrize(
    "content",
    [b"", b"size = 64", pickle.dumps([1]), gzip.compress(b"[1]\n", mtime=0), gzip.compress(b"\xff\xfe\xfd", mtime=0)],
)
def test_other_files_are_not_replays(story, content):
    story.write_bytes(content)
    with pytest.raises(ValueError, match=r"story\.replay is not a Settlement replay"):
        load_replay(story)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines[0].update(version=4), "format version 4"),
        (lambda lines: lines[0].update(width=10**9), "damaged: width"),
        (lambda lines: lines[0].update(terrain="AAAA"), "damaged"),
        (lambda lines: lines[0]["names"]["agent_columns"].__setitem__(1, "z"), "damaged.*x"),
        (lambda lines: lines.pop(2), "turn 1 is missing"),
        (lambda lines: lines[2].pop("acts"), "acts: is required"),
        (lambda lines: lines[2]["acts"][0].update(seat=9), "unknown seat"),
        (lambda lines: lines[2]["changes"].update(agents=[[10**6], [1]]), "damaged"),
        (lambda lines: lines[2]["changes"].update(agents=[[4], [99]]), "turn 1 .* profession"),
        (lambda lines: lines[2]["changes"].update(deposits=[[4], [99]]), "turn 1 .* resource"),
    ],
)
def test_a_damaged_replay_is_refused_with_the_cause(story, change, cause):
    with pytest.raises(ValueError, match=cause):
        load_replay(rewrite(story, change))


def test_a_replay_that_unpacks_past_the_limit_is_refused(story, monkeypatch):
    monkeypatch.setattr(reading, "MAX_UNPACKED_MB", 1)
    rewrite(story, lambda lines: lines[2].update(notes={0: {"reply": " " * 2**20}}))
    with pytest.raises(ValueError, match="limit of 1 MB"):
        load_replay(story)


@pytest.mark.parametrize("config", [{}, {"trade_consent": True, "house_cost": (0, 0)}, {"thirst_hours": 20}])
def test_an_episode_of_legal_and_illegal_flat_actions_verifies(tmp_path, config):
    record_random(tmp_path / "game.replay", 50, **config)
    verify(tmp_path / "game.replay")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines[3].update(prosperity=99), r"turn 2 \(prosperity\)"),
        (lambda lines: lines[2].update(acts=[]), "turn 1"),
        (lambda lines: lines[0]["config"].update(move_energy=77), r"turn 3 \(changes\)"),
        (lambda lines: lines[0]["scales"].update(max_energy=1), "header"),
        (lambda lines: lines.append(lines[-1] | {"turn": 5}), "past the end"),
    ],
)
def test_verifying_finds_the_first_difference(story, change, cause):
    verify(story)
    with pytest.raises(ValueError, match=cause):
        verify(rewrite(story, change))


def test_a_replay_from_other_rules_can_be_viewed_but_not_verified(story, tmp_path):
    frames = list(replay_frames(story))
    rewrite(story, lambda lines: lines[0].update(config={"rules_version": 7, "dragons": 2}))
    assert np.array_equal(frames, list(replay_frames(story)))
    assert write_page(story, tmp_path / "page.html").exists()
    with pytest.raises(ValueError, match="from other rules"):
        verify(story)


@pytest.mark.parametrize("record", [record_story, record_town])
def test_frames_from_a_replay_are_those_of_the_live_world(tmp_path, record):
    live = []
    story = record(tmp_path / "story.replay", after_turn=lambda world: live.append(frame(world)))
    for shown, expected in zip(list(replay_frames(story))[1:], live, strict=True):
        assert np.array_equal(shown[:, :SCREEN], expected[:, :SCREEN])
        assert (shown != expected).mean() < 0.001  # scores are stored rounded


def test_frames_can_skip_turns_but_always_show_the_last(story):
    frames = list(replay_frames(story))
    assert np.array_equal(list(replay_frames(story, every=3)), [frames[0], frames[3], frames[4]])
    assert np.array_equal(list(replay_frames(story, every=2, until=3)), [frames[0], frames[2], frames[3]])
    with pytest.raises(ValueError, match="no seat 4"):
        replay_frames(story, follow=4)


def test_the_sample_of_format_version_1_opens_shows_and_verifies(tmp_path):
    replay = load_replay(ROOT / "tests/samples/replay-v1.replay")
    assert replay.complete and replay.header.players == PLAYERS
    assert replay.turns[3].notes[0]["prompt"] == "prompt 3"
    # The painter takes these ids as they are, so a change to either list needs a new format version.
    assert (replay.header.names.terrains, replay.header.names.resources) == (list(TERRAINS), list(RESOURCES))
    assert len(list(replay_frames(replay))) == 5
    assert write_page(replay, tmp_path / "page.html").exists()
    verify(replay)
