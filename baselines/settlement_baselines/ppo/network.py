"""The one network that both trainers train. `actor.py` runs the same in NumPy."""

from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn

from .actor import Actor, Reader
from .features import Array
from .features.jobs import JOB_WIDTH, JobFeatures
from .features.raw import EMBEDDING, Raw

_MASKED = -1e8  # finite, so that an entropy holds no 0 times infinity


class Network(nn.Module):
    """An actor-critic with a shared trunk, which gives a logit for each action and a value.

    A row of features ends in cues: for each goal, which moves lead toward it. They bypass the trunk. The head gives
    each cue a weight, and their weighted sum is added to the logits of the moves.

    By jobs, it ends in the numbers of each job. One small layer reads each possible job's, with the same weights for
    all. The head gives each of that layer's outputs a weight, and their weighted sum is added to the job's logit.

    `memory` is the width of a GRU, and `state` the size of the world's state for a centralised critic; 0 is none.
    """

    def __init__(self, features: Reader, hidden: tuple[int, ...], memory: int = 0, state: int = 0) -> None:
        super().__init__()
        self.features, width = features, hidden[-1] + memory
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise((features.inputs, *hidden)))
        self.head = nn.Linear(width, sum(features.head))
        for layer in self._linears():
            nn.init.orthogonal_(layer.weight, 0.01 if layer is self.head else 2**0.5)
            nn.init.zeros_(layer.bias)
        self.embedding = self.memory = self.critic = None
        if isinstance(features, Raw | JobFeatures):
            self.ids = nn.Buffer(torch.as_tensor(features.ids), persistent=False)
        if isinstance(features, JobFeatures):
            self.job_embedding = nn.Parameter(torch.randn(self.ids.shape[1], JOB_WIDTH) / 8)
            self.job_weight = nn.Parameter(torch.randn(features.per_job, JOB_WIDTH) / features.per_job**0.5)
        if isinstance(features, Raw):
            self.embedding = nn.Parameter(torch.randn(self.ids.shape[1], EMBEDDING) / 4)
        if memory:
            self.memory = nn.GRU(hidden[-1], memory)
        if state:
            self.critic = nn.Sequential(nn.Linear(width + state, hidden[-1]), nn.ReLU(), nn.Linear(hidden[-1], 1))

    def forward(
        self, rows: Tensor, memory: Tensor | None = None, states: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        """Masked logits, values, and the memory afterwards. With memory, the rows are its agents, step after step."""
        features = self.features
        hidden, rest = rows[:, : features.trunk_count], rows[:, features.trunk_count :]
        if self.embedding is not None:
            cells = (self.ids @ self.embedding).T.index_select(1, rest.long().flatten())
            hidden = torch.cat([hidden, *cells.unflatten(1, rest.shape)], dim=1)
        for layer in self.layers:
            hidden = layer(hidden).relu_()
        if self.memory:
            assert memory is not None
            outputs, (memory,) = self.memory(hidden.unflatten(0, (-1, len(memory))), memory[None])
            hidden = torch.cat([hidden, outputs.flatten(0, 1)], dim=1)
        logits, weights, values = self.head(hidden).split(features.head, dim=1)
        mask = rows[:, : features.menu_size]
        logits = torch.add(logits, 1 - mask, alpha=_MASKED)
        if isinstance(features, JobFeatures):
            slots, entries = mask.nonzero().T
            jobs = rest.unflatten(1, (features.menu_size, -1))[slots, entries]
            jobs = (self.ids @ self.job_embedding).index_select(0, entries).addmm_(jobs, self.job_weight).relu_()
            scores = (jobs * weights.index_select(0, slots)).sum(1)
            logits = logits.flatten().index_add(0, slots * features.menu_size + entries, scores).view_as(mask)
        elif features.cue_count:
            logits[:, features.moves] += (weights[:, None] @ rest.unflatten(1, (features.cue_count, -1)))[:, 0]
        if self.critic:
            assert states is not None
            values = values + self.critic(torch.cat([hidden, states], dim=1))
        return logits, values[:, 0], memory

    def to_actor(self) -> Actor:
        """Without the centralised critic, which playing does not need."""
        layers = [(_array(layer.weight), _array(layer.bias)) for layer in self._linears()]
        extras = {name: _array(parameter) for name, parameter in self._extras().items()}
        return Actor(layers, extras)

    def load_actor(self, actor: Actor) -> None:
        for layer, (weight, bias) in zip(self._linears(), actor.layers, strict=True):
            layer.load_state_dict({"weight": torch.as_tensor(weight), "bias": torch.as_tensor(bias)})
        for name, parameter in self._extras().items():
            parameter.data.copy_(torch.as_tensor(actor.extras[name]))

    def _linears(self) -> list[nn.Linear]:
        return cast(list[nn.Linear], [*self.layers, self.head])

    def _extras(self) -> dict[str, Tensor]:
        named = self.memory.named_parameters() if self.memory else ()
        extras = {f"memory_{name.removesuffix('_l0')}": parameter for name, parameter in named}
        return extras | dict(self.named_parameters(recurse=False))


def _array(parameter: Tensor) -> Array:
    return parameter.numpy(force=True).copy()
