"""Runs a submission's cells in a second kernel, so that one bad cell costs only its own marks.

nbgrader merely interrupts a slow cell, which a bare ``except`` or a loop in C ignores, and gives up
on a whole notebook whose kernel dies. A second kernel can be killed, and another brought to the
same state by running the earlier cells again. This is against accidents, and is no sandbox.
"""

import ast
import atexit
import os
import subprocess
import time
from contextlib import suppress
from queue import Empty
from typing import Any

import psutil
from IPython.core.getipython import get_ipython
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from lecnotes.homework.needs import DEFINITIONS, IMPORTS
from lecnotes.output import display

MAX_GB = 2
MAX_PRINTED = 20_000
"""The most characters that are kept of what a cell prints."""
MAX_SHOWN = 50
"""The most pictures and other rich outputs that are kept of a cell."""

_INSIDE = "LECNOTES_GUARDED"
_FIRST = "from sys import exit, exit as quit"


class _Stopped(Exception):
    """The kernel is of no more use. The message says what the cell did."""


def _definitions(cell: str) -> str:
    """The part of a cell that calls nothing, and so is safe to run again after it has hung."""
    with suppress(SyntaxError):
        return "\n".join(
            ast.unparse(node)
            for node in ast.parse(cell).body
            if isinstance(node, (*IMPORTS, *DEFINITIONS))
            or (
                isinstance(node, ast.Assign)
                and not any(isinstance(part, ast.Call) for part in ast.walk(node))
            )
        )
    return ""


class _Relay:
    """Shows one cell's outputs, up to the limits."""

    def __init__(self) -> None:
        self.room, self.shown = MAX_PRINTED, 0

    def take(self, kind: str, content: dict[str, Any]) -> None:
        if kind == "stream" and self.room >= 0:
            text = content["text"]
            # All goes to stdout, since nbgrader gives no marks to a cell that writes to stderr.
            print(
                text[: self.room] + "\n… (the rest is left out)" * (len(text) > self.room), end=""
            )
            self.room -= len(text)
        elif kind in ("display_data", "execute_result") and self.shown < MAX_SHOWN:
            self.shown += 1
            display(content["data"], metadata=content["metadata"], raw=True)


class Guard:
    """Call it with a cell's code. It raises ``failure`` if that fails or has to be stopped."""

    def __init__(self, seconds: float, failure: type[Exception], history: list[str]) -> None:
        self.seconds, self.failure, self.history = seconds, failure, [_FIRST, *history]
        self.kernel: KernelManager | None = None
        atexit.register(self._kill)

    def __call__(self, cell: str) -> None:
        try:
            while not self.kernel:
                self._start()
            reply = self._execute(cell, _Relay())
        except (_Stopped, KeyboardInterrupt) as reason:
            self._kill()
            self.history.append(_definitions(cell))
            did = str(reason) or "ran past nbgrader's own time limit"
            raise self.failure(f"This cell was stopped, because it {did}.") from None
        self.history.append(cell)
        if reply["status"] != "ok":
            raise self.failure("\n".join(reply.get("traceback", []))[-MAX_PRINTED:])

    def _start(self) -> None:
        """Start a kernel and repeat the history. A cell that hangs is dropped, with the kernel."""
        # With no folders to look in, the only kernel is this Python's.
        kernel = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        kernel.start_kernel(
            env=os.environ | {_INSIDE: "1"},
            extra_arguments=["--HistoryManager.hist_file=:memory:"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        launcher: Any = kernel.provisioner
        self.process = psutil.Process(launcher.pid)
        self.kernel, self.client = kernel, kernel.client()
        self.client.start_channels()
        self.client.wait_for_ready()
        for cell in self.history:
            try:
                self._execute(cell, None)
            except _Stopped:
                self.history.remove(cell)
                self._kill()
                return

    def _kill(self) -> None:
        if self.kernel:
            self.client.stop_channels()
            self.kernel.shutdown_kernel(now=True)
            self.kernel = None

    def _execute(self, cell: str, relay: _Relay | None) -> dict[str, Any]:
        request = self.client.execute(cell, allow_stdin=False, stop_on_error=False)
        deadline = time.monotonic() + self.seconds
        while True:
            message = self._next("iopub", request, deadline)
            if message["content"].get("execution_state") == "idle":
                return self._next("shell", request, deadline)["content"]
            if relay:
                relay.take(message["msg_type"], message["content"])

    def _next(self, channel: str, request: str, deadline: float) -> dict[str, Any]:
        """The next message about ``request``, if it comes while the kernel is within its limits."""
        assert self.kernel
        while time.monotonic() < deadline:
            if not self.kernel.is_alive():
                raise _Stopped("ended Python")
            with suppress(psutil.NoSuchProcess):
                if self.process.memory_info().rss > MAX_GB * 1e9:
                    raise _Stopped(f"used more than {MAX_GB} GB of memory")
            with suppress(Empty):
                message = getattr(self.client, f"{channel}_channel").get_msg(timeout=0.1)
                if message["parent_header"].get("msg_id") == request:
                    return message
        raise _Stopped(f"did not finish within {self.seconds:g} seconds")


def take_over(seconds: float, failure: type[Exception]) -> None:
    """Send each later cell of this notebook to a guarded kernel, which repeats the earlier ones."""
    shell: Any = get_ipython()
    if _INSIDE in os.environ or "_guarded" in shell.user_ns:
        return
    shell.user_ns["_guarded"] = Guard(seconds, failure, shell.history_manager.input_hist_raw[1:])
    shell.input_transformers_cleanup.insert(0, lambda lines: [f"_guarded({''.join(lines)!r})\n"])
