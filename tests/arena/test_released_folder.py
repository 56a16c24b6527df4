"""A folder of version 1: one seed was played and reported, and a run extended to three was killed in mid-episode.

Its pages are left out, for their size.
"""

import shutil

import pytest

from settlement_wrappers.llm import LLMSettings
from tests.helpers import ROOT
from tests.llm_server import LLMServer, first_valid

PRICES = {"input_price": 2, "output_price": 10}  # as it was played
CALLS, CALLS_MADE = 12, 6


@pytest.fixture
def sitting(arena, out):
    """Runs the sample's command on a copy of it, and returns the results and the requests."""
    shutil.copytree(ROOT / "tests/samples/arena-folder-v1", out)

    def run(out=out, **settings):
        with LLMServer(then=first_valid) as server:
            llm = LLMSettings(base_url=server.url, concurrency=1, **settings)
            return arena("llm:stand-in", out=out, seeds=3, seatings="visitor", llm=llm).run(workers=0), server.requests

    return run


def test_it_resumes_with_no_call_repeated_and_the_results_of_an_unbroken_run(sitting, out, tmp_path):
    finished = {file: file.stat().st_mtime_ns for file in out.glob("episodes/*.json")}
    resumed, requests = sitting(**PRICES)
    unbroken, all_requests = sitting(tmp_path / "unbroken", **PRICES)
    assert len(all_requests) == CALLS and requests == all_requests[CALLS_MADE:]
    assert resumed.complete and resumed == unbroken
    assert len(finished) == 7 and finished == {file: file.stat().st_mtime_ns for file in finished}
