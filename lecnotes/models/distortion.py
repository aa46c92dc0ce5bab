"""Affine and elastic distortion of square images.

An image is a row of side² pixels. A displacement field (N, 2, side, side) tells each pixel of the
new image where to look in the old one, as (across, down) in pixels from its own position.

>>> dot = [[0, 0, 0, 1, 0, 0, 0, 0, 0]]
>>> transform(dot, right=1).reshape(3, 3).round().int().tolist()
[[0, 0, 0], [0, 1, 0], [0, 0, 0]]
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from lecnotes.models.arrays import Array, cast, exp, sqrt, zeros
from lecnotes.models.blocks import blocks
from lecnotes.models.inputs import as_rows, as_tensor, not_negative, positive, room_for
from lecnotes.models.runtime import normal_like

TRANSFORMATIONS = ("rotation", "right", "down", "width", "height", "shear")
"""In degrees anticlockwise, pixels, pixels, log of the factor (twice), and pixels per pixel."""


def as_images(x: Any) -> Tensor:
    """Rows of pixels (N, side²) as images (N, 1, side, side)."""
    x = as_rows(x, "x")
    side = math.isqrt(x.shape[-1])
    if x.ndim != 2 or side < 2 or side**2 != x.shape[-1]:
        raise ValueError(f"x must hold one square image per row, not shape {tuple(x.shape)}.")
    return x.reshape(-1, 1, side, side)


def gaussian_rows(i: Array, sigma: float) -> Array:
    """The matrix G whose row i is a Gaussian of width σ around pixel i."""
    return exp(-0.5 * ((i[:, None] - i) / sigma) ** 2)


def blurred_noise(G: Array, N: int, strength: Array) -> Array:
    """N fields of white noise, blurred by G along both axes."""
    G = G / sqrt((G**2).sum(1))[:, None]  # rows of length 1 keep the variance
    noise = normal_like(zeros((N, 2, G.shape[1], G.shape[1]), like=G))
    blurred_once = strength * noise @ G.T
    return blurred_once.mT @ G.T  # swap the axes, and blur again


def warp(x: Any, field: Any, smooth: bool = False) -> Tensor:
    """The images ``x`` read at displaced positions, with zeros beyond their edges.

    Between pixels the image is interpolated linearly, or with ``smooth`` by cubics. Those are
    slower, but have no kinks, so the result has a derivative with respect to the field.
    """
    images = as_images(x)
    shape = (len(images), 2, *images.shape[2:])
    field = as_tensor(field, "field", images)
    if field.shape != shape:
        raise ValueError(f"field must have shape {shape}, not {tuple(field.shape)}.")
    return _read(images, field, smooth)


def affine_field(x: Any, **amounts: Any) -> Tensor:
    """The field of the named ``TRANSFORMATIONS``, each by one amount or by one per image."""
    images = as_images(x)
    _room_for_field(images)
    return _affine(images, _amounts(images, amounts))


def transform(x: Any, **amounts: Any) -> Tensor:
    """The images ``x`` moved smoothly, as in ``transform(x, rotation=15, right=2)``."""
    images = as_images(x)
    values = _amounts(images, amounts)
    parts = blocks(len(images), 2 * images[0].numel())
    return torch.cat([_read(images[n], _affine(images, values[:, n]), True) for n in parts])


def blur(x: Any, sigma: float) -> Tensor:
    """The images ``x`` smoothed by a Gaussian with a standard deviation of ``sigma`` pixels."""
    images = as_images(x)
    positive(sigma=sigma)
    G = _blurring(images, sigma)
    G = G / G[len(G) // 2].sum()
    return (G @ images @ G.T).flatten(1)


def elastic_field(x: Any, strength: float, smoothness: float) -> Tensor:
    """A random field for each image: white noise, blurred over ``smoothness`` pixels.

    Each component of a displacement has a standard deviation of ``strength`` pixels.
    """
    images = as_images(x)
    positive(smoothness=smoothness)
    _room_for_field(images)
    strengths = _for_each_image(images, strength, "strength")
    return _elastic(images, strengths[:, None, None, None], smoothness)


class Distort(nn.Module):
    """A layer that gives every image a fresh random distortion in training, and none afterwards.

    Each transformation named in ``limits`` is drawn uniformly between minus and plus its limit.
    """

    def __init__(self, strength: float = 0.0, smoothness: float = 4.0, **limits: float) -> None:
        super().__init__()
        _check_names(limits)
        not_negative(strength=strength, **limits)
        positive(smoothness=smoothness)
        self.strength, self.smoothness, self.limits = strength, smoothness, limits

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        images = as_images(x)
        _room_for_field(images)
        values = images.new_zeros(len(TRANSFORMATIONS), len(images))
        for name, limit in self.limits.items():
            values[TRANSFORMATIONS.index(name)].uniform_(-limit, limit)
        field = _affine(images, values)
        if self.strength:
            field += _elastic(images, self.strength, self.smoothness)
        return _read(images, field, smooth=False)


def _check_names(names: Iterable[str]) -> None:
    for name in names:
        if name not in TRANSFORMATIONS:
            raise ValueError(f"Unknown transformation {name!r}; choose from {TRANSFORMATIONS}.")


def _room_for_field(images: Tensor) -> None:
    advice = "Distort a batch of them at a time."
    room_for(f"The fields of {len(images):,} images", 2 * images.numel(), advice, images.itemsize)


def _for_each_image(images: Tensor, amount: Any, name: str) -> Tensor:
    amount = as_tensor(amount, name, images).flatten()
    if len(amount) not in (1, len(images)):
        raise ValueError(f"{name} has {len(amount)} values for {len(images)} images.")
    return amount


def _amounts(images: Tensor, amounts: dict[str, Any]) -> Tensor:
    """A row for each of the ``TRANSFORMATIONS``, and a column for each image."""
    _check_names(amounts)
    values = images.new_zeros(len(TRANSFORMATIONS), len(images))
    for name, amount in amounts.items():
        values[TRANSFORMATIONS.index(name)] = _for_each_image(images, amount, name)
    return values


def _positions(images: Tensor) -> Tensor:
    """Each pixel's (across, down) from the centre of the image: (2, side, side)."""
    side = images.shape[-1]
    axis = torch.arange(side).to(images) - (side - 1) / 2
    return torch.stack(torch.meshgrid(axis, axis, indexing="xy"))


