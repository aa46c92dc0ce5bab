"""The files that a browser needs to draw a figure."""

import base64
import zlib
from functools import cache
from importlib.resources import files
from pathlib import Path

PLAYER = Path(__file__).with_name("player.js")
STYLE = Path(__file__).with_name("player.css")


def plotly_js() -> Path:
    """The copy of plotly.js that comes with the Python package."""
    return Path(str(files("plotly") / "package_data" / "plotly.min.js"))


@cache
def packed_plotly() -> str:
    """plotly.js, deflated and in base64, for pages that cannot load it as a file."""
    return base64.b64encode(zlib.compress(plotly_js().read_bytes())).decode()
