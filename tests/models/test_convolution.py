import inspect
import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy.signal import correlate2d

from lecnotes.models.convolution import AsImages, convnet, convolution_matrix, convolve
from lecnotes.models.losses import cross_entropy, error_rate
from lecnotes.models.network import predict
from lecnotes.models.training import train


@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (2, 5), (7, 7)])
def test_the_loop_and_the_matrix_match_scipy(shape):
    rng = np.random.default_rng(0)
    images, kernel = rng.integers(0, 256, (2, 7, 7)), rng.normal(size=shape)
    expected = np.array([correlate2d(image, kernel, "valid") for image in images])
    np.testing.assert_allclose(convolve(images, kernel.tolist()), expected)
    by_matrix = images.reshape(2, -1) @ convolution_matrix(kernel, 7).numpy().T
    np.testing.assert_allclose(by_matrix, expected.reshape(2, -1))


def test_a_convnet_tells_bars_apart_wherever_they_lie():
    upright = np.repeat(np.eye(6)[:, None], 6, axis=1)
    x, t = np.vstack([upright, upright.swapaxes(1, 2)]).reshape(12, 36), [0] * 6 + [1] * 6
    net = convnet([12], 2, side=6, field=3)
    train(net, cross_entropy, x, t, epochs=80, lr=0.02)
    assert error_rate(predict(net, x), t) == 0


def test_the_seed_alone_fixes_a_convnet():
    state = torch.get_rng_state()
    a, b, c = (predict(convnet([2, 3], seed=seed), np.ones((1, 784))) for seed in (1, 1, 2))
    assert torch.equal(a, b)
    assert not torch.equal(a, c)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: convolve(np.ones((2, 2)), np.ones((3, 3))), "does not fit"),
        (lambda: convolve([1, 2, 3], [1, 2]), "rows and columns"),
        (lambda: convolve([[np.nan]], [[1]]), "NaN"),
        (lambda: convolution_matrix(np.ones((3, 3)), 2), "does not fit"),
        (lambda: convolution_matrix(np.ones((3, 3)), 1000), "over the limit"),
        (lambda: convnet([64], side=2000), "over the limit"),
        (lambda: convnet([2], 0), "classes"),
        (lambda: convnet([4, 4, 4]), "too small"),
        (lambda: convnet([0]), "must be positive"),
        (lambda: predict(convnet([2]), np.ones((2, 392))), r"\(cases, 784\)"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_convolve_gives_a_tensor_only_if_it_gets_one():
    rng = np.random.default_rng(0)
    image, kernel = rng.normal(size=(6, 5)).T[::-1], rng.normal(size=(2, 3))
    expected = convolve(image, kernel)
    assert isinstance(expected, np.ndarray)
    np.testing.assert_allclose(expected, correlate2d(image, kernel, "valid"))
    for pair in (torch.tensor(image.copy()), kernel), (image, torch.tensor(kernel)):
        torch.testing.assert_close(convolve(*pair), torch.tensor(expected))
    W = inspect.unwrap(convolution_matrix)(kernel, 4)
    np.testing.assert_array_equal(W, convolution_matrix(kernel, 4))


def test_each_setting_shapes_the_net():
    net = convnet([2, 3], 7, side=14, field=3)
    assert isinstance(net[0], AsImages)
    shapes = [p.shape for name, p in net.named_parameters() if "weight" in name]
    assert shapes == [(2, 1, 3, 3), (3, 2, 3, 3), (7, 3 * 2 * 2)]


@pytest.mark.parametrize(("scale", "offset"), [(255, 0), (1e-6, 0), (1, 1e9)])
def test_a_convnet_learns_from_pixels_in_any_units(scale, offset):
    upright = np.repeat(np.eye(6)[:, None], 6, axis=1)
    x = np.vstack([upright, upright.swapaxes(1, 2)]).reshape(12, 36) * scale + offset
    net, t = convnet([12], 2, side=6, field=3), [0] * 6 + [1] * 6
    train(net, cross_entropy, x, t, epochs=80, lr=0.02)
    assert error_rate(predict(net, x), t) == 0


def test_convolving_and_averaging_need_numpy_alone():
    program = """
import sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "sklearn", "IPython", "plotly"]))
from lecnotes.models import averaging, boosting, convolution, log_averaging
convolution.convolve([[1, 2]], [[1]])
averaging.decompose([[1], [2]], [1])
p = log_averaging.product([[[0.2, 0.8]], [[0.5, 0.5]]], [0.3, 0.7])
log_averaging.log_loss(p, [0]), log_averaging.calibration_error(p, [0], 1)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
