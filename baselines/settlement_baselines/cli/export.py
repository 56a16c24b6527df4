"""`settlement export`: replays as data."""

import hashlib
import json
from pathlib import Path
from typing import Annotated

import typer

from settlement_env.errors import unknown

from ..output import Output
from ._common import JsonOption, console, print_json, progress


def command(
    replays: Annotated[list[Path], typer.Argument(help="Replays, or folders to search for them.")],
    steps: Annotated[Path | None, typer.Option(help="An .npz for observations, flat actions and rewards.")] = None,
    events: Annotated[Path | None, typer.Option(help="A .csv for every action and incident.")] = None,
    chat: Annotated[Path | None, typer.Option(help="A .jsonl of prompts and replies, for fine-tuning.")] = None,
    player: Annotated[list[str] | None, typer.Option(help="Keep only this player's seats. May be repeated.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Turn replays into steps for imitation and offline RL, a table of events, and chats for fine-tuning."""
    from settlement_env.replay import load_replay

    from ..export.chats import chats_in
    from ..export.steps import Steps, events_in
    from ..output import Row, as_csv

    outputs = {
        kind: Output(path, kind) for kind, path in (("steps", steps), ("events", events), ("chat", chat)) if path
    }
    if not outputs or len({output.path for output in outputs.values()}) < len(outputs):
        raise ValueError(
            "say what to write: --steps FILE.npz, --events FILE.csv or --chat FILE.jsonl, each its own file"
        )
    files = _found(replays)
    for output in outputs.values():
        output.claim()

    lived, rows, players = Steps(), list[Row](), dict[str, None]()
    chats: list[str] = []
    with progress() as bar:
        for file in bar.track(files, description="Reading"):
            replay = load_replay(file)
            players |= dict.fromkeys(replay.header.players)
            seats = [seat for seat, name in enumerate(replay.header.players) if not player or name in player]
            try:
                if steps and seats:
                    lived.add(str(file), replay, seats)
                chats += map(json.dumps, chats_in(str(file), replay, seats)) if chat and seats else ()
            except ValueError as error:
                raise ValueError(f"{file}: {error}") from None
            rows += events_in(str(file), replay, seats) if events and seats else ()
    for name in set(player or ()) - players.keys():
        raise ValueError(unknown("player", name, players))
    if not (lived.count or rows or chats):
        raise ValueError("no turn was played in those replays")

    facts: dict[str, object] = {"replays": len(files)}
    lines = [f"Replays read: {len(files):,}"]
    if steps:
        outputs["steps"].write(lived.to_bytes())
        facts |= {"lives": lived.lives, "steps": lived.count, "without_flat_form": lived.off_the_menu}
        share = lived.off_the_menu / max(lived.count, 1)
        lines.append(f"Wrote {lived.count:,} steps of {lived.lives:,} lives to {steps}")
        lines.append(f"Actions with no flat form: {lived.off_the_menu:,} ({share:.1%})")
    if events:
        outputs["events"].write(as_csv(rows))
        facts["events"] = len(rows)
        lines.append(f"Wrote {len(rows):,} events to {events}")
    if chat:
        outputs["chat"].write("".join(f"{line}\n" for line in chats).encode())
        facts["chats"] = len(chats)
        lines.append(f"Wrote {len(chats):,} chats to {chat}")
    print_json(facts) if as_json else console().print("\n".join(lines), soft_wrap=True)


def _found(paths: list[Path]) -> list[Path]:
    """Each once, even if it is there under two names, as the latest of `settlement play` is."""
    files: dict[bytes, Path] = {}
    for path in paths:
        within = sorted(path.rglob("*.replay")) if path.is_dir() else [path] * path.is_file()
        if not within:
            raise ValueError(f"there is no replay {'in' if path.is_dir() else 'file'} {path}")
        for file in within:
            with file.open("rb") as content:
                files.setdefault(hashlib.file_digest(content, "sha256").digest(), file)
    return list(files.values())
