"""The layers of a convolutional net, which ``convolution.convnet`` puts together."""

from collections.abc import Sequence

from torch import Tensor, nn

from lecnotes.models.inputs import as_rows


class AsImages(nn.Module):
    """A layer that turns rows of pixels (N, side²) into images (N, 1, side, side)."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.side = side

    def forward(self, x: Tensor) -> Tensor:
        return as_rows(x, "x", x, self.side**2).reshape(-1, 1, self.side, self.side)


def conv_layers(maps: Sequence[int], classes: int, S: int, k: int) -> list:
    """The layers for images of side S and kernels of side k."""
    layers, below = [], 1  # the image is the one map below the first layer
    for number in maps:
        layers += [nn.Conv2d(below, number, k), nn.ReLU(), nn.MaxPool2d(2)]
        below, S = number, (S - k + 1) // 2
    return [*layers, nn.Flatten(), nn.Linear(below * S**2, classes)]
