"""Runs notebooks side by side, each in a kernel whose reading of files is watched."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import from_dict, v4

from lecnotes import mode
from lecnotes.notebooks import Cell
from lecnotes.site import watch

MAX_KERNELS = 4  # each may take 1.5 GB
_ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@dataclass
class Ran:
    """Each cell's outputs, the state of each path that was used, and the peak memory in bytes."""

    outputs: list[Any]
    used: dict[str, str]
    memory: int


def _process(client: NotebookClient) -> psutil.Process | None:
    pid = getattr(getattr(client.km, "provisioner", None), "pid", None)
    return psutil.Process(pid) if pid else None


class Kernels:
    """The kernels of one build."""

    def __init__(self) -> None:
        self._clients: list[NotebookClient] = []

    def run(self, cells: list[Cell], folder: Path, first: str = "") -> Ran:
        """Run ``first``, then the cells, in ``folder``. A ``ValueError`` says why one failed."""
        with tempfile.TemporaryDirectory() as scratch:
            log = Path(scratch, "used")
            start = f"__import__('runpy').run_path({watch.__file__!r})['watch']({str(log)!r})"
            notebook = v4.new_notebook()
            notebook.cells = [v4.new_code_cell(f"{start}\n{first}"), *map(from_dict, cells)]
            client = NotebookClient(notebook, timeout=900, kernel_name="python3")
            memory = [0]

            def note_memory(**_: Any) -> None:
                if process := _process(client):
                    memory.append(process.memory_info().rss)

            client.on_cell_executed = note_memory
            self._clients.append(client)
            try:
                client.execute(cwd=folder, env=os.environ | _ONE_CORE | {mode.STATIC: "1"})
            except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
                raise ValueError(re.sub(r"\x1b\[[\d;]*m", "", str(error))) from None
            finally:
                self._clients.remove(client)
            used = dict(map(json.loads, log.read_bytes().splitlines()))
        return Ran([cell.outputs for cell in notebook.cells[1:]], used, max(memory))

    def side_by_side(self, job: Callable[[str], str], names: Iterable[str]) -> list[str]:
        """What ``job`` gives for each name. An interruption ends every kernel at once."""
        pool, jobs = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_KERNELS)), []
        try:
            for name in names:
                jobs.append(pool.submit(job, name))
            return [each.result() for each in jobs]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            # A kernel has a session of its own, so Ctrl-C does not reach it.
            while running := [each for each in jobs if not each.done()]:
                self._kill()
                wait(running, timeout=0.1)

    def _kill(self) -> None:
        for client in list(self._clients):
            with suppress(psutil.NoSuchProcess):
                if kernel := _process(client):
                    for process in [kernel, *kernel.children(recursive=True)]:
                        process.kill()
