"""An institution of your own: a tax on large purses, shared out by what each founder has delivered."""

import numpy as np

from settlement_baselines import PlannerAgent
from settlement_env import Dawn, play

ALLOWANCE = 100
RULE = (
    f"Each dawn, a quarter of your coins above {ALLOWANCE} goes to the treasury, which is then shared out in "
    "proportion to the units that each founder has delivered."
)


def progressive_tax(dawn: Dawn) -> np.ndarray:
    coins = dawn.goods.index("coins")
    tax = np.maximum(dawn.holdings[:, :, coins] - ALLOWANCE, 0) // 4
    pot = dawn.treasury[:, coins] + tax.sum(axis=1)
    delivered = dawn.ledger["delivered"] * dawn.alive
    shares = pot[:, None] * delivered // np.maximum(delivered.sum(axis=1, keepdims=True), 1)
    transfers = np.zeros_like(dawn.holdings)
    transfers[:, :, coins] = np.minimum(shares - tax, dawn.room[:, :, coins])
    return transfers


if __name__ == "__main__":
    institutions = {"in_force": ["ledger"], "own": {"function": progressive_tax, "rule": RULE}}
    founders = [PlannerAgent(seat) for seat in range(8)]
    result = play(founders, seed=0, scenario="republic", max_cycles=240, economy={"institutions": institutions})
    print(f"Prosperity under the tax: {result.prosperity:.1f}")
