"""Where a chapter is running, and the variables by which a build or a test steers its kernel."""

import os
import sys
from typing import Any, Literal

STATIC = "LECNOTES_STATIC"
SEED = "LECNOTES_SEED"


def is_static() -> bool:
    """Whether outputs are being made for the published site, where there is no kernel."""
    return os.environ.get(STATIC) == "1"


def chapter_seed() -> int:
    """The seed that the chapters start from."""
    text = os.environ.get(SEED, "0")
    if not text.isdecimal():
        raise ValueError(f"{SEED} must be a whole number, 0 or more, not {text!r}.")
    return int(text)


def place() -> Literal["site", "lab", "colab", "test", "script"]:
    """Where the code runs.

    That is the site's build; a notebook that a reader has open, in JupyterLab or in Colab; nbval;
    or a script, which includes a notebook that another program runs or draws.
    """
    if is_static():
        return "site"
    kernel = _kernel()
    # Only a front end with a person at it lets a cell ask for input.
    attended = kernel and kernel.get_parent().get("content", {}).get("allow_stdin", True)
    if kernel and not attended and "PYTEST_VERSION" in os.environ:
        return "test"
    if "google.colab" in sys.modules:
        return "colab"
    return "lab" if attended and "__vsc_ipynb_file__" not in kernel.shell.user_ns else "script"


def is_strict() -> bool:
    """Whether a false claim stops the run, as it does everywhere but in a reader's notebook."""
    return place() in ("site", "test") or not _kernel()


def _kernel() -> Any:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "kernel", None)
