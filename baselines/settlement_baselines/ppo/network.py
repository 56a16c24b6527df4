"""The one network that both trainers train. `policy.py` runs the same in NumPy."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from settlement_env.engine.data.shapes import MENU_SIZE

from .features import CUE_COUNT, FACT_COUNT, MOVES
from .policy import HEAD, Policy

_ILLEGAL = -1e8  # finite, so that an entropy holds no 0 times infinity


class Network(nn.Module):
    """Reads the facts. Gives a logit for each action, a value, and a wish for each cue that adds to the moves."""

    def __init__(self, hidden: tuple[int, ...]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise((FACT_COUNT, *hidden)))
        self.head = nn.Linear(hidden[-1], sum(HEAD))
        for layer in self._linears():
            nn.init.orthogonal_(layer.weight, 0.01 if layer is self.head else 2**0.5)
            nn.init.zeros_(layer.bias)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Masked logits, and values."""
        hidden, cues = features[:, :FACT_COUNT], features[:, FACT_COUNT:].unflatten(1, (CUE_COUNT, -1))
        for layer in self.layers:
            hidden = layer(hidden).relu_()
        logits, wishes, values = self.head(hidden).split(HEAD, dim=1)
        logits = torch.add(logits, 1 - features[:, :MENU_SIZE], alpha=_ILLEGAL)
        logits[:, MOVES] += (wishes[:, None] @ cues)[:, 0]
        return logits, values[:, 0]

    def to_policy(self, about: dict[str, Any]) -> Policy:
        arrays = [(layer.weight.numpy(force=True), layer.bias.numpy(force=True)) for layer in self._linears()]
        return Policy([(weight.copy(), bias.copy()) for weight, bias in arrays], about)

    def load_policy(self, policy: Policy) -> None:
        for layer, (weight, bias) in zip(self._linears(), policy.layers, strict=True):
            layer.load_state_dict({"weight": torch.as_tensor(weight), "bias": torch.as_tensor(bias)})

    def _linears(self) -> list[Any]:
        return [*self.layers, self.head]
