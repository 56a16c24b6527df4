"""The one network that both trainers train. `policy.py` runs the same in NumPy."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from .features import Features
from .policy import Policy

_ILLEGAL = -1e8  # finite, so that an entropy holds no 0 times infinity


class Network(nn.Module):
    """Reads the facts. Gives a logit for each action, a value, and a weight for each cue, which adds to the moves."""

    def __init__(self, features: Features, hidden: tuple[int, ...]) -> None:
        super().__init__()
        self.features = features
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise((features.fact_count, *hidden)))
        self.head = nn.Linear(hidden[-1], sum(features.head))
        for layer in self._linears():
            nn.init.orthogonal_(layer.weight, 0.01 if layer is self.head else 2**0.5)
            nn.init.zeros_(layer.bias)

    def forward(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Masked logits, and values."""
        features = self.features
        hidden, cues = (
            rows[:, : features.fact_count],
            rows[:, features.fact_count :].unflatten(1, (features.cue_count, -1)),
        )
        for layer in self.layers:
            hidden = layer(hidden).relu_()
        logits, cue_weights, values = self.head(hidden).split(features.head, dim=1)
        logits = torch.add(logits, 1 - rows[:, : features.menu_size], alpha=_ILLEGAL)
        logits[:, features.moves] += (cue_weights[:, None] @ cues)[:, 0]
        return logits, values[:, 0]

    def to_policy(self, about: dict[str, Any]) -> Policy:
        arrays = [(layer.weight.numpy(force=True), layer.bias.numpy(force=True)) for layer in self._linears()]
        return Policy(
            [(weight.copy(), bias.copy()) for weight, bias in arrays], about | {"spaces": self.features.fingerprint}
        )

    def load_policy(self, policy: Policy) -> None:
        for layer, (weight, bias) in zip(self._linears(), policy.layers, strict=True):
            layer.load_state_dict({"weight": torch.as_tensor(weight), "bias": torch.as_tensor(bias)})

    def _linears(self) -> list[Any]:
        return [*self.layers, self.head]
