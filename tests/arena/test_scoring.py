import numpy as np
import pytest

from settlement_baselines.arena.episode import equality
from settlement_baselines.arena.results import Entry, Played
from settlement_baselines.arena.scoring import FEWEST_SEEDS, scaled, seeds_needed, tell_apart
from settlement_baselines.arena.summary import summarise, verdict
from settlement_baselines.stats import estimate
from settlement_wrappers.llm import LLMSettings, Usage
from tests.arena.test_plan import plan

BLANK = {"achievements": {}, "curve": [], "turns": 1, "illegal_actions": 0, "lost_turns": 0, "first_fault": None}


def results_of(prosperity, *entrants, seeds, seatings=("copies",)):
    """From a function of the entrant, the seating and the seed."""
    made = plan(*entrants, seeds=seeds, seatings=seatings)
    played = [
        Played(
            **each._asdict(),
            name=each.name,
            fingerprints={},
            entries={
                name: Entry(seats=seats, measures={"prosperity": prosperity(name, each.seating, each.seed)}, **BLANK)
                for name, seats in each.seats.items()
            },
        )
        for each in made.episodes
    ]
    return summarise(made, played, [], LLMSettings(), Usage())


def test_the_score_runs_from_random_to_planner_in_each_seating_and_overall_is_their_mean():
    table = {"copies": {"random": 0, "planner": 80, "a": 20}, "visitor": {"random": 20, "planner": 60, "a": 70}}
    results = results_of(lambda name, seating, seed: table[seating][name] + seed, "a", seeds=6, seatings=tuple(table))
    assert [results.standing("a", seating).score.mean for seating in (*table, "overall")] == [0.25, 1.25, 0.75]
    assert [(each.entrant, each.score.mean) for each in results.ranked("overall")] == [
        ("planner", 1),
        ("a", 0.75),
        ("random", 0),
    ]


def test_a_seed_on_which_the_anchors_tie_does_not_break_the_score():
    floor, ceiling = np.zeros(8), np.array([0.0, *[80] * 7])
    assert scaled(np.full(8, 35.0), floor, ceiling).mean() == pytest.approx(0.5)


def test_there_is_no_score_where_the_planner_does_not_beat_random():
    results = results_of(lambda name, _, seed: 10 + (name == "a") + (name == "planner") * (-1) ** seed, "a", seeds=6)
    assert all(each.score is None for each in results.standings)
    assert {each.measure for each in results.differences} == {"prosperity"}
    assert any("There is no score" in note for note in results.notes)


def test_the_scores_interval_allows_for_noise_in_the_anchors():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):  # the entrant itself never varies
        interval = estimate(scaled(np.full(30, 45.0), rng.normal(10, 5, 30), rng.normal(80, 20, 30)))
        covered += interval.low <= 0.5 <= interval.high
    assert 175 <= covered <= 198


def test_pairing_finds_a_small_lead_under_large_differences_between_maps():
    luck, lead = np.random.default_rng(0).uniform(0, 40, 10), {"random": 0, "a": 20, "b": 21, "planner": 50}
    results = results_of(lambda name, _, seed: luck[seed] + lead[name], "a", "b", seeds=10)
    first, second = (results.standing(name).measures["prosperity"] for name in "ba")
    pair = next(each for each in results.differences if (each.first, each.second, each.seating) == ("b", "a", "copies"))
    assert first.low < second.high
    assert (pair.difference.mean, verdict(pair)) == (1, "b is ahead") and not results.notes


@pytest.mark.parametrize("seeds", [2, 3, 6])
def test_equal_players_are_seldom_told_apart_however_few_the_seeds(seeds):
    rng = np.random.default_rng(seeds)
    assert sum(tell_apart(rng.normal(size=seeds))[1] for _ in range(120)) <= 9


def test_a_clean_sweep_counts_from_the_fewest_seeds():
    assert [tell_apart(np.arange(1.0, seeds + 1))[1] for seeds in (1, FEWEST_SEEDS - 1, FEWEST_SEEDS)] == [0, 0, 1]


def test_it_says_when_seeds_are_too_few_and_how_many_might_do():
    def prosperity(name, _, seed):
        return {"random": 0, "planner": 80, "a": 40, "b": 41 + 5 * (-1) ** seed}[name]

    (note,) = results_of(prosperity, "a", "b", seeds=8).notes
    assert note.startswith("Too few seeds (8) to tell b from a. About 225 might")
    assert "Too few seeds to tell any two" in results_of(prosperity, "a", "b", seeds=1).notes[0]
    assert seeds_needed(np.zeros(8)) is None


def test_equality_is_one_less_the_gini_and_nothing_when_all_are_dead():
    assert [equality(each) for each in ([5, 5, 5], [0, 0, 0, 80], [30, 10], [0, 0])] == [1, 0.25, 0.75, 0]
