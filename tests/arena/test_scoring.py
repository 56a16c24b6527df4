from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom

from settlement_baselines.arena.episode import equality
from settlement_baselines.arena.results import Entry, Played
from settlement_baselines.arena.scoring import FEWEST_SEEDS, Scoreboard, ratio_by_seed, seeds_needed, tell_apart
from settlement_baselines.arena.summary import summarise, verdict
from settlement_baselines.stats import estimate, over_runs
from settlement_wrappers.llm import Usage
from tests.arena.test_plan import plan

BLANK = {"achievements": {}, "curve": [], "turns": 1, "illegal_actions": 0, "lost_turns": 0, "first_fault": None}
NOTHING_SPENT = SimpleNamespace(total=Usage(), capped=Usage())
SEVERAL = ("copies", "visitor", "majority")


def results_of(prosperity, *entrants, seeds, seatings=("copies",), finished=lambda name, seed: True, **more):
    """From a function of the entrant, the seating and the seed."""
    made = plan(*entrants, seeds=seeds, seatings=seatings, **more)
    played = [each for each in episodes_of(made, prosperity) if all(finished(name, each.seed) for name in each.entries)]
    return summarise(made, played, [], NOTHING_SPENT, ())


def episodes_of(made, prosperity):
    return [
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
    assert ratio_by_seed(np.full(8, 35.0), np.array([0.0, *[80] * 7])).mean() == pytest.approx(0.5)


def test_there_is_no_score_where_the_planner_does_not_beat_random():
    results = results_of(lambda name, _, seed: 10 + (name == "a") + (name == "planner") * (-1) ** seed, "a", seeds=6)
    assert all(each.score is None for each in results.standings)
    assert {each.measure for each in results.differences} == {"prosperity"}
    assert any("There is no score" in note for note in results.notes)


def test_the_scores_interval_allows_for_noise_in_the_anchors():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):  # the entrant itself never varies
        floor, ceiling = rng.normal(10, 5, 30), rng.normal(80, 20, 30)
        interval = estimate(ratio_by_seed(45 - floor, ceiling - floor))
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


@pytest.mark.slow
@pytest.mark.parametrize("rival", ["b", "planner"])
@pytest.mark.parametrize("seatings", [("visitor",), SEVERAL], ids=len)
@pytest.mark.parametrize("seeds", [6, 30])
def test_equal_players_are_told_apart_overall_no_more_than_one_time_in_twenty(seeds, seatings, rival, trials=400):
    """The limit is what a true rate of 5% stays within in 99.5% of simulations: 32 of 400."""
    rng, made, alarms = np.random.default_rng(0), plan("a", "b", seeds=seeds, seatings=seatings), 0
    for _ in range(trials):
        maps = rng.uniform(0, 20, seeds)

        def prosperity(name, seating, seed, maps=maps):  # skewed, and noisier with fewer seats
            noise = {"copies": 3, "majority": 6, "visitor": 12}[seating] * rng.exponential()
            return maps[seed] + (noise if name == "random" else 35 - noise)

        alarms += Scoreboard(made, episodes_of(made, prosperity)).difference("overall", "a", rival).told_apart
    assert alarms <= binom.ppf(0.995, trials, 0.05)


def test_with_one_seating_overall_gives_that_seatings_verdicts(arena):
    results = arena("planner", "greedy", "idle", seeds=6, size=64, max_cycles=24, seatings="visitor").run(workers=0)
    overall, visitor = ([each for each in results.differences if each.seating == at] for at in ("overall", "visitor"))
    scaled = {"seating", "measure", "difference"}
    assert [each.model_dump(exclude=scaled) for each in overall] == [
        each.model_dump(exclude=scaled) for each in visitor
    ]
    assert {each.measure for each in overall} == {"score"}
    assert {(each.first, each.second) for each in overall if each.told_apart} == {
        ("planner", "idle"),
        ("greedy", "random"),
        ("greedy", "idle"),
    }


