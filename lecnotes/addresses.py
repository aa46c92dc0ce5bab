"""Where the book lives. An address that cannot be found is left out, never guessed."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import quote

_NAME = r"[\w.-]+/[\w.-]+?"
_REMOTE = re.compile(rf"^(\S+)\s+\S*(?<![\w.-])github\.com[:/]({_NAME})(?:\.git)?/? ", re.MULTILINE)
_SITE = r"https?://[\w.:~%/+-]+"
_WHEEL = re.compile(rf"({_SITE}/)package/lecnotes-[^/]+\.whl")
_SOURCE = re.compile(rf"\w+://(?:[^/@]+@)?github\.com/({_NAME})(?:\.git|/archive/.+)?/?")


@dataclass(frozen=True)
class Addresses:
    """``repository`` is GitHub's "owner/name", and ``site`` ends in a slash. Any may be empty."""

    repository: str = ""
    commit: str = ""
    site: str = ""

    def colab(self, page: str, folder: str = "") -> str:
        """Colab opens the stand-alone copy, on the branch that publishing fills."""
        copy = f"{self.repository}/blob/gh-pages/{folder}_sources/{quote(page)}.ipynb"
        return f"https://colab.research.google.com/github/{copy}"

    def binder(self, page: str) -> str:
        """Binder opens the chapter's source, on the default branch."""
        opened = f"urlpath=lab/tree/{quote(page)}.ipynb"
        return f"https://mybinder.org/v2/gh/{self.repository}/HEAD?{opened}"

    def packages(self, wheel: str) -> list[str]:
        """What pip can install this book's package from, best first."""
        archive = f"https://github.com/{self.repository}/archive/{self.commit or 'HEAD'}.zip"
        return [self.site + wheel] * bool(self.site) + [archive] * bool(self.repository)


def _git(root: Path, *arguments: str) -> str:
    """Git's answer about ``root`` itself, not about a repository that merely contains it."""
    if not (root / ".git").exists() or not shutil.which("git"):
        return ""
    command = ["git", "-C", str(root), *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8").stdout


def site_address(text: object, setting: str) -> str:
    """The address of a site's folder, given that or its ``index.html``, for ``setting``."""
    if not text:
        return ""
    if not isinstance(text, str) or not re.fullmatch(_SITE, text):
        raise ValueError(f"{setting} must be a plain http or https address, not {text!r}.")
    return re.sub(r"(/book)?/index\.html$", "", text).rstrip("/") + "/"


def _on_github_pages(repository: str) -> str:
    owner, name = repository.split("/")
    host = f"{owner.lower()}.github.io"
    return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"


def installed_from() -> str:
    """The site whose wheel or GitHub repository gave the package, by pip's record (PEP 610)."""
    records = (found.read_text("direct_url.json") for found in distributions(name="lecnotes"))
    url = json.loads(next(records, None) or "{}").get("url", "")
    if wheel := _WHEEL.fullmatch(url):
        return wheel[1]
    source = _SOURCE.fullmatch(url)
    return _on_github_pages(source[1]) if source else ""


def find_addresses(root: Path) -> Addresses:
    """From ``GITHUB_REPOSITORY`` or a GitHub remote, and ``LECNOTES_SITE_URL`` or GitHub Pages."""
    remotes = dict(_REMOTE.findall(_git(root, "remote", "-v")))
    remote = remotes.get("origin") or next(iter(remotes.values()), "")
    repository = os.environ.get("GITHUB_REPOSITORY") or remote
    if repository and not re.fullmatch(_NAME, repository):
        raise ValueError(f"GITHUB_REPOSITORY must look like owner/name, not {repository!r}.")
    site = site_address(os.environ.get("LECNOTES_SITE_URL"), "LECNOTES_SITE_URL")
    commit = _git(root, "rev-parse", "--verify", "HEAD").strip()
    return Addresses(repository, commit, site or (repository and _on_github_pages(repository)))
