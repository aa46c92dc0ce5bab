import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lecnotes.figures.rounding import GAP, Rough, decimals, levelled, linear, logarithmic

EXAMPLES = settings(derandomize=True, max_examples=150, deadline=None, database=None)
WIGGLES = st.lists(st.floats(-1, 1).filter(lambda v: abs(v) > 1e-9), min_size=1, max_size=12)


def drawn(values, rule, *limits):
    block = decimals(Rough(values, rule, limits))
    if block is None:
        return values
    digits, powers = block
    return np.array([float(f"{d}e{p}") for d, p in zip(digits, powers, strict=True)])


@EXAMPLES
@given(WIGGLES, st.integers(-250, 250), st.sampled_from([0, 1, 1e6, 1e12]), st.floats(1e-3, 10))
def test_no_number_moves_visibly_on_a_linear_axis(wiggles, power, offset, span):
    values, span = (offset + np.array(wiggles)) * 10.0**power, span * 10.0**power
    allowed = np.minimum(min(span, np.ptp(values) or span) / 4096, abs(values) / 2000)
    assert (abs(drawn(values, linear, span) - values) <= allowed * 1.05).all()


@EXAMPLES
@given(WIGGLES, st.sampled_from([1e-6, 1, 200]))
def test_no_number_moves_visibly_on_a_logarithmic_axis(wiggles, decades):
    values = 7 * 10 ** (decades * np.array(wiggles))
    assert abs(np.log10(drawn(values, logarithmic, decades) / values)).max() <= decades / 4000


def test_a_contour_crosses_a_cell_where_it_did():
    z = np.array([0.50001234567, 0.49997654321, 900.123456, -3.14159265, 0.7123456])
    low, high = drawn(z, levelled, 0.5, 1.0, 0, 512)[:2] - 0.5
    assert abs(low / (low - high) - (z[0] - 0.5) / (z[0] - z[1])) < 1 / 1024


def test_infinity_becomes_a_gap():
    _, powers = decimals(Rough(np.array([1.0, np.inf, np.nan]), linear))
    assert (powers == GAP).tolist() == [False, True, True]