def test_a_lead_on_every_seed_counts_however_noisy_the_anchors_and_is_the_gap_between_the_scores():
    def prosperity(name, seating, seed):
        return {"random": 0, "a": 30, "b": 20, "planner": (15 if seed else 300) * (1 + SEVERAL.index(seating))}[name]

    results = results_of(prosperity, "a", "b", seeds=6, seatings=SEVERAL)
    pair = next(each for each in results.differences if (each.first, each.second) == ("a", "b"))
    lead = results.standing("a").score.mean - results.standing("b").score.mean
    assert (pair.seating, pair.told_apart) == ("overall", True) and pair.difference.mean == pytest.approx(
        lead, abs=2e-6
    )


def test_an_unfinished_run_is_ranked_on_common_seeds_and_each_pair_is_compared_on_its_own():
    def prosperity(name, _, seed):  # the first map is the easiest
        return {"random": 0, "a": 10, "b": 20, "planner": 40}[name] + 30 * (seed == 0)

    results = results_of(prosperity, "a", "b", seeds=6, finished=lambda name, seed: name != "a" or seed == 0)
    ranked = [(each.entrant, each.seeds, each.measures["prosperity"].mean) for each in results.ranked("overall")]
    assert ranked == [("planner", 1, 70), ("b", 1, 50), ("a", 1, 40), ("random", 1, 30)]
    assert all(each.seeds == (1 if "a" in (each.first, each.second) else 6) for each in results.differences)


def test_whoever_shares_no_seed_with_the_rest_is_not_ranked():
    results = results_of(
        lambda *_: 10, "a", "b", seeds=3, finished=lambda name, seed: {"a": seed == 0, "b": seed > 0}.get(name, True)
    )
    assert {each.entrant: each.seeds for each in results.standings} == {"b": 2, "planner": 2, "random": 2}
    assert "a finished only 1 of the 3 seeds. It shares too few to be ranked." in results.notes


@pytest.mark.parametrize(("seatings", "share"), [(SEVERAL, 4 / 60), (("mixed",), 4 / 11)])
def test_an_achievement_is_a_share_of_all_the_entrants_agents(seatings, share):
    made = plan("a", "b", "c", seeds=4, seatings=seatings)
    played = episodes_of(made, lambda *_: 10)
    for episode in played:  # one agent a seed earns it
        for entry in episode.entries.values():
            entry.achievements["trade"] = round((episode.seating in ("visitor", "mixed")) / len(entry.seats), 6)
    results = summarise(made, played, [], NOTHING_SPENT, ())
    standing = next(each for each in results.standings if each.entrant == "a")
    assert standing.achievements["trade"].mean == pytest.approx(share, abs=1e-6)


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


@pytest.mark.parametrize(("runs", "apart"), [((41, 40, 42), True), ((21, 41, 61), False)])
def test_a_group_is_ahead_only_if_its_training_runs_agree(runs, apart):
    means = {"random": 0, "planner": 80, "b": 35} | {f"a{run}": mean for run, mean in enumerate(runs)}
    described = {f"a{run}": {"player": "idle", "group": "a"} for run in range(3)}
    results = results_of(lambda name, _, seed: means[name] + seed, *described, "b", seeds=20, described=described)
    (lead,) = (each for each in results.differences if (each.first, each.second, each.seating) == ("a", "b", "copies"))
    assert (lead.difference.mean, lead.told_apart, lead.difference.low > 0) == (6, apart, apart)
    score, best = results.standing("a").score, results.standing("a2").score
    assert score.mean == pytest.approx(41 / 80) and score.high > best.high


@pytest.mark.parametrize(("between_runs", "between_seeds"), [(3, 1), (1, 3), (0, 1)])
def test_a_groups_interval_holds_the_methods_mean_as_often_as_it_says(between_runs, between_seeds):
    rng, trials, held = np.random.default_rng(0), 1000, 0
    for _ in range(trials):
        scores = rng.normal(0, between_runs, (3, 1)) + rng.normal(0, between_seeds, 20) + rng.normal(0, 2, (3, 20))
        found, _ = over_runs(scores.mean(axis=0), scores.mean(axis=1))
        held += found.low <= 0 <= found.high
    assert held >= binom.ppf(0.001, trials, 0.95)
