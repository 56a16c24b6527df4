"""Files to put in a paper: each plot, and the main tables as LaTeX and as Markdown."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence

from settlement_env.spaces import PILLARS

from ...output import Output
from ..folder import Folder
from ..plan import OVERALL
from ..results import Overview, Results, plain
from ..summary import counted, headline
from . import tables
from .drawing import Plot
from .tables import Cell, Figure, Table
from .words import SCALE, how_asked, lines_of, suite

PAPER = "paper"
_KIND = "plot or table"
_LETTERS_ACROSS, _SHORTEST_LINE, _FEW_COLUMNS = 130, 12, 5  # of a table in LaTeX
_INTERVALS = "Brackets are 95% intervals."
_PAIRS = f"The lead of the first of each pair, seed by seed. p is not corrected for the number of pairs. {_INTERVALS}"
_LATEX = str.maketrans(
    {
        **{char: rf"\{char}" for char in "#$%&_{}"},
        **{char: f"{{{char}}}" for char in "[]*"},  # which would be an option of the line break before them
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", '"': r"\texttt{\char34}"},
    }
)
_LIGATURE = re.compile(r"([-,`'])(?=\1)|[!?](?=`)")
_MARKDOWN = re.compile(r"[\\`*_{}\[\]<>|&~$#!^@]|:(?=//)|(?<=www)\.")


def write_paper(results: Results | Overview, plots: Mapping[str, Plot], folder: Folder) -> list[str]:
    """Returns the files' names. One that a user has edited is left as it is."""
    files = {f"{name}.{suffix}": content for name, plot in plots.items() for suffix, content in plot.files.items()}
    for name, caption, table in _tables(results):
        if table.rows:
            files |= {
                f"{name}.tex": as_latex(table, caption).encode(),
                f"{name}.md": as_markdown(table, caption).encode(),
            }
    for path in (folder.path / PAPER).glob("*"):
        if path.name not in files and Output(path, _KIND).ours:
            path.unlink()
    for name, content in files.items():
        output = Output(folder.path / PAPER / name, _KIND)
        if output.path.is_file() and output.path.read_bytes() == content:
            continue
        try:
            output.write(content)
        except ValueError:
            logging.getLogger(__name__).warning("%s is not as the arena wrote it, so was not updated", output.path)
    return sorted(files)


def _tables(results: Results | Overview) -> Iterator[tuple[str, str, Table]]:
    """Each with its name and its caption."""
    if isinstance(results, Overview):
        seeds = counted(min((each.seeds for each in results.standings), default=tables.plan_of(results).seeds), "seed")
        unfinished = "" if results.complete else " The run is unfinished."
        about = suite(tables.plan_of(results)) if results.suite else f"Score in each scenario, on {seeds}"
        caption = f"{about}: {SCALE}.{unfinished} {_INTERVALS} {how_asked(results.models)}"
        yield "models", "The language models' totals.", tables.models(results)
        yield "profile", caption, tables.by_scenario(results)
        yield (
            "differences",
            f"Paired differences over all the scenarios. {_PAIRS}",
            tables.differences(results, OVERALL),
        )
        return
    seating, scenario = headline(results.plan), plain(results.plan.scenario)
    about = f"in {scenario}, on {tables.seeds(results, seating)}. {tables.averaging(results, seating)} {_INTERVALS}"
    scale = f" In score, {SCALE}." * any(each.score for each in results.ranked(seating))
    yield "standings", f"Standings {about}{scale}", tables.standings(results, seating, tables.OUTCOMES)
    yield "pillars", f"The pillars of prosperity {about}", tables.standings(results, seating, PILLARS)
    yield "members", f"The members of each group {about}", tables.members(results)
    yield "conduct", f"Conduct, for each agent in an episode, {about}", tables.conduct(results)
    yield "seatings", f"Prosperity in each seating of {scenario}. {_INTERVALS}", tables.by_seating(results)
    yield "differences", f"Paired differences in {scenario}. {_PAIRS}", tables.differences(results, seating)
    yield "models", f"The language models' totals in {scenario}.", tables.models(results)


def as_latex(table: Table, caption: str) -> str:
    """A float that shrinks to the line's width if it must."""
    columns = "".join("r" if isinstance(cell, Figure) else "l" for cell in table.rows[0])
    heading, *rows = map(_latex_row, (table.headings, *table.rows))
    lines = [
        r"% Needs \usepackage{booktabs, graphicx}.",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_latex(plain(caption))}}}",
        r"\smallskip\setlength{\tabcolsep}{4pt}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", heading, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(row: Sequence[Cell]) -> str:
    """Among many columns, an interval goes below its mean. The first column has the room of two."""
    letters, stacked = max(_LETTERS_ACROSS // (len(row) + 1), _SHORTEST_LINE), len(row) > _FEW_COLUMNS
    cells = (_latex_cell(cell, letters if place else 2 * letters, stacked) for place, cell in enumerate(row))
    return " & ".join(cells) + r" \\"


def _latex_cell(cell: Cell, letters: int, stacked: bool) -> str:
    if not isinstance(cell, Figure):
        return _latex_lines("l", list(map(_latex, lines_of(cell, letters))))
    mean, spread = (re.sub(r"[-+<]", r"$\g<0>$", part).replace("%", r"\%") for part in (cell.mean, cell.spread))
    parts = [mean, rf"{{\scriptsize {spread}}}"] if spread else [mean]
    return _latex_lines("r", parts) if stacked else " ".join(parts)


def _latex_lines(side: str, lines: Sequence[str]) -> str:
    joined = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{joined}\end{{tabular}}" if len(lines) > 1 else joined


def _latex(text: str) -> str:
    return _LIGATURE.sub(r"\g<0>{}", text.translate(_LATEX))


def as_markdown(table: Table, caption: str) -> str:
    rule = ["---:" if isinstance(cell, Figure) else "---" for cell in table.rows[0]]
    heading, *rows = (list(map(_markdown_cell, row)) for row in (table.headings, *table.rows))
    return f"{_markdown(plain(caption))}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *rows))


def _markdown_cell(cell: Cell) -> str:
    return f"{cell.mean} {cell.spread}".strip() if isinstance(cell, Figure) else _markdown(str(cell))


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)
