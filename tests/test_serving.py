import socket
import subprocess
import sys
from http.client import HTTPConnection

import pytest

from lecnotes.cli import main


@pytest.fixture
def book(tmp_path):
    (tmp_path / "_build/html/_static").mkdir(parents=True)
    (tmp_path / "_build/html/index.html").write_text("the site")
    (tmp_path / "_build/html/_static/python.wasm").write_text("")
    (tmp_path / "marks.csv").write_text("private")
    return tmp_path


def test_serve_gives_the_site_and_nothing_else(book):
    command = [sys.executable, "-m", "lecnotes", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=book, stdout=subprocess.PIPE, text=True) as serving:
        try:
            address = serving.stdout.readline().split("http://")[1].split("/")[0]

            def get(path, **headers):
                connection = HTTPConnection(address)
                connection.request("GET", path, headers=headers)
                return connection.getresponse()

            assert address.startswith("127.0.0.1:")
            assert get("/").read() == b"the site"
            assert get("/_static/python.wasm").getheader("Content-Type") == "application/wasm"
            assert get("/../../marks.csv").status == 404
            assert get("/", Host="elsewhere.invalid").status == 403
        finally:
            serving.terminate()


def test_a_missing_site_or_a_busy_port_gets_one_line(book, capsys):
    assert main(["serve", str(book / "_build")]) == 1
    assert "no built site" in capsys.readouterr().err
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert main(["serve", str(book), "--port", str(busy.getsockname()[1])]) == 1
    assert "another --port" in capsys.readouterr().err
