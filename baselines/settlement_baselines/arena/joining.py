"""Joining runs that were played apart into the results, and the folder, of one."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from settlement_env.memory import seldom_collecting
from settlement_env.scenarios.files import load_quietly

from .comparable import anchored, cast_of, require_comparable, unlike_settings
from .entrants import Entrant
from .folder import PLAN_FILE, SCENARIO_FILE, Folder
from .identity import drawing_digest
from .plan import Plan, differing
from .report import write_report
from .results import RESULTS_FILE, AnyResults, Played, Results, load_results
from .seatings import is_shared
from .summary import overview_of, scored, seed_notes
from .workers import Submit, here, on_this_machine

_WHOLE, _PART = "comparison", "part of a comparison"  # the kinds of its files, in the ledger


class Source(NamedTuple):
    """The part of a run that was played in one scenario."""

    name: str  # of the run's folder, without saying where that is
    folder: Folder
    results: Results


@seldom_collecting()
def compare(folders: Sequence[str | os.PathLike[str]], out: str | os.PathLike[str]) -> Any:
    """Join finished runs, write their report in `out`, and return the `Results` or, for several scenarios, `Overview`.

    Runs that are not comparable are refused, and nothing is written then. The folders are only read.
    """
    paths, target = _checked_paths(folders), Folder(out, _WHOLE)
    runs = {path: _load(path) for path in paths}
    above = os.path.commonpath([path.resolve().parent for path in paths])
    names = {path: path.resolve().relative_to(above).as_posix() for path in paths}
    _require_the_same_scenarios(runs)
    sources: dict[str, list[Source]] = {}  # by subfolder
    for place in _parts(runs[paths[0]]):
        played = {path: (Folder(path / place), _parts(run)[place]) for path, run in runs.items()}
        require_comparable({str(folder.path): results for folder, results in played.values()})
        sources[place] = [Source(names[path], *part) for path, part in played.items()]
    plans = {place: _joined_plan(each) for place, each in sources.items()}
    command = shlex.join(["settlement", "compare", *names.values()])
    targets = {place: Folder(target.path / place, _PART, is_a_part=True) for place in plans} | {"": target}
    _make_room(target, targets.values(), paths)
    with on_this_machine(None) as submit:
        joined, parts = dict[str, Results](), []
        for place, plan in plans.items():  # each is written while the next is scored
            joined[place] = _joined(sources[place], plan)
            if place:
                parts.append(submit(_write, sources[place], joined[place], targets[place], command))
        results = joined.get("") or overview_of({each.plan.title: each for each in joined.values()})
        for part in parts:
            part.result()
        _write(sources.get("", ()), results, target, command, submit)
    return results


def _write(sources: Sequence[Source], results: AnyResults, target: Folder, command: str, submit: Submit = here) -> None:
    _copy_files(sources, target)
    write_report(results, target, command, submit)


def _checked_paths(folders: Sequence[str | os.PathLike[str]]) -> list[Path]:
    paths = [] if isinstance(folders, str | os.PathLike) else [Path(each).expanduser() for each in folders]
    paths = [path.parent if path.name == RESULTS_FILE else path for path in paths]
    if len(paths) < 2:
        raise ValueError("name at least two folders of `settlement arena`")
    for place, path in enumerate(paths):
        if path.resolve() in (earlier.resolve() for earlier in paths[:place]):
            raise ValueError(f"{path} is named twice")
    return paths


def _load(path: Path) -> AnyResults:
    if not path.is_dir():
        raise ValueError(f"there is no folder {path}")
    if not (path / RESULTS_FILE).exists() and (path / PLAN_FILE).exists():
        raise ValueError(f"{path} is unfinished, and has no results yet; the command that began it plays the rest")
    results: AnyResults = load_results(path)
    return results


def _parts(run: AnyResults) -> dict[str, Results]:
    """By subfolder. A lone scenario is in the folder itself, so its name is no more than a label."""
    return run.subfolders or dict.fromkeys([""], *run.scenarios.values())


def _require_the_same_scenarios(runs: Mapping[Path, AnyResults]) -> None:
    (first, ours), *others = runs.items()
    for path, theirs in others:
        if ours.subfolders.keys() != theirs.subfolders.keys():
            raise ValueError(
                f"{first} and {path} cannot be compared: their scenarios are {','.join(ours.scenarios)} and "
                f"{','.join(theirs.scenarios)}; to compare on one, name its folder within a run of several"
            )


def _cast(sources: Sequence[Source]) -> dict[str, Entrant]:
    return {name: each for source in sources for name, each in cast_of(source.results).items()}


def _joined_plan(sources: Sequence[Source]) -> Plan:
    plans, cast = [source.results.plan for source in sources], _cast(sources)
    return Plan.model_validate(
        dict(
            plans[0],
            entrants=tuple(dict.fromkeys(name for each in plans for name in each.entrants)),
            described={name: each for name, each in cast.items() if each != Entrant(player=name)},
            seatings=plans[0].anchored_seatings,
            timeout=plans[0].timeout if len({each.timeout for each in plans}) == 1 else None,
            versions={name: version for each in plans for name, version in each.versions.items()},
            action_mode=plans[0].action_mode if len({each.action_mode for each in plans}) == 1 else "turns",
            measures={name: source for each in plans for name, source in each.measures.items()},
            llm=None,  # each model has its own, above
        )
    )


def _joined(sources: Sequence[Source], plan: Plan) -> Results:
    cast = _cast(sources)
    # Of an episode that several played, the copy with the most measures, since an earlier release kept fewer.
    episodes = sorted((each for source in sources for each in anchored(source.results)), key=_measures_in)
    by_name = {each.name: each for each in episodes}
    results = scored(plan, [by_name[each.name] for each in plan.episodes])
    models = {model.entrant: model for source in sources for model in source.results.models if model.entrant in cast}
    notes = [*_joining_notes(sources, plan), *unlike_settings(cast), *results.notes, *_own_notes(sources)]
    return Results.model_validate(dict(results, models=list(models.values()), notes=notes))


def _measures_in(episode: Played) -> int:
    return sum(len(entry.measures) for entry in episode.entries.values())


def _joining_notes(sources: Sequence[Source], joined: Plan) -> Iterator[str]:
    plans = {source.name: source.results.plan for source in sources}
    entered = (f"{name} ({', '.join(plan.ranked_as(plan.entrants))})" for name, plan in plans.items())
    yield f"Joined from {', '.join(entered)}. The anchors scored the same in each."
    if shared := {each.partition("-")[0] for plan in plans.values() for each in plan.seatings if is_shared(each)}:
        totals = " The models' totals still include it." if any(each.results.models for each in sources) else ""
        which = " or ".join(sorted(shared))
        yield f"The {which} seating is left out, since these entrants did not all share a settlement.{totals}"
    if len({plan.timeout for plan in plans.values()}) > 1:
        limits = (f"{f'{plan.timeout:g} s' if plan.timeout else 'none'} in {name}" for name, plan in plans.items())
        yield f"The timeouts differ: {', '.join(limits)}."
    for group, members in joined.groups.items():
        if not any(len(plan.groups.get(group, ())) == len(members) for plan in plans.values()):
            yield f"The group {group} has members from more than one folder."


def _own_notes(sources: Sequence[Source]) -> Iterator[str]:
    """What each run said of its players. What it said of its seeds is worked out anew."""
    for name, _, results in sources:
        outdated = set(seed_notes(results.plan, results.standings, results.differences))
        yield from (f"In {name}: {note}" for note in results.notes if note not in outdated)


def _make_room(target: Folder, written: Iterable[Folder], read: Sequence[Path]) -> None:
    """Refuse a run's folder, or files that are in the way. Then clear away an earlier comparison."""
    for folder in written:
        place = folder.path.resolve()
        for path in read:
            if place.is_relative_to(path.resolve()) or path.resolve().is_relative_to(place):
                raise ValueError(f"{target.path} overlaps {path}, which is only to be read; write somewhere else")
        if folder.holds_a_run or any(place.glob(f"*/{PLAN_FILE}")):
            raise ValueError(f"{folder.path} holds a run of the arena; write somewhere else")
        folder.check_report()
    target.clear_report()
    for part in (Folder(path, _PART) for path in target.path.glob("*")):
        if part.output(RESULTS_FILE).ours:
            part.clear_report()


def _copy_files(sources: Sequence[Source], target: Folder) -> None:
    """So that the comparison can be moved alone. Pages are made from replays, or copied where those are lost."""
    for _, folder, results in sources:
        if _is_as_played(scenario := folder.path / SCENARIO_FILE, results.plan):
            target.offer(SCENARIO_FILE, scenario.read_bytes())
        for name in (episode.name for episode in anchored(results)):
            file = folder.replay(name) if folder.has_replay(name) else folder.page(name).path
            if file.is_file():
                target.output(file.relative_to(folder.path)).write(file.read_bytes())


def _is_as_played(file: Path, plan: Plan) -> bool:
    with suppress(ValueError, OSError):
        scenario = load_quietly(file)
        rules = scenario.config.model_dump(mode="json")
        return drawing_digest(scenario) == plan.drawing and not any(differing(rules, plan.rules))
    return False
