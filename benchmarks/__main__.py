"""``python -m benchmarks [NAME ...]`` prints each benchmark's figures as Markdown.

A module that races peers defines ``WORK``, ``TARGET``, ``QUALITY`` and ``contenders(size)``. That
returns named functions, ours first, each of which does the timed work and returns an untimed
function that scores it. With ``PER_QUALITY``, speed means quality per second. Any other module
defines ``report()``, which prints its own figures.
"""

import argparse
import os
import pkgutil
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import median
from types import ModuleType

ROUNDS = 3


def race(module: ModuleType, size: str, clock: Callable[[], float]) -> None:
    """Run the contenders in turn, and print each one's median time and its ratio to ours."""
    contenders = module.contenders(size)
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, work in contenders.items():
            started = clock()
            score = work()
            runs[name].append((clock() - started, score()))
    costs = []
    for name, results in runs.items():
        seconds, quality = map(median, zip(*results, strict=True))
        costs.append(seconds / quality if getattr(module, "PER_QUALITY", False) else seconds)
        row = f"| {size} | {name} | {seconds:.3g} | {quality:.4g} | {costs[-1] / costs[0]:.2g}× |"
        print(row, flush=True)


def main() -> None:
    """Run the benchmarks named on the command line, or all of them."""
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    known = [module.name for module in modules if not module.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--size", choices=["small", "large"], help="default: both")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not quiet")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"There is no benchmark {unknown.pop()!r}; choose from {', '.join(known)}.")
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # these would slow numpy's peers
        os.environ.pop(name, None)
    for name in options.names or known:
        module = import_module(f"benchmarks.{name}")
        print(f"\n## {name}\n")
        if hasattr(module, "report"):
            module.report()
            continue
        print(f"{module.WORK} (target: {module.TARGET:g}×)\n")
        print(f"| Size | Library | Seconds | {module.QUALITY} | Our lead |\n|---|---|--:|--:|--:|")
        for size in [options.size] if options.size else ["small", "large"]:
            race(module, size, time.process_time if options.cpu_time else time.perf_counter)


main()
