import runpy

import pytest

from tests.helpers import ROOT


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL")
def test_the_example_learns_from_the_legal_actions_of_the_living():
    pytest.importorskip("torchrl")
    example = runpy.run_path(str(ROOT / "examples/train_torchrl.py"))
    batch = example["batch"]["agent"]
    assert batch["action_mask"].gather(1, batch["action"][:, None]).all()
    assert batch["observation", "observation"].any(dim=1).all()
    assert example["loss"].isfinite()
    assert all(parameter.grad.any() for parameter in example["ppo"].parameters())
