"""A folder of each version: one seed was played and reported, and a run extended to three was killed in mid-episode.

Their pages are left out, for their size.
"""

import shutil

import pytest

from settlement_baselines.arena import load_results
from settlement_baselines.arena.results import VERSIONS
from settlement_wrappers.llm import LLMSettings
from tests.helpers import ROOT
from tests.llm_server import LLMServer, first_valid


@pytest.mark.parametrize("version", VERSIONS)
def test_it_opens_and_is_refused_before_any_call_since_its_prompt_is_gone(arena, out, version):
    shutil.copytree(ROOT / f"tests/samples/arena-folder-v{version}", out)
    stored = {file: file.read_bytes() for file in out.rglob("*") if file.is_file()}
    assert [(model.calls, model.prompt_version) for model in load_results(out).models] == [(4, 1)]
    refusal = "prompt_version was 1, not 3; finish it with the release that began it"
    with LLMServer(then=first_valid) as server, pytest.raises(ValueError, match=refusal):
        arena("llm:stand-in", out=out, seeds=3, seatings="visitor", llm=LLMSettings(base_url=server.url)).run(workers=0)
    assert not server.requests and stored == {file: file.read_bytes() for file in stored}
