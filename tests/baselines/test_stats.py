import numpy as np
import pytest

from settlement_baselines.stats import estimate, paired_difference


def test_an_interval_is_about_two_standard_errors_each_way():
    samples = np.random.default_rng(0).normal(10, 2, 400)
    mean, low, high = estimate(samples)
    assert mean == pytest.approx(samples.mean())
    assert (high - mean, mean - low) == pytest.approx((0.196, 0.196), rel=0.15)
    assert estimate(samples) == (mean, low, high)


def test_pairing_reveals_a_difference_that_the_spread_hides():
    first = np.random.default_rng(0).normal(50, 10, 30)
    second = first - np.random.default_rng(1).normal(1, 0.1, 30)
    assert estimate(first).low < estimate(second).high
    assert paired_difference(first, second).above(0.9)
    assert paired_difference(second, first).below(-0.9)


def test_one_sample_has_no_interval_and_proves_nothing():
    lone = estimate([3])
    assert lone == (3, None, None)
    assert not lone.above() and not lone.below(9)
    assert f"{lone}" == "3.0"


def test_equal_samples_have_an_interval_of_no_width():
    assert f"{estimate([2, 2, 2]):+.2f}" == "+2.00 [+2.00, +2.00]"


@pytest.mark.parametrize("samples", [[], [1, float("nan")], [[1, 2]]])
def test_unusable_samples_are_refused(samples):
    with pytest.raises(ValueError, match="finite numbers"):
        estimate(samples)


def test_unpaired_samples_are_refused():
    with pytest.raises(ValueError, match="equally many"):
        paired_difference([1, 2], [1])
