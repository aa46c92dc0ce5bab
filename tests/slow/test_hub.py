"""The launch link, followed into a real JupyterHub on this machine. This downloads packages."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks._browser import chromium
from lecnotes import notebooks

pytestmark = pytest.mark.slow
PACKAGES = ["jupyterhub", "configurable-http-proxy", "jupyterlab", "nbgitpuller"]


def free_addresses(count):
    with ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"http://127.0.0.1:{server.getsockname()[1]}" for server in servers]


def answers(address):
    with suppress(OSError), urllib.request.urlopen(address, timeout=5):
        return True


@pytest.fixture
def hub(tmp_path):
    """A hub under a sub-path, which keeps each student's files in ``tmp_path / NAME``."""
    tools = tmp_path / "venv/bin"
    subprocess.run([sys.executable, "-m", "venv", tools.parent], check=True)
    subprocess.run([tools / "pip", "install", "--quiet", "--no-compile", *PACKAGES], check=True)
    public, inner, proxy = free_addresses(3)
    offline = ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    settings = {
        "JupyterHub": {
            "bind_url": f"{public}/class/",
            "hub_bind_url": inner,
            "authenticator_class": "dummy",
            "spawner_class": "simple",
        },
        "ConfigurableHTTPProxy": {"api_url": proxy},
        "Authenticator": {"allowed_users": ["student"]},
        "Spawner": {"args": ["--allow-root", *offline], "http_timeout": 180},
        "SimpleLocalProcessSpawner": {"home_dir_template": f"{tmp_path}/{{username}}"},
    }
    (tmp_path / "hub.json").write_text(json.dumps(settings))
    path = {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    command = [tools / "jupyterhub", "-f", "hub.json"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | path) as server:
        try:
            deadline = time.monotonic() + 180
            while not answers(f"{public}/class/hub/health"):
                assert server.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.5)
            yield f"{public}/class"
        finally:
            server.terminate()  # it stops its proxy and the student's server


def git(folder, *arguments):
    author = ["-c", "user.name=Teacher", "-c", "user.email=teacher@example.org"]
    subprocess.run(["git", "-C", folder, *author, *arguments], check=True)


def test_the_link_pulls_the_branch_opens_the_chapter_and_keeps_edits(hub, tmp_path):
    course = tmp_path / "course.git"
    book = course / "the notes"
    book.mkdir(parents=True)
    git(course, "init", "--initial-branch=main")
    git(course, "commit", "--allow-empty", "-m", "Start")
    git(course, "switch", "-c", "term/spring")
    config = {
        "launch_buttons": {"jupyterhub_url": hub},
        "repository": {"url": course.as_uri(), "branch": "term/spring", "path_to_book": book.name},
        "sphinx": {"extra_extensions": ["lecnotes.site"]},
    }
    (book / "_config.yml").write_text(json.dumps(config))
    (book / "_toc.yml").write_text(
        "format: jb-book\nroot: home\nchapters:\n- file: 周 1\n", "utf-8"
    )
    (book / "home.md").write_text("# Home")
    cells = [notebooks.new_cell("markdown", "# The first week", "title")]
    chapter = notebooks.tidy({"cells": cells, "nbformat": 4, "nbformat_minor": 5})
    (book / "周 1.ipynb").write_bytes(notebooks.dumps(chapter))
    git(course, "add", ".")
    git(course, "commit", "-m", "Add the book")
    git(course, "switch", "main")
    git(course, "restore", "--source=term/spring", ".")
    builder = Path(sys.executable).with_name("jupyter-book")
    subprocess.run([builder, "build", "-W", "--path-output", tmp_path, book], check=True)

    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(180_000)

        def launch():
            page.goto((tmp_path / "_build/html/周 1.html").as_uri())
            page.get_by_role("link", name="Run in JupyterHub").click()

        def shows(words):
            expect(page.locator(".jp-Notebook h1")).to_contain_text(words, timeout=180_000)

        launch()
        page.fill("#username_input", "student")
        page.fill("#password_input", "any")
        page.click("#login_submit")
        shows("The first week")
        own = tmp_path / "student/course.git/the notes/周 1.ipynb"
        own.write_bytes(own.read_bytes().replace(b"The first", b"My own"))
        launch()
        shows("My own week")
