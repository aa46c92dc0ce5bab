"""Training with numpy alone, against autograd, torch's Adam and enumeration."""

import copy
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
import torch
import torch.nn.functional as F
from torch.distributions import Categorical, Independent, MixtureSameFamily, Normal

from lecnotes.data.inverse import folded_line
from lecnotes.models import learners
from lecnotes.models.backprop import NumpyNet, adam_step
from lecnotes.models.dbn import add_labelled_top, free_energies, stack
from lecnotes.models.learners import Learner, RBMLearner, WakeSleepLearner
from lecnotes.models.losses import squared_error
from lecnotes.models.mdn import NumpyMDN, negative_log_likelihood
from lecnotes.models.network import mlp, numpy_copy, predict
from lecnotes.models.numpy_experts import NumpyExperts
from lecnotes.models.numpy_models import NumpyMLP
from lecnotes.models.rbm import new_rbm
from lecnotes.models.runtime import seeded
from lecnotes.models.training import train

U = np.linspace(-1, 1, 60)
WAVE = np.sin(3 * U)
BATCHES = [(None, ()), (3, ()), (3, (3,))]


def data(leading, targets=2, seed=0):
    rng = np.random.default_rng(seed)
    x, t = (rng.normal(size=(*leading, 9, width)) for width in (3, targets))
    return 50 + x * [1, 10, 0.1], 7 + 20 * t


def assert_gradient_is_autograds(model, x, t, error_of, masks=None, **options):
    """``error_of`` is written in torch, and takes each net's outputs and the standard targets."""
    learner = Learner(model, x, t, lam=0.3, **options)
    for p in learner.parameters:
        p += np.random.default_rng(1).normal(0, 0.2, p.shape)
    with seeded(0):
        slopes = learner.gradient()[1]
    x, t = map(torch.tensor, model.cases(x, t))
    drawn, weights, outputs, decay = iter(masks or []), [], [], 0
    x = x * torch.tensor(next(drawn, 1))
    for net in model.nets:
        W, b = ([torch.tensor(p, requires_grad=True) for p in part] for part in (net.W, net.b))
        h = x[..., : W[0].shape[-1]]
        for layer, (matrix, bias) in enumerate(zip(W, b, strict=True)):
            h = getattr(torch, net.unit)(h) * torch.tensor(next(drawn, 1)) if layer else h
            h = torch.einsum("...ni,...ji->...nj", h, matrix) + bias.unsqueeze(-2)
        weights, outputs = weights + W + b, [*outputs, h]
        decay = decay + 0.15 * sum(matrix.square().sum() for matrix in W)
    total = error_of(*outputs, t).mean(-1).sum() + decay
    torch.testing.assert_close([*map(torch.tensor, slopes)], [*torch.autograd.grad(total, weights)])


@pytest.mark.parametrize(("members", "leading"), BATCHES)
@pytest.mark.parametrize("unit", ["tanh", "relu", "sigmoid"])
@pytest.mark.parametrize("output", ["linear", "sigmoid", "softmax"])
def test_a_dense_net_with_dropout_and_decay(output, unit, members, leading, monkeypatch):
    masks, draw = [], learners.mask
    monkeypatch.setattr(learners, "mask", lambda *args: masks.append(draw(*args)) or masks[-1])
    x, t = data(leading)
    t, error_of = {
        "linear": (t, lambda a, t: (a - t).square().sum(-1) / 2),
        "sigmoid": (
            t > 7,
            lambda a, t: -(t * F.logsigmoid(a) + (1 - t) * F.logsigmoid(-a)).sum(-1),
        ),
        "softmax": ((t > 7).sum(-1), lambda a, t: -Categorical(logits=a).log_prob(t[..., 0])),
    }[output]
    model = NumpyMLP.random(x, t, [5, 4], unit, output, members=members)
    assert_gradient_is_autograds(model, x, t, error_of, masks, keep=0.5, keep_inputs=0.8)
    assert [set(np.unique(mask)) for mask in masks] == [{0, 1.25}, {0, 2}, {0, 2}]
    assert all(mask.ndim == (3 if members else 2) for mask in masks)


@pytest.mark.parametrize(("members", "leading"), BATCHES)
@pytest.mark.parametrize(("L", "diagonal"), [(1, False), (2, False), (2, True)])
@pytest.mark.parametrize("K", [1, 3])
def test_an_mdn(K, L, diagonal, members, leading):
    def error_of(a, t):
        logits, mu, width = a.tensor_split([K, K + K * L], -1)
        normal = Normal(mu.unflatten(-1, (K, L)), 0.3 + width.unflatten(-1, (K, -1)).exp())
        return -MixtureSameFamily(Categorical(logits=logits), Independent(normal, 1)).log_prob(t)

    x, t = data(leading, L)
    model = NumpyMDN.random(x, t, 4, K, diagonal=diagonal, floor=0.3, members=members)
    assert_gradient_is_autograds(model, x, t, error_of)
    assert Learner(model, x, t).gradient()[0] == pytest.approx(negative_log_likelihood(model(x), t))


