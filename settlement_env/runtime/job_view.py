"""What an agent that plays by jobs is shown besides the rest."""

from typing import NamedTuple

from ..engine.data.state import Array
from .job import JobReport


class JobView(NamedTuple):
    deciding: bool
    rows: Array  # float32 [entry, field]
    mask: Array  # int8 [entry]
    report: JobReport | None
