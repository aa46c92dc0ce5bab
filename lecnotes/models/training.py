"""The one gradient-descent loop.

>>> from lecnotes.models.losses import squared_error
>>> from lecnotes.models.network import mlp, predict
>>> years, prices = [2020, 2021, 2022, 2023], [300_000, 320_000, 340_000, 360_000]
>>> net = mlp([1, 1])
>>> losses = train(net, squared_error, years, prices, epochs=300, lr=0.1)
>>> round(predict(net, [2024]).item(), -2)
380000.0
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.optim import LBFGS, Adadelta, Optimizer

from lecnotes.models import inputs
from lecnotes.models.adam import LeanAdam
from lecnotes.models.columns import columns_of
from lecnotes.models.inputs import (
    NUMPY,
    as_labels,
    as_rows,
    at_least,
    kind_of,
    not_negative,
    same_length,
    target_rows,
)
from lecnotes.models.network import case_axis, cases_that_fit, inputs_for, predict
from lecnotes.models.objective import (
    Loss,
    Objective,
    compares_with_targets,
    is_squared,
    takes_labels,
)
from lecnotes.models.runtime import Progress, seeded
from lecnotes.models.scaling import fit_units, new_again_on_failure, precision, settle
from lecnotes.models.stalling import check_learning, likely_cure, undone_on_failure

_THOROUGH = 0.5  # steps × lr, which is about how far Adam can move a weight


def constant(done: float) -> float:
    """A schedule maps the share of training done to a factor on the learning rate."""
    return 1.0


def one_cycle(done: float) -> float:
    """Rise over the first tenth of training, then fall in a straight line to zero."""
    return min(0.04 + 9.6 * done, (1 - done) / 0.9)


def batches(cases: int, size: int | None) -> Iterable[Tensor | slice]:
    """The rows of each minibatch of one epoch, shuffled. With no ``size``, all rows at once."""
    if size is not None and size < 1:
        raise ValueError(f"batch_size must be at least 1, not {size}.")
    return [slice(None)] if size is None else torch.randperm(cases).split(size)


def training_step(
    net: nn.Module,
    loss: Loss,
    x: Tensor,
    t: Tensor,
    optimizer: Optimizer,
    penalty: Callable[[Tensor], Tensor] | None = None,
) -> Tensor:
    """One step downhill on the cases x, t. Returns the error before it."""
    error = loss(net(x), t)  # the forward pass
    if penalty:
        error = error + penalty(x)
    optimizer.zero_grad()  # forget the last step's gradient
    error.backward()  # the backward pass
    optimizer.step()  # move every weight
    return error


def train(
    net: nn.Module,
    loss: Loss,
    x: Any,
    t: Any,
    *,
    epochs: int,
    lr: float = 0.01,
    batch_size: int | None = None,
    optimizer: Callable[..., Optimizer] | None = None,
    schedule: Callable[[float], float] = constant,
    penalty: Callable[[Tensor], Tensor] | None = None,
    labels: bool | None = None,
    standardise: bool | Literal["inputs"] = True,
    after_step: Callable[[], object] | None = None,
    after_epoch: Callable[[int], object] | None = None,
    progress: Progress = iter,
    seed: int = 0,
) -> list[float]:
    """Minimise ``loss(net(x), t) + penalty(x)`` in place, and return each epoch's mean of it.

    ``x`` has one row per case. A batch of M nets may also have data of its own for each member,
    with ``x`` (M, N, D) and ``t`` (M, N, L) or (M, N). ``labels`` says that ``t`` holds class
    numbers, which is assumed when the loss is a cross-entropy.

    The first fit of a new net from the package gives it the data's units, for good. It still takes
    and gives the caller's units, and so do the losses returned. Its weights, and so ``lr`` and a
    penalty on them, are in standard units. ``standardise=False`` gives it none, and ``"inputs"``
    none for its outputs, which suits a loss of your own that reads them as logits or log-rates.
    Any other net changes only by the optimiser's steps: see ``scaling`` and ``objective``.

    ``optimizer(parameters, lr=lr)`` makes the optimiser, Adam by default. ``after_epoch`` gets
    the number of epochs done. ``seed`` fixes the order of the cases and the dropout masks.
    The net is left in evaluation mode. If training diverges, or is refused for having learned
    nothing, the weights go back to where they were.
    """
    at_least(1, epochs=epochs, batch_size=1 if batch_size is None else batch_size)
    not_negative(lr=lr)
    if standardise not in (True, False, "inputs"):
        raise ValueError(f'standardise must be True, False or "inputs", not {standardise!r}.')
    loss = loss() if isinstance(loss, type) else loss
    with new_again_on_failure(net), seeded(seed), undone_on_failure(net), torch.enable_grad():
        x, t = _training_data(net, loss, x, t, labels, standardise, batch_size)
        axis = case_axis(net, x)
        objective = Objective(loss, net)
        stepper = _suited((optimizer or LeanAdam)(net.parameters(), lr=lr), objective)
        rates = [group["lr"] for group in stepper.param_groups]
        watched = standardise and standardise != "inputs"
        history = []
        for epoch in progress(range(epochs)):
            if epoch == 0 or not net.training:
                net.train()
            minibatches, total = list(batches(x.shape[axis], batch_size)), 0.0
            for step, rows in enumerate(minibatches):
                for group, rate in zip(stepper.param_groups, rates, strict=True):
                    group["lr"] = rate * schedule((epoch + step / len(minibatches)) / epochs)
                xb, tb = (x[:, rows], t[:, rows]) if axis else (x[rows], t[rows])
                error = training_step(net, objective, xb, tb, stepper, penalty)
                total += objective.reported(error)
                if after_step:
                    after_step()
            if after_epoch or epoch == epochs - 1:
                net.eval()
            history.append(total / len(minibatches))
            if not math.isfinite(total):
                advice = "" if standardise else ", or rescale the data to a spread of about 1"
                cure = likely_cure(net, loss, x, t) if watched else ""
                raise FloatingPointError(
                    f"Training diverged in epoch {epoch + 1}, and was undone. "
                    f"Lower the learning rate (now {lr:g}){advice}. {cure}".strip()
                )
            if after_epoch:
                after_epoch(epoch + 1)
        if watched and lr * epochs * len(minibatches) >= _THOROUGH:
            check_learning(net, loss, x, t, whole=not batch_size)
    return history


def _suited(optimizer: Any, objective: Objective) -> Any:
    """``optimizer``, with an ε as small as the loss was made, so that ε drowns no gradient."""
    if isinstance(optimizer, LBFGS):
        raise ValueError(
            "train finds one gradient for each step, and LBFGS needs several. "
            "Use another optimiser, or lecnotes.models.laplace.most_probable."
        )
    eps = optimizer.defaults.get("eps") if objective.divisor > 1 else None
    if isinstance(eps, float) and not isinstance(optimizer, Adadelta):  # whose ε is its first step
        for group in optimizer.param_groups:
            group["eps"] = eps / objective.divisor
    return optimizer


def _training_data(
    net: nn.Module,
    loss: Loss,
    x: Any,
    t: Any,
    labels: bool | None,
    standardise: bool | str,
    batch_size: int | None,
) -> tuple[Tensor, Tensor]:
    """``x`` and ``t`` as tensors, once a new net has taken their units and names."""
    names, tables = columns_of(net), (x, t)
    x, t = as_rows(names.inputs(x), "x", kind_of(x)), names.targets(t)
    axis = case_axis(net, x)
    t = target_rows(x, t) if axis else as_rows(t, "t", NUMPY)
    same_length(x=x, t=t)
    if labels is None:
        labels = takes_labels(net, loss, t, axis + 1)
    if standardise:
        real = standardise != "inputs" and not labels and compares_with_targets(loss)
        fit_units(net, x, t if real else None, robust=not is_squared(loss))
    x = inputs_for(net, x)
    settle(net, *tables)
    most = cases_that_fit(net, x)
    if min(batch_size or x.shape[axis], x.shape[axis]) > most:
        raise ValueError(
            f"A layer's activities would pass the limit of {inputs.MEMORY_LIMIT / 1e9:g} GB "
            f"(lecnotes.models.inputs.MEMORY_LIMIT). Set batch_size to {most:,} or less."
        )
    if not labels:
        return x, as_rows(t, "t", precision(net, "output_units"))
    if t.shape[-1] != 1:
        raise ValueError(f"t must hold one class number per case, not shape {t.shape}.")
    y = predict(net, x.narrow(axis, 0, 1))
    return x, as_labels(t, "t", getattr(y, "blend", y).shape[-1], x).reshape(t.shape[:-1])
