"""The shipped deep belief net reads MNIST digits that are replayed as pen strokes.

Each digit is thinned to a skeleton, whose lines become the strokes. They are moved and resized at
random, and rounded to whole pixels of a small canvas, as a pointer's would be.
"""

import numpy as np
from scipy import ndimage

from lecnotes.data import mnist
from lecnotes.data.strokes import PEN, as_digit
from lecnotes.experiments import recorded
from lecnotes.models.dbn import DBN, free_energies, from_weights
from lecnotes.models.morph import Morph

CANVAS = 160
EMPHASIS, STEPS = 1.5, 60  # as in the chapter
RING = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]


def shipped_net() -> DBN:
    """The full-size net, in numpy arrays, as the page has it."""
    return from_weights(recorded("dbn-joint").weights()).to(np.float32)


def skeletons(x: np.ndarray) -> np.ndarray:
    """Digits at twice their size, thinned to lines one pixel wide by Zhang and Suen's rule."""
    ink = ndimage.zoom(x.reshape(-1, 28, 28), (1, 2, 2), order=1) > 0.4
    ink, active = np.pad(ink, [(0, 0), (1, 1), (1, 1)]), np.arange(len(x))
    while len(active):
        part = ink[active]
        for turn in (0, 4):
            ring = [np.roll(part, (-dy, -dx), (1, 2)) for dy, dx in RING[turn:] + RING[:turn]]
            count = np.sum(ring, 0, np.uint8)
            runs = np.sum([ring[k] > ring[k - 1] for k in range(8)], 0, np.uint8)
            north, east, south, west = ring[::2]
            part &= (count < 3) | (count > 6) | (runs != 1) | (east & south & (north | west))
        changed = (part != ink[active]).any((1, 2))
        ink[active], active = part, active[changed]
    return ink


def traced(skeleton: np.ndarray) -> list[np.ndarray]:
    """Strokes of points (x, y) that pass once along each link between neighbouring pixels."""
    cells = {(y, x) for y, x in np.argwhere(skeleton).tolist()}
    links = {(y, x): sorted({(y + dy, x + dx) for dy, dx in RING} & cells) for y, x in cells}
    strokes = [[cell] for cell in sorted(cells) if not links[cell]]
    for cell in sorted(cells):
        while links[cell]:
            stroke = [cell]
            while links[here := stroke[-1]]:
                stroke.append(links[here].pop())
                links[stroke[-1]].remove(here)
            strokes.append(stroke)
    return [np.array(stroke)[:, ::-1] * [1, -1] for stroke in strokes]


def drawings(x: np.ndarray, seed: int = 0) -> list[list[np.ndarray]]:
    """Each digit as strokes that span from a quarter of the canvas to all of it, anywhere on it."""
    rng, drawn = np.random.default_rng(seed), []
    for strokes in map(traced, skeletons(x)):
        points = np.concatenate(strokes)
        low, extent = points.min(0), np.ptp(points, axis=0)
        scale = CANVAS * rng.uniform(0.25, 1) / extent.max()
        corner = rng.random(2) * (CANVAS - scale * extent)
        drawn.append([np.rint(corner + scale * (stroke - low)) for stroke in strokes])
    return drawn


def redrawn(drawn: list[list[np.ndarray]], pen: float = PEN) -> np.ndarray:
    """What the net sees of each drawing."""
    return np.stack([as_digit(strokes, pen) for strokes in drawn])


def share_read(net: DBN, x: np.ndarray, t: np.ndarray) -> float:
    """The share of the pictures that the net reads rightly."""
    return float(np.mean(free_energies(net, x).argmin(1) == t))


def share_changed(net: DBN, x: np.ndarray, t: np.ndarray, judges: int = 60_000) -> float:
    """How often a picture turns into each other digit, as the nearest training digit tells it.

    A nearly blank result is a failure. Each chain has its own seed.
    """
    cases, labels = np.nonzero(t[:, None] != np.arange(10))
    pairs = enumerate(zip(x[cases], labels.tolist(), strict=True))
    ends = np.stack([Morph(net, EMPHASIS, seed)(*pair, STEPS) for seed, pair in pairs])
    known, names = mnist("train", judges)
    nearest = (np.square(known).sum(1) - 2 * ends @ known.T).argmin(1)
    return float(np.mean((names[nearest] == labels) & (ends.sum(1) > 20)))


def firsts(t: np.ndarray, each: int) -> np.ndarray:
    """The indices of the first few cases of each digit."""
    return np.concatenate([np.flatnonzero(t == digit)[:each] for digit in range(10)])


def report() -> None:
    """Print the choice of pen on validation digits, and then the figures for the test digits."""
    net, (x, t) = shipped_net(), mnist("validation", 2000)
    drawn = drawings(x)
    print("| Measure | Share |\n|---|--:|")
    for pen in (1.8, 2.2, 2.6, 3.0, 3.4):
        share = share_read(net, redrawn(drawn, pen), t)
        print(f"| 2,000 validation digits read rightly, with a pen {pen} wide | {share:.1%} |")
    x, t = mnist("test")
    seen, few = redrawn(drawings(x)), firsts(t, 10)
    print(f"| 10,000 test digits read rightly, as they are | {share_read(net, x, t):.1%} |")
    print(f"| The same as strokes, pen {PEN} (target: 90%) | {share_read(net, seen, t):.1%} |")
    share = share_changed(net, seen[few], t[few])
    print(f"| 100 of those turned into each other digit, in {STEPS} steps | {share:.1%} |")