@pytest.mark.parametrize(("members", "leading"), BATCHES)
@pytest.mark.parametrize("classify", [False, True])
@pytest.mark.parametrize("objective", ["cooperative", "expected", "mixture"])
def test_the_experts(objective, classify, members, leading):
    def error_of(y, a, t):
        y, p, t = y.unflatten(-1, (4, 2)), a.softmax(-1), t.unsqueeze(-2)
        y = y.softmax(-1) if classify else y
        return {
            "cooperative": (p.unsqueeze(-1) * (y - t)).sum(-2).square().sum(-1),
            "expected": (p * (y - t).square().sum(-1)).sum(-1),
            "mixture": -(p * Normal(y, 0.7).log_prob(t).sum(-1).exp()).sum(-1).log(),
        }[objective]

    x, t = data(leading)
    t = t[..., 0] > 7 if classify else t
    options = {"width": 0.7, "gate_inputs": 2, "classify": classify, "members": members}
    assert_gradient_is_autograds(NumpyExperts.random(x, t, 4, objective, **options), x, t, error_of)


@pytest.mark.parametrize("kind", [np.array, torch.tensor])
def test_the_step_is_torchs_adam(kind):
    rng, theirs = np.random.default_rng(0), torch.zeros(5, dtype=torch.float64)
    adam, (w, m, s) = torch.optim.Adam([theirs], 0.1), (kind(np.zeros(5)) for _ in range(3))
    for tau in range(1, 20):
        g = rng.normal(size=5) * 10.0 ** np.arange(-8, 2, 2)
        theirs.grad = torch.tensor(g)
        adam.step()
        adam_step(w, kind(g), m, s, tau, 0.1)
    np.testing.assert_allclose(w, theirs)


@pytest.mark.parametrize("members", [None, 2])
def test_a_copy_of_a_torch_net_learns_as_the_net_does(members):
    (x, t), net = data(()), mlp([3, 4, 2], members=members).double()
    train(net, squared_error, x, t, epochs=1, lr=0)
    model = numpy_copy(net)
    errors = Learner(model, x, t, lr=0.05).run(30)
    assert errors == pytest.approx(
        np.divide(train(net, squared_error, x, t, epochs=30, lr=0.05), 2), 1e-4
    )
    np.testing.assert_allclose(model(x), predict(net, x), atol=0.01)
    np.testing.assert_allclose(numpy_copy(net, 1)(x), predict(net, x)[1 if members else ...])


BUILDERS = {
    "dense": (partial(NumpyMLP.random, hidden=8), lambda y: y),
    "MDN": (partial(NumpyMDN.random, hidden=8, components=2), lambda y: y.mu),
    "experts": (partial(NumpyExperts.random, experts=2), lambda y: y.blend),
}


@pytest.mark.parametrize("name", BUILDERS)
def test_units_and_names_go_with_the_model(name):
    def fitted(x, t):
        Learner(model := build(x, t), x, t, lam=0.01, keep=0.8, batch_size=20).run(30)
        return pickle.loads(pickle.dumps(model))

    (build, summary), x = BUILDERS[name], pd.DataFrame({"u": U, "square": U**2})
    moved = x * [1e-6, 1e6] + [0, 1e9]
    y = summary(fitted(moved, 4e5 + 1e5 * WAVE)(moved[["square", "u"]]))
    np.testing.assert_allclose((y - 4e5) / 1e5, summary(fitted(x, WAVE)(x)), atol=1e-6)


def test_an_mdn_finds_the_branches_that_a_gaussian_misses():
    t, x = folded_line(400)
    one, three = (Learner(NumpyMDN.random(x, t, 16, K), x, t, lr=0.03).run(400) for K in (1, 3))
    assert three[-1] < one[-1] - 0.3


def test_settings_and_data_may_change_in_mid_run_and_a_seed_repeats_it():
    def run(seed):
        model = NumpyMLP.random(U, WAVE, 16)
        learner = Learner(model, U, WAVE, lr=0.03, keep=0.95, batch_size=25, seed=seed)
        errors = learner.run(30)
        learner.use(U[::2], -WAVE[::2])
        learner.keep, learner.batch_size = 1, None
        errors += learner.run(400)
        learner.lr = 0
        assert learner.step() == learner.step() and learner.steps == 432
        assert np.mean((model(U).ravel() + WAVE) ** 2) < 0.01
        return errors

    assert run(1) == run(1) != run(2)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
@pytest.mark.parametrize("name", BUILDERS)
def test_a_copy_of_a_learner_goes_on_as_the_learner_does(name, clone):
    learner = Learner(BUILDERS[name][0](U, WAVE), U, WAVE, batch_size=25)
    learner.run(4)
    assert clone(learner).run(9) == learner.run(9)


