"""Joining runs that were played apart into the results, and the folder, of one."""

import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..output import Output
from .comparable import anchored, cast_of, require_comparable, unlike_settings
from .entrants import Entrant
from .folder import PLAN_FILE, Folder
from .plan import MIXED, Plan, slug
from .report import write_overview, write_report
from .results import RESULTS_FILE, Overview, Played, Results, load_results
from .summary import overview_of, scored, seed_notes

_COMMAND_FILE = "command.txt"  # by which a comparison knows its folder


class Source(NamedTuple):
    """The part of a run that was played in one scenario."""

    name: str  # of the run's folder, without saying where that is
    folder: Folder
    results: Results


def compare(folders: Sequence[str | os.PathLike[str]], out: str | os.PathLike[str]) -> Any:
    """Join finished runs, write their report in `out`, and return the `Results` or, for several scenarios, `Overview`.

    Runs that are not comparable are refused, and nothing is written then. The folders are only read.
    """
    paths, target = _checked_paths(folders), Folder(out)
    runs = {path: _load(path) for path in paths}
    above = os.path.commonpath([path.resolve().parent for path in paths])
    names = {path: path.resolve().relative_to(above).as_posix() for path in paths}
    scenarios: dict[str | None, list[Source]] = {}
    for scenario in _common_scenarios(runs):
        parts = {path: _parts(Folder(path), run)[scenario] for path, run in runs.items()}
        require_comparable({str(folder.path): results for folder, results in parts.values()})
        scenarios[scenario] = [Source(names[path], *part) for path, part in parts.items()]
    joined = {scenario: _joined(sources) for scenario, sources in scenarios.items()}
    results = joined.get(None) or overview_of({name: each for name, each in joined.items() if name is not None})
    command, parts_out = shlex.join(["settlement", "compare", *names.values()]), _parts(target, results)
    _claim(target, [folder for folder, _ in parts_out.values()], paths, command)
    for scenario, (folder, part) in parts_out.items():
        _copy_episodes(scenarios[scenario], folder)
        write_report(part, folder, command)
    if isinstance(results, Overview):
        write_overview(results, target, command)
    return results


def _checked_paths(folders: Sequence[str | os.PathLike[str]]) -> list[Path]:
    paths = [] if isinstance(folders, str | os.PathLike) else [Path(each).expanduser() for each in folders]
    paths = [path.parent if path.name == RESULTS_FILE else path for path in paths]
    if len(paths) < 2:
        raise ValueError("name at least two folders of `settlement arena`")
    for place, path in enumerate(paths):
        if path.resolve() in (earlier.resolve() for earlier in paths[:place]):
            raise ValueError(f"{path} is named twice")
    return paths


def _load(path: Path) -> Results | Overview:
    if not path.is_dir():
        raise ValueError(f"there is no folder {path}")
    if not (path / RESULTS_FILE).exists() and (path / PLAN_FILE).exists():
        raise ValueError(f"{path} is unfinished, and has no results yet; the command that began it plays the rest")
    results: Results | Overview = load_results(path)
    return results


def _parts(folder: Folder, run: Results | Overview) -> dict[str | None, tuple[Folder, Results]]:
    """By scenario, which is None in a run of one: its name is no more than a label there."""
    if isinstance(run, Results):
        return {None: (folder, run)}
    return {name: (Folder(folder.path / slug(name)), results) for name, results in run.scenarios.items()}


def _common_scenarios(runs: Mapping[Path, Results | Overview]) -> list[str | None]:
    (first, ours), *others = ((path, _parts(Folder(path), run)) for path, run in runs.items())
    for path, theirs in others:
        if ours.keys() != theirs.keys():
            listed = (",".join(each.plan.scenario for _, each in parts.values()) for parts in (ours, theirs))
            raise ValueError(
                f"{first} and {path} cannot be compared: their scenarios are {' and '.join(listed)}; "
                "to compare on one, name its folder within a run of several"
            )
    return list(ours)


def _joined(sources: Sequence[Source]) -> Results:
    plans = [source.results.plan for source in sources]
    cast = {name: each for source in sources for name, each in cast_of(source.results).items()}
    plan = Plan.model_validate(
        dict(
            plans[0],
            entrants=tuple(dict.fromkeys(name for each in plans for name in each.entrants)),
            described={name: each for name, each in cast.items() if each != Entrant(player=name)},
            seatings=plans[0].anchored_seatings,
            timeout=plans[0].timeout if len({each.timeout for each in plans}) == 1 else None,
            llm=None,  # each model has its own, above
        )
    )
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
    if any(MIXED in plan.seatings for plan in plans.values()):
        totals = " The models' totals still include it." * any(source.results.models for source in sources)
        yield f"The {MIXED} seating is left out, since these entrants did not all share a settlement.{totals}"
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


def _claim(target: Folder, written: Sequence[Folder], read: Sequence[Path], command: str) -> None:
    """Only an empty folder will do, or an earlier comparison's, whose episodes are then cleared away."""
    for place in (folder.path.resolve() for folder in (target, *written)):
        for path in read:
            if place.is_relative_to(path.resolve()) or path.resolve().is_relative_to(place):
                raise ValueError(f"{target.path} overlaps {path}, which is only to be read; write somewhere else")
    mark = Output(target.path / _COMMAND_FILE, "comparison's command")
    is_empty = not target.path.exists() or (target.path.is_dir() and not any(target.path.iterdir()))
    if not (is_empty or mark.ours) or any((folder.path / PLAN_FILE).exists() for folder in written):
        raise ValueError(f"{target.path} is neither empty nor an earlier comparison; write somewhere else")
    for folder in (target, *written):
        folder.check_for_several()
    mark.write(f"{command}\n".encode())
    with suppress(ValueError):
        for folder, earlier in _parts(target, load_results(target.path)).values():
            for episode in earlier.plan.episodes if not (folder.path / PLAN_FILE).exists() else ():
                folder.replay(episode.name).unlink(missing_ok=True)
                folder.page(episode.name).unlink(missing_ok=True)


def _copy_episodes(sources: Sequence[Source], target: Folder) -> None:
    """So that the comparison can be moved alone. Pages are made from replays, or copied where those are lost."""
    target.path.mkdir(exist_ok=True)
    for _, folder, results in sources:
        for episode in anchored(results):
            file = folder.replay(episode.name) if folder.has_replay(episode.name) else folder.page(episode.name)
            if file.is_file():
                target.write(file.relative_to(folder.path), file.read_bytes())
