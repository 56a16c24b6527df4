"""A trained network in NumPy. `network.py` is the same in torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from settlement_env.scenarios.spaces import Spaces

from .features import Array, Features, features_of
from .features.jobs import JOB_WIDTH, JobFeatures, job_features_of
from .features.raw import EMBEDDING, Raw, raw_of

Reader = Features | Raw | JobFeatures
EXTRAS = (
    *("embedding", "job_embedding", "job_weight"),
    *("memory_bias_hh", "memory_bias_ih", "memory_weight_hh", "memory_weight_ih"),
)
_GATES = 3


def reader_of(spaces: Spaces, action_mode: str, observations: str) -> Reader:
    if action_mode == "jobs":
        return job_features_of(spaces)
    return raw_of(spaces) if observations == "raw" else features_of(spaces)


def _row_by_row(rows: Array, matrix: Array) -> Array:
    return (rows[:, None] @ matrix)[:, 0]


@dataclass(frozen=True)
class Actor:
    layers: list[tuple[Array, Array]]  # the weight and bias of each, the head last
    extras: dict[str, Array] = field(default_factory=dict)  # those of `EXTRAS` that it has

    @property
    def hidden(self) -> tuple[int, ...]:
        return tuple(len(bias) for _, bias in self.layers[:-1])

    @property
    def memory(self) -> int:
        return len(self.extras.get("memory_bias_hh", ())) // _GATES

    @property
    def arrays(self) -> dict[str, Array]:
        """Under their names in a file."""
        arrays: dict[str, Array] = {}
        for index, (weight, bias) in enumerate(self.layers):
            arrays |= {f"weight_{index}": weight, f"bias_{index}": bias}
        return arrays | dict(sorted(self.extras.items()))

    def fits(self, features: Reader) -> bool:
        if not self.hidden:
            return False
        *earlier, last = self.hidden
        sizes = zip((features.inputs, *earlier, last + self.memory), (*self.hidden, sum(features.head)), strict=True)
        shapes: list[tuple[int, ...]] = [
            shape for inputs, outputs in sizes for shape in ((outputs, inputs), (outputs,))
        ]
        if isinstance(features, Raw):
            shapes.append((features.ids.shape[1], EMBEDDING))
        if isinstance(features, JobFeatures):
            shapes += [(features.ids.shape[1], JOB_WIDTH), (features.per_job, JOB_WIDTH)]
        if gates := _GATES * self.memory:
            shapes += [(gates,), (gates,), (gates, self.memory), (gates, last)]
        return shapes == [array.shape for array in self.arrays.values()]

    def probabilities(
        self, features: Reader, rows: Array, memory: Array, row_by_row: bool = False
    ) -> tuple[Array, Array]:
        """Of each entry of the menu, for rows of features, and the memory afterwards."""
        times = _row_by_row if row_by_row else np.matmul
        hidden, rest = rows[:, : features.trunk_count], rows[:, features.trunk_count :]
        if isinstance(features, Raw):
            hidden = np.hstack([hidden, *(features.ids @ self.extras["embedding"]).T[:, rest.astype(int)]])
        for weight, bias in self.layers[:-1]:
            hidden = np.maximum(times(hidden, weight.T) + bias, 0)
        if self.memory:
            memory = self._gru_step(hidden, memory, times)
            hidden = np.hstack([hidden, memory])
        weight, bias = self.layers[-1]
        head = times(hidden, weight.T) + bias
        logits, weights = head[:, : features.menu_size], head[:, features.menu_size : -1]
        mask = rows[:, : features.menu_size]
        if isinstance(features, JobFeatures):
            slots, entries = mask.nonzero()
            jobs = rest.reshape(*mask.shape, features.per_job)[slots, entries] @ self.extras["job_weight"]
            jobs += (features.ids @ self.extras["job_embedding"])[entries]
            logits[slots, entries] += np.einsum("ij,ij->i", np.maximum(jobs, 0), weights[slots])
        elif features.cue_count:
            logits[:, features.moves] += (weights[:, None] @ rest.reshape(len(rows), features.cue_count, -1))[:, 0]
        logits = np.where(mask, logits, -np.inf)
        unnormalised = np.exp(logits - logits.max(axis=1, keepdims=True))
        return unnormalised / unnormalised.sum(axis=1, keepdims=True), memory

    def _gru_step(self, hidden: Array, memory: Array, times: Callable[[Array, Array], Array]) -> Array:
        """As torch's GRU takes it."""
        inputs, recurrent = (
            np.hsplit(
                times(source, self.extras[f"memory_weight_{side}"].T) + self.extras[f"memory_bias_{side}"], _GATES
            )
            for source, side in ((hidden, "ih"), (memory, "hh"))
        )
        reset, update = (0.5 + 0.5 * np.tanh((inputs[gate] + recurrent[gate]) / 2) for gate in (0, 1))
        return update * memory + (1 - update) * np.tanh(inputs[2] + reset * recurrent[2])


def actor_of(arrays: Mapping[str, Array], prefix: str) -> Actor:
    """From the arrays of a file whose names have that prefix."""
    own = {name.removeprefix(prefix): arrays[name].astype(np.float32) for name in arrays if name.startswith(prefix)}
    count = sum(name.startswith("weight_") for name in own)
    layers = [(own[f"weight_{index}"], own[f"bias_{index}"]) for index in range(count)]
    return Actor(layers, {name: own[name] for name in EXTRAS if name in own})
