"""A batch of worlds outgrows the processor's cache, so each seat asks early for what later seats will need."""

from ..compiling.jit import inline_rule
from ..compiling.prefetch import prefetch
from ..data.grid import index_at
from ..data.shapes import NEIGHBOR_COUNT, VIEW_CELLS, VIEW_RADIUS, VIEW_SIDE
from ..data.state import AGENT_RECORD, ORDER, Batch
from .arrays import NEIGHBOR_FIELDS, STATUS_FIELDS, Observations

_ITEM = 4  # bytes in a cell, and in a number of an observation
_AGENT_SIZE = AGENT_RECORD.fields["occupied"][1]  # type: ignore[index]  # up to its last field, which is mostly unused
_ORDER_SIZE = ORDER.itemsize
_STATUS_SIZE, _NEIGHBORS_SIZE = len(STATUS_FIELDS), NEIGHBOR_COUNT * len(NEIGHBOR_FIELDS)


@inline_rule
def look_ahead(batch: Batch, index: int, seat: int, out: Observations) -> None:
    founders = batch.agents.shape[1]
    slot = index * founders + seat
    prefetch(out.views, (slot + 2) * VIEW_CELLS, VIEW_CELLS * _ITEM)
    prefetch(out.status, (slot + 2) * _STATUS_SIZE, _STATUS_SIZE * _ITEM)
    prefetch(out.neighbors, (slot + 2) * _NEIGHBORS_SIZE, _NEIGHBORS_SIZE * _ITEM)
    if index + 1 < len(batch.states):
        # The record comes two worlds ahead, since it says which cells to fetch for the next.
        prefetch(batch.agents, slot + 2 * founders, _AGENT_SIZE)
        prefetch(batch.orders, slot + founders, _ORDER_SIZE)
        prefetch(batch.bonds, (slot + founders) * founders, 1)
        params, agent = batch.params[0], batch.agents[index + 1, seat]
        corner = index_at(params, agent.x - VIEW_RADIUS, agent.y - VIEW_RADIUS)
        for row in range(VIEW_SIDE):
            prefetch(batch.grids[index + 1], corner + row * params.stride, VIEW_SIDE * _ITEM)
