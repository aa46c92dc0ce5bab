"""The recipe for a dense classifier of the digits, which may start from greedy RBMs."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from lecnotes.data import mnist
from lecnotes.experiments.experiment import Result
from lecnotes.models.dbn import stack, to_mlp
from lecnotes.models.distortion import Distort
from lecnotes.models.dropout import max_norm
from lecnotes.models.losses import cross_entropy, error_rate
from lecnotes.models.network import mlp, predict
from lecnotes.models.runtime import Progress, has_bfloat16
from lecnotes.models.training import one_cycle, train


class _InBfloat16(nn.Module):
    """``net`` with its training passes in bfloat16, where that is faster. Weights stay float32."""

    def __init__(self, net: nn.Module, device: torch.device) -> None:
        super().__init__()
        self.net = net
        self.supported = has_bfloat16(device)

    def forward(self, x: Tensor) -> Tensor:
        if not (self.supported and self.training):
            return self.net(x)
        with torch.autocast(x.device.type, torch.bfloat16):
            return self.net(x.bfloat16()).float()


def train_and_test(
    settings: dict[str, Any],
    seed: int,
    device: torch.device,
    progress: Progress,
    parts: tuple[str, str] = ("train", "test"),
) -> Result:
    """The final net's error in per cent. Choose settings with ``parts=("fit", "validation")``."""
    (x, t), (x_test, t_test) = map(mnist, parts)
    if "greedy" in settings:
        pixels = torch.from_numpy(x).to(device)
        rbms = stack(pixels, settings["sizes"], progress=progress, seed=seed, **settings["greedy"])
        dense = to_mlp(rbms, 10, keep=settings["keep"], seed=seed)
    else:
        dense = mlp(settings["sizes"], nn.ReLU, keep=settings["keep"], seed=seed)
    fast = _InBfloat16(dense, device)
    distort = [Distort(**settings["distortion"])] if "distortion" in settings else []
    net = nn.Sequential(*distort, fast).to(device)
    limit = settings.get("max_norm")
    train(
        net,
        partial(cross_entropy, smoothing=settings["label_smoothing"]),
        x,
        t,
        epochs=settings["epochs"],
        lr=settings["lr"],
        batch_size=settings["batch_size"],
        optimizer=partial(torch.optim.AdamW, weight_decay=settings["weight_decay"], fused=True),
        schedule=one_cycle,
        after_step=partial(max_norm, net, limit) if limit else None,
        progress=progress,
        seed=seed,
    )
    errors = round(float(error_rate(predict(net, x_test), t_test)) * len(t_test))
    details = {"errors": errors, "precision": "bfloat16" if fast.supported else "float32"}
    return Result(100 * errors / len(t_test), details)
