"""A folder of each version: one seed was played and reported, and a run extended to three was killed in mid-episode.

Their pages are left out, for their size.
"""

import shutil

import pytest

from settlement_baselines.arena import load_results
from settlement_baselines.arena.results import VERSIONS
from settlement_env.runners.conduct import CONDUCT
from settlement_wrappers.llm import LLMSettings
from tests.helpers import ROOT
from tests.llm_server import LLMServer, first_valid

PRICES = {"input_price": 2, "output_price": 10}  # as it was played
CALLS, CALLS_MADE = 12, 6


@pytest.fixture(params=VERSIONS)
def sitting(arena, out, request):
    """Runs the sample's command on a copy of it, and returns the results and the requests."""
    shutil.copytree(ROOT / f"tests/samples/arena-folder-v{request.param}", out)

    def run(out=out, **settings):
        with LLMServer(then=first_valid) as server:
            llm = LLMSettings(base_url=server.url, concurrency=1, **settings)
            return arena("llm:stand-in", out=out, seeds=3, seatings="visitor", llm=llm).run(workers=0), server.requests

    return run


def test_it_resumes_with_no_call_repeated_and_the_results_of_an_unbroken_run(sitting, out, tmp_path):
    finished = {file: file.stat().st_mtime_ns for file in out.glob("episodes/*.json")}
    assert load_results(out).models[0].calls == 4
    resumed, requests = sitting(**PRICES)
    unbroken, all_requests = sitting(tmp_path / "unbroken", prompt_version=1, **PRICES)
    assert len(all_requests) == CALLS and requests == all_requests[CALLS_MADE:]
    # Version 1 kept no warnings with its episodes, and neither kept their conduct.
    of_entries = {"__all__": {"setup": {"warnings"}, "measures": set(CONDUCT)}}
    unkept = {"episodes": {"__all__": {"entries": of_entries}}, "standings": {"__all__": {"measures": set(CONDUCT)}}}
    assert resumed.complete and resumed.model_dump(exclude=unkept) == unbroken.model_dump(exclude=unkept)
    assert len(finished) == 7 and finished == {file: file.stat().st_mtime_ns for file in finished}


@pytest.mark.parametrize(("prices", "later_calls_cost"), [({}, 0), ({"input_price": 1000, "output_price": 0}, 0.6)])
def test_what_it_spent_stands_whatever_the_later_prices(sitting, prices, later_calls_cost):
    results, _ = sitting(**prices)
    assert results.models[0].cost == pytest.approx(CALLS_MADE * (2 * 100 + 10 * 10) / 1e6 + later_calls_cost)
