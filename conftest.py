"""What all tests share: one core each, and the rule for what a unit test is."""

import gc
import os
import sys
import sysconfig
from collections.abc import Generator

import pytest

# Tests and chapters run side by side, so each gets one core, as on Binder.
for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[name] = "1"

# As in an activated environment: nbgrader runs alembic by its name.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

STARTS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system"}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--unit", action="store_true", help="skip each test that starts a process")


def skip_at_a_process(event: str, _: object) -> None:
    """Hears Python's audit events, which come before the process does."""
    if event in STARTS and "PYTEST_CURRENT_TEST" in os.environ:
        pytest.skip("It starts a process, so `make test` runs it.")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("unit"):
        sys.addaudithook(skip_at_a_process)


@pytest.hookimpl(wrapper=True)
def pytest_collection() -> Generator[None, object, object]:
    """The libraries' millions of objects last to the end, so never search them for garbage."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()
