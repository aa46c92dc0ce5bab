"""Runs Python in forks of a process that has loaded the libraries, which take seconds to load.

As a pytest plugin, it starts every kernel in that way. Each fork loads the package for itself.
"""

import multiprocessing
import os
import runpy
import sys
import threading
from multiprocessing.context import ForkServerProcess

import pytest

LIBRARIES = [
    *("ipykernel.kernelapp", "ipykernel.debugger", "pandas", "scipy.stats", "pytest"),
    *("sklearn.ensemble", "sklearn.linear_model", "torch._dynamo"),  # an optimiser loads the last
]


class Fork(ForkServerProcess):
    """Stands in for ``subprocess.Popen`` of ``python -m MODULE …``, in a session of its own."""

    stdin = stdout = stderr = None

    def __init__(self, command, cwd=None, env=None, stdout=None, stderr=None):
        super().__init__()
        self.words = list(map(str, command[command.index("-m") + 1 :]))
        self.folder, self.variables = cwd or os.curdir, dict(env or os.environ)
        self.files = {number: file.name for number, file in ((1, stdout), (2, stderr)) if file}
        multiprocessing.set_forkserver_preload(LIBRARIES)
        heard, self.ready = multiprocessing.Pipe(duplex=False)
        with heard:
            with self.ready:
                self.start()
            heard.recv()  # Jupyter signals the fork's group, which until now was ours

    def run(self):
        os.setsid()
        self.ready.send(True)
        threading.Thread(target=end_with_parent, daemon=True).start()
        for number, name in self.files.items():
            os.dup2(os.open(name, os.O_WRONLY), number)
        os.chdir(self.folder)
        os.environ.clear()
        os.environ.update(self.variables)
        sys.argv = self.words
        runpy.run_module(self.words[0], run_name="__main__", alter_sys=True)

    def poll(self):
        return self.exitcode

    def wait(self):
        self.join()
        return self.exitcode

    def send_signal(self, number):
        os.kill(self.pid, number)


def end_with_parent():
    multiprocessing.parent_process().join()
    os._exit(1)


def pytest_configure(config):
    patch = pytest.MonkeyPatch()
    patch.setattr("jupyter_client.provisioning.local_provisioner.launch_kernel", Fork)
    config.add_cleanup(patch.undo)
