"""The link that opens a notebook on a class's JupyterHub, from Jupyter Book's own settings."""

import posixpath
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from lecnotes.addresses import site_address

_INTERFACES = {"jupyterlab": "lab/tree", "classic": "tree"}


@dataclass(frozen=True)
class Hub:
    """nbgitpuller, on the hub at ``address``, pulls ``repository``, with the book in ``folder``."""

    address: str
    repository: str
    branch: str = ""
    folder: str = ""
    interface: str = "jupyterlab"

    def link(self, page: str) -> str:
        """With no branch, nbgitpuller takes the repository's default one."""
        clone = self.repository.rpartition("/")[2]  # as nbgitpuller names it, with any ".git"
        file = posixpath.normpath(f"{clone}/{self.folder}/{page}.ipynb")
        query = {
            "repo": self.repository,
            "branch": self.branch,
            "urlpath": f"{_INTERFACES[self.interface]}/{quote(file)}",
        }
        given = urlencode({name: value for name, value in query.items() if value})
        return f"{self.address}hub/user-redirect/git-pull?{given}"


def find_hub(config: dict[str, Any], on_github: str = "") -> Hub | None:
    """The hub that ``_config.yml`` names. Its repository defaults to the book's own on GitHub."""
    buttons, given = config.get("launch_buttons") or {}, config.get("repository") or {}
    address = site_address(buttons.get("jupyterhub_url"), "jupyterhub_url in _config.yml")
    if not address:
        return None
    repository = str(given.get("url") or (on_github and f"https://github.com/{on_github}"))
    if not repository:
        raise ValueError("jupyterhub_url in _config.yml needs a url under repository, to pull.")
    if urlsplit(repository).password:
        raise ValueError("The url under repository in _config.yml must not hold a password.")
    interface = buttons.get("notebook_interface") or "jupyterlab"
    if interface not in _INTERFACES:
        raise ValueError(f"notebook_interface must be jupyterlab or classic, not {interface!r}.")
    branch, folder = (str(given.get(name) or "") for name in ("branch", "path_to_book"))
    address = address.removesuffix("hub/") if urlsplit(address).path.endswith("/hub/") else address
    return Hub(address, repository.rstrip("/"), branch, folder, interface)
