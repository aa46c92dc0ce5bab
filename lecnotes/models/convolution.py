"""Convolution written out, convolution as a matrix, and a small convolutional net.

>>> convolve([[0, 0, 1, 1], [0, 0, 1, 1]], kernel=[[-1, 1]]).round(2).tolist()
[[0.0, 1.0, 0.0], [0.0, 1.0, 0.0]]
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

from lecnotes.models.arrays import Array, is_tensor, zeros
from lecnotes.models.entry import entry
from lecnotes.models.inputs import as_tensor, at_least, kind_of, room_for
from lecnotes.models.runtime import on_first_use, seeded

if TYPE_CHECKING:
    from torch import nn

__getattr__ = on_first_use(__name__, AsImages="lecnotes.models.image_layers")


def _check_fit(kernel: tuple[int, ...], image: tuple[int, ...]) -> None:
    if len(kernel) != 2 or len(image) < 2:
        raise ValueError("The image and the kernel must both have rows and columns.")
    if kernel[0] > image[-2] or kernel[1] > image[-1]:
        raise ValueError(f"A kernel of shape {tuple(kernel)} does not fit in {tuple(image[-2:])}.")


def _image_and_kernel(image: Any, kernel: Any) -> dict[str, Array]:
    """Both in the image's precision, and as tensors if either is one."""
    image = as_tensor(image, "image", None if is_tensor(kernel) else kind_of(image))
    kernel = as_tensor(kernel, "kernel", image)
    _check_fit(kernel.shape, image.shape)
    return {"image": image, "kernel": kernel}


def _kernel_and_side(kernel: Any, side: int) -> dict[str, Array]:
    at_least(1, side=side)
    w, side = as_tensor(kernel, "kernel"), int(side)
    _check_fit(w.shape, (side, side))
    entries = (side - w.shape[0] + 1) * (side - w.shape[1] + 1) * side**2
    advice = "convolve gives the same map without it."
    room_for(f"The matrix for an image of side {side}", entries, advice, w.itemsize)
    return {"kernel": w}


@entry(_image_and_kernel)
def convolve(image: Array, kernel: Array) -> Array:
    """a[i, j] = Σ w[p, q] x[i + p, j + q], for an image or a stack of them."""
    x, w = image, kernel
    rows = x.shape[-2] - w.shape[0] + 1
    columns = x.shape[-1] - w.shape[1] + 1
    a = zeros((*x.shape[:-2], rows, columns), like=x)
    for p, q in product(range(w.shape[0]), range(w.shape[1])):
        a += w[p, q] * x[..., p : p + rows, q : q + columns]  # all i and j
    return a


@entry(_kernel_and_side)
def convolution_matrix(kernel: Array, side: int) -> Array:
    """The tensor W of the dense layer that convolves a square image."""
    height, width = kernel.shape
    rows, columns = side - height + 1, side - width + 1
    W = zeros((rows, columns, side, side), like=kernel)
    for i, j in product(range(rows), range(columns)):
        W[i, j, i : i + height, j : j + width] = kernel  # unit (i, j)'s weights
    return W.reshape(rows * columns, side * side)


def convnet(
    maps: Sequence[int], classes: int = 10, *, side: int = 28, field: int = 5, seed: int = 0
) -> nn.Sequential:
    """Convolution, ReLU and 2 × 2 pooling for each number of ``maps``, then a linear layer.

    The net takes images as rows of side² pixels, and its kernels have the side ``field``. Its
    first fit gives all the pixels one scale.
    """
    import torch
    from torch import nn

    from lecnotes.models.columns import first_layer, keep_columns
    from lecnotes.models.image_layers import AsImages, conv_layers
    from lecnotes.models.scaling import adopt_units, await_units

    _check_stages(maps, classes, side, field)
    with seeded(seed):
        layers = conv_layers(maps, classes, side, field)
    with seeded(seed + 1):  # the top layer has a stream of its own, as a separate mlp would
        layers[-1].reset_parameters()
    net = nn.Sequential(AsImages(side), *layers)
    net.to(memory_format=torch.channels_last)  # type: ignore[call-overload]  # faster on a CPU
    keep_columns(first_layer(net))
    net.register_load_state_dict_pre_hook(adopt_units)
    await_units(net, {first_layer(net): None}, classes)
    return net


def _check_stages(maps: Sequence[int], classes: int, side: int, field: int) -> None:
    if min([*maps, field]) < 1:
        raise ValueError(f"maps and field must be positive, not {list(maps)} and {field}.")
    at_least(1, classes=classes, side=side, field=field)
    below = 1
    for number in maps:
        at_least(1, maps=number)
        room_for("The kernels of one layer", below * number * field**2, bytes_each=4)
        below, side = number, (side - field + 1) // 2
        if side < 1:
            raise ValueError(f"The images are too small for {len(maps)} stages.")
    weights = below * side**2 * classes
    room_for("The linear layer", weights, "More stages would shrink the maps.", bytes_each=4)
