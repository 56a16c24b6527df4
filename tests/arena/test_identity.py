"""A folder never gives the results of one game, or of one player, for another's."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

import pytest

from settlement_baselines.arena import Arena, compare
from settlement_baselines.arena.entrants import Entrant
from settlement_baselines.arena.report import words
from settlement_env import Config, Scenario, load_scenario
from tests.arena.entrants import Scripted, named

ONCE = {"seeds": 1, "seatings": "copies"}
VILLAGE = load_scenario("village")
SCRIPT = """
import functools, logging
import numpy as np
from settlement_env import Action, Agent

SEEDS, VERB, WEIGHTS, LOG, played = 2, "wait", np.zeros(2000), logging.getLogger("mine"), []

@functools.cache
def choose(verb=None):
    return Action(verb or VERB)

class Base(Agent):
    bias = 0

class Mine(Base):
    def act(self, state, legal_actions, *, timeout=None):
        played.append(state.turn)
        LOG.debug("turn")
        return choose() if WEIGHTS.sum() + self.bias < 1 and VERB in {"wait", "rest"} else legal_actions[-1]
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.fixture
def define(monkeypatch):
    """Runs a script, as a new process would."""

    def define(script):
        monkeypatch.setitem(sys.modules, "__main__", module := ModuleType("__main__"))
        exec(script, vars(module))
        return Entrant(player="__main__:Mine").fingerprint(VILLAGE)

    return define


def test_the_order_of_the_great_works_is_part_of_the_game(out, undrawn):
    fields = load_scenario("town", size=32, max_cycles=2).config.model_dump()
    buildings, (first, second, *_) = fields["economy"]["buildings"], load_scenario("town").config.table.great_works
    buildings[second]["great_work"]["needs"] = buildings[first]["great_work"]["needs"]  # so either may come first
    order = [{first: second, second: first}.get(name, name) for name in buildings]
    swapped = fields | {"economy": fields["economy"] | {"buildings": {name: buildings[name] for name in order}}}
    usual, other = (Scenario("town", Config(**each)) for each in (fields, swapped))
    Arena("idle", out, scenario=usual, **ONCE).run(workers=0)
    with pytest.raises(ValueError, match=f'the order of buildings was \\["{first}", "{second}"'):
        Arena("idle", out, scenario=other, **ONCE)
    results = Arena("greedy", "other", scenario=other, **ONCE).run(workers=0)
    with pytest.raises(ValueError, match="their rules differ: the order of buildings"):
        compare([out, "other"], "joined")
    assert "another economy" in words.scenario(results.plan)


def test_a_checkpoint_that_only_the_arguments_name_is_watched(arena):
    mine = {"mine": {"player": named(Scripted), "arguments": {"checkpoint": "a.txt"}}}
    Path("a.txt").write_text("wait")
    arena(mine, **ONCE).run(workers=0)
    Path("a.txt").write_text("move")
    with pytest.raises(ValueError, match="files of mine have changed"):
        arena(mine, **ONCE).forecast()


def test_files_are_found_at_any_depth_but_for_those_that_are_untracked():
    for name in ("nets/0/actor.pt", "model.zip", "logs/today.txt"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    arguments = {"nets": [{"actor": "nets/0"}], "sb3": "model", "log": "logs/today.txt", "root": ".", "on": "cpu"}
    assert Entrant(player=named(Scripted), arguments=arguments, untracked="logs").as_planned.files == (
        "model.zip",
        "nets/0",
    )
    assert Entrant(player="planner", arguments={"without": "nets"}).as_planned.files == ()


@pytest.mark.parametrize("edited", ["bot/player.py", "bot/base.py", "bot/late.py", "bot_numbers.py", "unused.py"])
def test_a_class_is_known_by_all_of_the_users_code_that_it_imports(edited, monkeypatch):
    def fingerprint():
        for name in [name for name in sys.modules if name.partition(".")[0] in ("bot", "bot_numbers")]:
            del sys.modules[name]
        importlib.invalidate_caches()
        return Entrant(player="bot.player:Mine").fingerprint(VILLAGE)

    Path("bot").mkdir()
    sources = {
        "bot/player.py": "from .base import Base\nclass Mine(Base):\n    def reset(self, seed): from bot import late",
        "bot/base.py": "from settlement_env import Agent\nfrom bot_numbers import N\nclass Base(Agent): ...",
        **dict.fromkeys(("bot/late.py", "bot_numbers.py", "unused.py"), "N = 1"),
    }
    for name, source in sources.items():
        Path(name).write_text(source)
    before = fingerprint()
    Path(edited).write_text(f"{sources[edited]}\nN = 2")
    assert (fingerprint() == before) == (edited == "unused.py")


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("< 1", "< 2", False),
        ("[-1]", "[0]", False),
        ('2, "wait"', '2, "rest"', False),
        ("verb=None", "verb='rest'", False),
        ("bias = 0", "bias = 1", False),
        ("class Base", "WEIGHTS[1000] = 5\nclass Base", False),
        ("= 2,", "= 40,", True),
        ("class Base", "# A remark.\n\nclass Base", True),
    ],
)
def test_a_class_in_a_script_is_known_by_what_it_refers_to_and_not_by_the_rest(define, old, new, same):
    assert old in SCRIPT and (define(SCRIPT) == define(SCRIPT.replace(old, new))) == same


def test_a_script_resumes_its_run_until_its_class_is_edited(arena, define):
    define(SCRIPT)
    assert arena("__main__:Mine", seatings="copies").run(workers=0).complete
    define(SCRIPT)
    assert arena("__main__:Mine", seatings="copies").forecast().episodes == 0
    define(SCRIPT.replace("< 1", "> 1"))
    with pytest.raises(ValueError, match="files of __main__:Mine have changed"):
        arena("__main__:Mine", seatings="copies").forecast()