def _affine(images: Tensor, values: Tensor) -> Tensor:
    """A field of the images' side for each column of ``values``."""
    degrees, right, down, width, height, shear = values[:, :, None]
    cos, sin = degrees.deg2rad().cos(), degrees.deg2rad().sin()
    # Each coordinate is a row of coefficients of (across, below, 1), so the work is per image.
    across, below, one = torch.eye(3).to(images)
    u, v = across - right * one, below - down * one
    u, v = cos * u - sin * v, sin * u + cos * v
    u, v = (u + shear * v) * (-width).exp(), v * (-height).exp()
    basis = F.pad(_positions(images).flatten(1), (0, 0, 0, 1), value=1.0)
    return (torch.stack([u - across, v - below], 1) @ basis).unflatten(-1, images.shape[-2:])


def _blurring(images: Tensor, sigma: float) -> Tensor:
    G = gaussian_rows(torch.arange(images.shape[-1], dtype=torch.float64), sigma)
    return cast(G * (G > 1e-6), images)  # the far tails would only slow the arithmetic


def _elastic(images: Tensor, strength: Tensor | float, smoothness: float) -> Tensor:
    spacing = max(1, int(smoothness * 3 / 4))  # the blur would wipe out any finer noise
    return blurred_noise(_blurring(images, smoothness)[:, ::spacing], len(images), strength)


def _read(images: Tensor, field: Tensor, smooth: bool) -> Tensor:
    def sample(field: Tensor, mode: str) -> Tensor:
        grid = (_positions(images) + field).mul_(2 / images.shape[-1])  # the edges are at ±1
        return F.grid_sample(images, grid.movedim(1, -1), mode, align_corners=False).flatten(1)

    if not smooth:
        return sample(field, "bilinear")
    # Torch's cubic is half again too steep at each pixel, which would inflate every tangent. The
    # eased cubic is flat there, so this blend has the right slope (it is Catmull and Rom's spline).
    part = field - field.floor()
    eased = field.floor() + part**2 * (3 - 2 * part)
    return (2 * sample(field, "bicubic") + sample(eased, "bilinear")) / 3
