"""Pen strokes become pictures like MNIST's, which the shipped net reads."""

import numpy as np
import pytest
from scipy import ndimage

from benchmarks import strokes as replay
from lecnotes.data import mnist
from lecnotes.data.strokes import PEN, as_digit

SEVEN = np.array([(0, 10), (7, 10), (3, 0)])
SCRIBBLE = np.random.default_rng(0).random((1500, 2))


def picture(*strokes):
    return as_digit(strokes).reshape(28, 28)


@pytest.mark.parametrize("stroke", [SEVEN, SEVEN[:2], SEVEN[1:], SCRIBBLE])
def test_a_drawing_fills_a_20_pixel_box_and_is_centred_by_mass(stroke):
    ink = picture(stroke)
    assert max(ink.max(0).sum(), ink.max(1).sum()) == pytest.approx(20, abs=0.5)
    assert ndimage.center_of_mass(ink) == pytest.approx((14, 14), abs=0.1)
    assert (ink.dtype, ink.min(), ink.max()) == (np.float32, 0, 1)


def test_place_size_and_the_number_of_points_do_not_matter():
    assert np.allclose(picture(SEVEN / 64 - 300), picture(SEVEN))
    dense = np.concatenate([np.linspace(*SEVEN[:2], 300), np.linspace(*SEVEN[1:], 300)])
    assert abs(picture(dense) - picture(SEVEN)).max() < 0.25


def test_y_points_up_and_x_to_the_right():
    rows, columns = np.nonzero(picture([(0, 0), (1, 1)]))
    assert np.corrcoef(rows, columns)[0, 1] < -0.9
    assert picture(SEVEN).sum(1).argmax() < 12


def test_the_pen_has_its_width_and_is_lifted_between_strokes():
    ink = picture([(0, 0), (0, 2)], [(1, 0), (1, 2)])
    assert ink[14].sum() == pytest.approx(2 * PEN, abs=0.01)
    assert ndimage.label(ink)[1] == 2


def test_nothing_is_blank_and_a_dot_stays_a_dot():
    assert not picture().any()
    assert picture([(3, 4)]).sum() == pytest.approx(np.pi * PEN**2 / 4, rel=0.1)
    assert np.array_equal(picture([(3, 4)] * 2, [(3, 4)]), picture([(0, 0)]))


@pytest.mark.parametrize("stroke", [[], [1, 2], [(1, 2, 3)], [(0, np.nan)]])
def test_a_stroke_must_be_points(stroke):
    with pytest.raises(ValueError, match="finite pairs"):
        as_digit([stroke])


def test_the_shipped_net_reads_replayed_digits_and_turns_them_into_others():
    net, (x, t) = replay.shipped_net(), mnist("validation", 200)
    seen, few = replay.redrawn(replay.drawings(x)), replay.firsts(t, 1)
    assert replay.share_read(net, seen, t) >= 0.9
    assert replay.share_changed(net, seen[few], t[few], judges=10_000) > 0.7
