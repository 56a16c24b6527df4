"""A batch of worlds outgrows the processor's cache, so each seat asks early for what later seats will need."""

from ..compiling.jit import inline_rule
from ..compiling.prefetch import prefetch, record_size
from ..data.grid import index_at
from ..data.shapes import NEIGHBOR_COUNT, VIEW_CELLS, VIEW_RADIUS, VIEW_SIDE
from ..data.state import Batch
from .layout import Observations

_ITEM = 4  # bytes in a cell


@inline_rule
def look_ahead(batch: Batch, index: int, seat: int, out: Observations) -> None:
    founders = batch.agents.shape[1]
    slot = index * founders + seat
    prefetch(out.views, (slot + 2) * VIEW_CELLS, VIEW_CELLS * _ITEM)
    prefetch(out.status, slot + 2, record_size(out.status))
    prefetch(out.neighbors, (slot + 2) * NEIGHBOR_COUNT, NEIGHBOR_COUNT * record_size(out.neighbors))
    if index + 1 < len(batch.states):
        # The record comes two worlds ahead, since it says which cells to fetch for the next.
        prefetch(batch.agents, slot + 2 * founders, record_size(batch.agents))
        prefetch(batch.orders, slot + founders, record_size(batch.orders))
        prefetch(batch.bonds, (slot + founders) * founders, 1)
        params, agent = batch.params[0], batch.agents[index + 1, seat]  # a wrong guess of its stride does no harm
        corner = index_at(params, agent.x - VIEW_RADIUS, agent.y - VIEW_RADIUS)
        for row in range(VIEW_SIDE):
            prefetch(batch.grids[index + 1], corner + row * params.stride, VIEW_SIDE * _ITEM)
