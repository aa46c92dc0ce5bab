"""The recipe for a dense classifier of the digits, which may start from greedy RBMs."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from lecnotes.experiments._digits import digits
from lecnotes.experiments.experiment import Result
from lecnotes.models.dbn import stack, to_mlp
from lecnotes.models.distortion import Distort
from lecnotes.models.dropout import max_norm
from lecnotes.models.losses import cross_entropy, error_rate
from lecnotes.models.network import Dropout, linear_layers, mlp, predict
from lecnotes.models.runtime import Progress
from lecnotes.models.stochastic import working_dtype
from lecnotes.models.training import one_cycle, train


class _InBfloat16(nn.Module):
    """``net`` with its training passes in bfloat16, where that is faster. Weights stay float32."""

    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or working_dtype(x) == x.dtype:
            return self.net(x)
        with torch.autocast(x.device.type, torch.bfloat16):
            return self.net(x.bfloat16()).float()


def _from_rbms(settings: dict[str, Any], x: Tensor, seed: int, progress: Progress) -> nn.Sequential:
    """The pre-trained net, for pixels that are measured from the centre."""
    *lower, last = settings["sizes"]
    greedy = settings["greedy"] | {"progress": progress, "seed": seed}
    rbms = stack(x, lower, **greedy)
    for rbm in rbms:
        x = rbm.p_hidden(x)
    rbms += stack(x, [last], **greedy | settings["last_greedy"])
    net = to_mlp(rbms, 10, keep=settings.get("keep"), seed=seed)
    first = linear_layers(net)[0]
    first.bias.data += settings.get("centre", 0) * first.weight.data.sum(1)
    return net


def _anneal(net: nn.Module, settings: dict[str, Any], epoch: int) -> None:
    """Move each layer's chance of being kept in a straight line, from ``keep`` to ``last_keep``."""
    layers = [layer for layer in net.modules() if isinstance(layer, Dropout)]
    for layer, first, last in zip(layers, settings["keep"], settings["last_keep"], strict=True):
        layer.keep = first + (last - first) * epoch / settings["epochs"]


def train_and_test(
    settings: dict[str, Any], seed: int, device: torch.device, progress: Progress
) -> Result:
    """The final net's error in per cent."""
    (x, t), (x_test, t_test) = digits(settings["data"], device)
    if "greedy" in settings:
        dense = _from_rbms(settings, x, seed, progress)
    else:
        dense = mlp(settings["sizes"], nn.ReLU, keep=settings.get("keep"), seed=seed)
    distort = [Distort(**settings["distortion"])] if "distortion" in settings else []
    net = nn.Sequential(*distort, _InBfloat16(dense)).to(device)
    # A dropped pixel turns to the centre's grey, so the background is noisy as well as the ink.
    centre, limit = settings.get("centre", 0), settings.get("max_norm")
    train(
        net,
        partial(cross_entropy, smoothing=settings["label_smoothing"]),
        x - centre,
        t,
        epochs=settings["epochs"],
        lr=settings["lr"],
        batch_size=settings["batch_size"],
        optimizer=partial(torch.optim.AdamW, weight_decay=settings["weight_decay"], fused=True),
        schedule=one_cycle,
        standardise=False,
        after_step=partial(max_norm, net, limit) if limit else None,
        after_epoch=partial(_anneal, net, settings) if "last_keep" in settings else None,
        progress=progress,
        seed=seed,
    )
    y = predict(net, x_test - centre)
    errors = round(float(error_rate(y, t_test)) * len(t_test))
    details = {
        "errors": errors,
        "cross_entropy": float(cross_entropy(y, t_test)),
        "precision": str(working_dtype(x)).removeprefix("torch."),
    }
    return Result(100 * errors / len(t_test), details)