def test_a_model_built_from_arrays_takes_the_names_that_it_learns_from():
    x = pd.DataFrame({"u": U, "wave": WAVE})
    Learner(model := NumpyMLP.random(x.to_numpy(), U, 4), x, U)
    np.testing.assert_array_equal(model(x[["wave", "u"]]), model(x))


def test_an_epoch_visits_each_case_once():
    learner = Learner(NumpyMLP.random(U, WAVE, 4), U, WAVE, lr=0, batch_size=20)
    assert np.mean(learner.run(3)) == pytest.approx(learner.gradient()[0])


def test_a_batch_of_numpy_nets_is_its_members():
    nets, (x, t) = NumpyNet.random([3, 4, 2], members=3), data((3,))
    each = [NumpyNet([W[i] for W in nets.W], [b[i] for b in nets.b]) for i in range(3)]
    np.testing.assert_allclose(nets.predict(x[0]), [net.predict(x[0]) for net in each])
    np.testing.assert_allclose(nets.jacobian(x), list(map(NumpyNet.jacobian, each, x)))
    assert nets.error(x, t) == pytest.approx(sum(map(NumpyNet.error, each, x, t)))
    alone = [dW[0] for dW, _ in map(NumpyNet.gradient, each, x, t)]
    np.testing.assert_allclose(nets.gradient(x, t)[0][0], alone)


PATTERNS, CLASSES = [[1, 1, 0, 0], [0, 0, 1, 1]] * 100, [0, 1] * 100
STATES = np.indices([2] * 4).reshape(4, -1).T


@pytest.mark.parametrize("persistent", [False, True])
def test_an_rbms_step_is_autograds_gradient_of_the_exact_likelihood(persistent):
    rbm = new_rbm(PATTERNS, 3, numpy=True)
    rbm.W += np.random.default_rng(0).normal(0, 0.5, rbm.W.shape)
    W, a, b = start = [torch.tensor(p, requires_grad=True) for p in rbm.parameters()]
    log_p = torch.tensor(1.0 * STATES) @ a + F.softplus(torch.tensor(1.0 * STATES) @ W + b).sum(1)
    expected = torch.autograd.grad(log_p.log_softmax(0)[[12, 3]].mean(), start)
    k = 1 if persistent else 15
    learner = RBMLearner(
        rbm, PATTERNS * 50, k=k, persistent=persistent, lr=0, momentum=0, batch_size=None
    )
    learner.run(15 if persistent else 0)
    learner.lr = 1
    learner.step()
    for now, before, slope in zip(rbm.parameters(), start, expected, strict=True):
        assert isinstance(now, np.ndarray)
        np.testing.assert_allclose(now - before.detach().numpy(), slope, atol=0.02)


def test_wake_sleep_mends_a_damaged_net():
    settings = {"epochs": 40, "lr": 0.2, "batch_size": 50}
    rbms = stack(PATTERNS, [4], numpy=True, **settings)
    dbn = add_labelled_top(rbms, PATTERNS, CLASSES, hidden=4, **settings)
    dbn.down[0].W[:] = 0
    idle = WakeSleepLearner(copy.deepcopy(dbn), PATTERNS, CLASSES, lr=0).run(100)
    errors = WakeSleepLearner(dbn, PATTERNS, CLASSES, lr=0.05).run(100)
    assert errors[-1] < 0.1 * idle[-1]
    assert all(isinstance(p, np.ndarray) for p in dbn.parameters())
    assert free_energies(dbn, PATTERNS[:2]).argmin(1).tolist() == [0, 1]


def dense(**options):
    return Learner(NumpyMLP.random(U, WAVE, 4), U, WAVE, **options)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: dense(keep=0), "keep must"),
        (lambda: dense(lr=-1), "lr must"),
        (lambda: dense(batch_size=0), "batch_size must"),
        (lambda: dense().use(U, WAVE[1:]), "differ"),
        (lambda: dense().use(np.c_[U, U], WAVE), r"shape \(cases, 1\)"),
        (lambda: dense().use(U, np.c_[U, U]), r"shape \(cases, 1\)"),
        (lambda: Learner(mlp([1, 1]), U, WAVE), "must be a NumpyMLP"),
        (lambda: NumpyMLP.random(U, WAVE, 4, output="softmax"), "class numbers"),
        (lambda: NumpyMLP.random(*data((3,)), 4, members=2), "members is 2"),
        (lambda: NumpyExperts.random(U, WAVE, 2, "best"), "objective must"),
        (lambda: RBMLearner(new_rbm(PATTERNS, 2, numpy=True), PATTERNS, momentum=1), "momentum"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_divergence_is_reported():
    with pytest.raises(FloatingPointError, match="learning rate"):
        dense(lr=1e200).run(5)
