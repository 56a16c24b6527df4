"""`settlement view`: a replay as a page or a GIF."""

import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from ..output import Output
from ._common import JsonOption, console, print_json, progress


def command(
    file: Annotated[Path, typer.Argument(help="A replay.")],
    out: Annotated[Path | None, typer.Option(help="Where to write the page; unset, beside the replay.")] = None,
    gif: Annotated[Path | None, typer.Option(help="Write a GIF here too.")] = None,
    every: Annotated[int, typer.Option(min=1, help="Turns from one frame of the GIF to the next.")] = 1,
    until: Annotated[int | None, typer.Option(min=0, metavar="TURN", help="End the GIF at this turn.")] = None,
    fps: Annotated[float, typer.Option(help="Frames a second in the GIF.")] = 8,
    follow: Annotated[int | None, typer.Option(metavar="SEAT", help="Keep the GIF's camera on one agent.")] = None,
    nights: Annotated[bool, typer.Option(help="Show the nights in the GIF; they take most of its bytes.")] = True,
    hold: Annotated[float, typer.Option(min=0, max=60, help="Seconds more for the GIF's last frame.")] = 0,
    check: Annotated[bool, typer.Option("--verify", help="First re-simulate it, and fail if it differs.")] = False,
    browse: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Turn a replay into one offline HTML page, and optionally a GIF."""
    from settlement_env.render.files import gif_bytes
    from settlement_env.replay import load_replay, replay_frames, verify
    from settlement_env.replay.film import turns_filmed
    from settlement_env.replay.page import page_bytes

    replay, page = load_replay(file), out or file.with_suffix(".html")
    paths = [path.resolve() for path in (file, page, gif) if path]
    if len(set(paths)) < len(paths):
        raise ValueError("the replay, the page (--out) and the GIF (--gif) must be different files")
    html, film = Output(page, "page"), Output(gif, "GIF") if gif else None
    for output in filter(None, (html, film)):
        output.claim()
    if check:
        verify(replay)
    last = replay.turns[-1]
    if film:
        frames = replay_frames(replay, every=every, until=until, follow=follow, nights=nights)
        count = len(turns_filmed(replay, every, until, nights))
        with progress() as bar:
            film.write(gif_bytes(bar.track(frames, count, description="Drawing"), fps, hold))
    html.write(page_bytes(replay))

    if as_json:
        facts = {"turns": last.turn, "complete": replay.complete, "prosperity": last.prosperity, "verified": check}
        if last.mean_prosperity is not None:
            facts["mean_prosperity"] = last.mean_prosperity
        print_json(facts | {"page": str(page), "gif": gif and str(gif)})
    else:
        turns = replay.header.scales.max_cycles if replay.complete else last.turn
        mean = "" if last.mean_prosperity is None else f", and {last.mean_prosperity:.1f} as a mean over {turns} turns"
        lines = [
            f"{last.turn} turns{'' if replay.complete else ', cut short'}; prosperity {last.prosperity:.1f}{mean}",
            *(["Verified: re-simulating gives the same episode"] if check else []),
            *(f"Wrote {path}" for path in (page, gif) if path),
        ]
        console().print("\n".join(lines), soft_wrap=True)
    if browse:
        webbrowser.open(page.resolve().as_uri())
