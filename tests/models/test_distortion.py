import math

import numpy as np
import pytest
import torch
from scipy import ndimage

from lecnotes.models import inputs
from lecnotes.models.distortion import Distort, affine_field, blur, elastic_field, transform, warp
from lecnotes.models.runtime import seeded

IMAGES = np.random.default_rng(0).random((3, 12, 12))
ROWS = IMAGES.reshape(3, -1)


def test_warp_interpolates_as_scipy_does():
    field = np.random.default_rng(1).normal(0, 2, (3, 2, 12, 12))
    down, across = np.mgrid[:12, :12]
    expected = [
        ndimage.map_coordinates(image, [down + v, across + u], order=1, mode="grid-constant")
        for image, (u, v) in zip(IMAGES, field, strict=True)
    ]
    np.testing.assert_allclose(warp(ROWS, field), np.reshape(expected, (3, -1)), atol=1e-12)


def test_whole_pixel_moves_go_in_the_named_direction():
    moved = transform(ROWS, right=2, down=[1, 1, 1]).reshape(3, 12, 12)
    np.testing.assert_allclose(moved[:, 1:, 2:], IMAGES[:, :-1, :-2], atol=1e-12)
    np.testing.assert_allclose(moved[:, :, :2], 0, atol=1e-12)
    turned = transform(ROWS, rotation=90).reshape(3, 12, 12)
    np.testing.assert_allclose(turned, np.rot90(IMAGES, axes=(1, 2)), atol=1e-12)


def test_a_smooth_shift_follows_catmull_and_rom():
    p = 0.3
    weights = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]).T / 2
    weights = weights @ p ** np.arange(4)
    expected = sum(w * IMAGES[:, :, i : i + 9] for i, w in enumerate(weights))
    moved = transform(ROWS, right=-p).reshape(3, 12, 12)
    np.testing.assert_allclose(moved[:, :, 1:10], expected, atol=1e-12)


def test_stretches_and_shear_have_their_closed_forms():
    down, across = np.mgrid[:12, :12] - 5.5
    stretch = affine_field(ROWS, width=math.log(2), height=math.log(4))[0]
    np.testing.assert_allclose(stretch, [-across / 2, -3 * down / 4], atol=1e-12)
    np.testing.assert_allclose(affine_field(ROWS, shear=0.2)[0], [0.2 * down, 0 * down], atol=1e-12)


def test_blur_is_a_gaussian_filter():
    expected = ndimage.gaussian_filter(IMAGES, (0, 1, 1), mode="constant", truncate=6)
    np.testing.assert_allclose(blur(ROWS, 1), expected.reshape(3, -1), atol=1e-5)


@pytest.mark.parametrize("smoothness", [1, 4])
def test_an_elastic_field_has_the_asked_size_and_smoothness(smoothness):
    with seeded(0):
        field = elastic_field(torch.zeros(1000, 784), 1.5, smoothness)
    np.testing.assert_allclose(field.std((0, 1)), 1.5, rtol=0.08)
    for other in field[:, :, 14, 14 + smoothness], field[:, :, 14 + smoothness, 14]:
        correlation = (field[:, :, 14, 14] * other).mean() / 1.5**2
        assert correlation == pytest.approx(math.exp(-1 / 4), abs=0.08)


def test_distort_is_fresh_in_training_and_absent_afterwards():
    layer, x = Distort(1, rotation=10), torch.tensor(ROWS[[0, 0]])
    with seeded(0):
        first, second = layer(x), layer(x)
    with seeded(0):
        assert torch.equal(layer(x), first)
    assert not torch.allclose(first, second)
    assert not torch.allclose(first[0], first[1])
    assert torch.equal(layer.eval()(x), x)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: transform(np.zeros((2, 10))), "square image"),
        (lambda: transform(ROWS * np.nan), "NaN"),
        (lambda: transform([]), "empty"),
        (lambda: transform(ROWS, spin=1), "Unknown transformation"),
        (lambda: transform(ROWS, right=[1, 2]), "2 values for 3 images"),
        (lambda: transform(ROWS, right=np.inf), "infinity"),
        (lambda: warp(ROWS, np.zeros((3, 12, 12, 2))), "field must have shape"),
        (lambda: blur(ROWS, 0), "must be positive"),
        (lambda: elastic_field(ROWS, 1, np.inf), "smoothness"),
        (lambda: Distort(spin=1), "Unknown transformation"),
        (lambda: Distort(rotation=-1), "rotation"),
        (lambda: elastic_field(ROWS, np.nan, 4), "strength"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("name", ["rotation", "right", "down", "width", "height", "shear"])
def test_distort_draws_the_named_transformation_within_its_limit(name):
    x = torch.tensor(ROWS)
    with seeded(0):
        found = Distort(**{name: 0.3})(x)
    with seeded(0):
        amounts = x.new_empty(3).uniform_(-0.3, 0.3)
    torch.testing.assert_close(found, warp(x, affine_field(x, **{name: amounts})))


def test_distort_passes_on_its_strength_and_smoothness():
    x = torch.tensor(ROWS)
    with seeded(0):
        found = Distort(0.7, 2)(x)
    with seeded(0):
        torch.testing.assert_close(found, warp(x, elastic_field(x, 0.7, 2)))


def test_each_image_may_have_its_own_strength():
    with seeded(0):
        found = elastic_field(ROWS, [0, 1, 2], 4)
    with seeded(0):
        expected = elastic_field(ROWS, 1, 4) * torch.arange(3)[:, None, None, None]
    torch.testing.assert_close(found, expected)


def test_a_tight_memory_limit_leaves_moves_alone_and_refuses_fields(monkeypatch):
    expected = transform(ROWS, rotation=[5, 10, 15])
    monkeypatch.setattr(inputs, "MEMORY_LIMIT", ROWS.nbytes)
    torch.testing.assert_close(transform(ROWS, rotation=[5, 10, 15]), expected)
    for call in affine_field, Distort(), lambda x: elastic_field(x, 1, 4):
        with pytest.raises(ValueError, match="over the limit"):
            call(ROWS)
