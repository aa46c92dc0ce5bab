import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.func import grad_and_value, jacrev, vmap

from lecnotes.models import inputs
from lecnotes.models.backprop import NumpyNet, error_gradient, forward_pass, input_jacobian

RNG = np.random.default_rng(0)
X = RNG.normal(size=(6, 3))
CASES = {
    "linear": (RNG.normal(size=(6, 2)), lambda a, t: ((a - t) ** 2).sum() / 2 / len(a)),
    "sigmoid": (
        RNG.integers(2, size=(6, 2)) * 1.0,
        lambda a, t: 2 * F.binary_cross_entropy(a.sigmoid(), t),
    ),
    "softmax": (RNG.integers(2, size=6), F.cross_entropy),
}


def outputs(W, b, x, unit):
    for matrix, bias in zip(W[:-1], b[:-1], strict=True):
        x = getattr(torch, unit)(F.linear(x, matrix, bias))
    return F.linear(x, W[-1], b[-1])


@pytest.mark.parametrize("output", CASES)
@pytest.mark.parametrize("unit", ["sigmoid", "tanh", "relu"])
@pytest.mark.parametrize("sizes", [[3, 2], [3, 5, 4, 4, 2]])
def test_error_gradient_and_jacobian_equal_autograd(sizes, unit, output):
    net, (t, loss) = NumpyNet.random(sizes, unit, output), CASES[output]
    net.b = [np.linspace(-0.3, 0.4, len(b)) for b in net.b]
    W, b, x = [*map(torch.tensor, net.W)], [*map(torch.tensor, net.b)], torch.tensor(X)
    slopes, error = grad_and_value(
        lambda W, b: loss(outputs(W, b, x, unit), torch.tensor(t)), argnums=(0, 1)
    )(W, b)
    torch.testing.assert_close([[*map(torch.tensor, g)] for g in net.gradient(X, t)], slopes)
    assert net.error(X, t) == pytest.approx(float(error))
    expected = vmap(jacrev(lambda row: outputs(W, b, row, unit)))(x)
    np.testing.assert_allclose(net.jacobian(X), expected, atol=1e-12)


def test_descent_learns_xor_from_lists():
    x, t = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    net = NumpyNet.random([2, 8, 1], "tanh", "sigmoid", dtype=np.float32)
    for _ in range(300):
        dW, db = net.gradient(x, t)
        for value, slope in zip(net.W + net.b, dW + db, strict=True):
            value -= slope
    assert net.predict(x).round().ravel().tolist() == t
    assert dW[0].dtype == np.float32


@pytest.mark.parametrize("output", ["sigmoid", "softmax"])
def test_huge_logits_give_a_finite_error(output):
    net = NumpyNet([[[1e4], [-1e4]]], [[0, 0]], output=output)
    t = [1] if output == "softmax" else [[0, 1]]
    assert net.error([1], t) == pytest.approx(2e4)


def test_overflow_names_its_cause():
    with pytest.raises(FloatingPointError, match="learning rate"):
        NumpyNet([[[1e200]], [[1e200]]], [[0], [0]], "relu").gradient([1], [0])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: NumpyNet.random([3]), "two positive"),
        (lambda: NumpyNet.random([10**5, 10**5]), "over the limit"),
        (lambda: NumpyNet.random([1, 10**5, 1]).forward(np.ones(10**5)), "over the limit"),
        (lambda: NumpyNet.random([1000, 1000]).jacobian(np.ones((200, 1000))), "over the limit"),
        (lambda: NumpyNet.random([3, 1], "step"), "unit must"),
        (lambda: NumpyNet([np.eye(2), np.eye(3)], [[0, 0], [0, 0, 0]]), "fit together"),
        (lambda: NumpyNet([np.eye(2)], []), "each layer"),
        (lambda: NumpyNet.random([2, 1]).predict(X), "shape"),
        (lambda: NumpyNet.random([3, 1]).predict(X * np.nan), "NaN"),
        (lambda: NumpyNet.random([3, 1]).gradient(X, [1]), "differ"),
        (lambda: NumpyNet.random([3, 2]).gradient(X, range(6)), "shape"),
        (lambda: NumpyNet.random([3, 1], output="sigmoid").error(X, range(6)), "0 to 1"),
        (lambda: NumpyNet.random([3, 2], output="softmax").error(X, range(6)), "classes"),
        (lambda: NumpyNet.random([3, 2], output="softmax").error(X, np.eye(6, 2)), "class number"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("unit", ["sigmoid", "tanh", "relu"])
def test_the_equations_agree_on_tensors(unit):
    net, t = NumpyNet.random([3, 5, 4, 2], unit), CASES["linear"][0]
    W, b = [*map(torch.tensor, net.W)], [*map(torch.tensor, net.b)]
    h, y = forward_pass(W, b, net.g, torch.tensor(X))
    expected = [[*map(torch.tensor, slopes)] for slopes in net.gradient(X, t)]
    torch.testing.assert_close(error_gradient(W, net.slope, h, y, torch.tensor(t)), expected)
    np.testing.assert_allclose(input_jacobian(W, net.slope, h), net.jacobian(X))


@pytest.mark.parametrize("output", CASES)
def test_a_small_memory_limit_changes_no_answer(output, monkeypatch):
    net, t = NumpyNet.random([3, 5, 2], output=output), CASES[output][0]

    def answers():
        dW, db = net.gradient(X, t)
        return np.concatenate([*dW, *db, net.predict(X), net.jacobian(X), net.error(X, t)], None)

    whole = answers()
    monkeypatch.setattr(inputs, "MEMORY_LIMIT", 4 * 5 * 64)  # chunks of 4 and 2 cases
    np.testing.assert_allclose(answers(), whole)


def test_a_torch_net_can_be_copied():
    layer = torch.nn.Linear(3, 2)
    y = NumpyNet([layer.weight], [layer.bias]).predict(torch.tensor(X))
    np.testing.assert_allclose(y, layer(torch.tensor(X).float()).detach(), atol=1e-6, strict=True)


def test_the_seed_chooses_the_weights():
    first, again, other = (NumpyNet.random([3, 2], seed=seed).W[0] for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).all()
