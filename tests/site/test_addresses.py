import subprocess

import pytest

from lecnotes.addresses import Addresses, find_addresses


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)
    monkeypatch.delenv("LECNOTES_SITE_URL", raising=False)


def with_remote(folder, address):
    subprocess.run(["git", "init", "-q", folder], check=True)
    subprocess.run(["git", "-C", folder, "remote", "add", "origin", address], check=True)
    return folder


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com/Owner/my.book",
        "https://token@github.com/Owner/my.book.git",
        "git@github.com:Owner/my.book.git",
        "ssh://git@github.com/Owner/my.book/",
    ],
)
def test_a_github_remote_gives_the_addresses(tmp_path, remote):
    found = find_addresses(with_remote(tmp_path, remote))
    assert found == Addresses("Owner/my.book", "", "https://owner.github.io/my.book/")


@pytest.mark.parametrize("remote", ["https://notgithub.com/a/b", "../elsewhere"])
def test_no_address_is_invented(tmp_path, remote):
    assert find_addresses(with_remote(tmp_path, remote)) == Addresses()
    assert Addresses().packages("a.whl") == []


def test_a_copy_inside_another_repository_does_not_take_its_name(tmp_path):
    (with_remote(tmp_path, "git@github.com:owner/homework") / "book").mkdir()
    assert find_addresses(tmp_path / "book") == Addresses()


def test_the_environment_comes_first(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "Owner/owner.github.io")
    found = find_addresses(with_remote(tmp_path, "git@github.com:other/book"))
    assert found.site == "https://owner.github.io/"


@pytest.mark.parametrize("name", ["GITHUB_REPOSITORY", "LECNOTES_SITE_URL"])
def test_a_malformed_setting_is_named(tmp_path, monkeypatch, name):
    monkeypatch.setenv(name, 'a"b')
    with pytest.raises(ValueError, match=name):
        find_addresses(tmp_path)
