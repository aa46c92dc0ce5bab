from urllib.parse import parse_qsl

import pytest

from lecnotes.site.hub import find_hub

HUB = {"jupyterhub_url": "https://hub.example.org"}


def link(buttons=HUB, on_github="", **repository):
    hub = find_hub({"launch_buttons": buttons, "repository": repository}, on_github)
    address, _, query = hub.link("book/a b").partition("?")
    return address, dict(parse_qsl(query))


def test_the_link_names_the_repository_the_branch_and_the_notebook():
    url = "https://git.example.org/group/inner/course.git"
    assert link(url=f"{url}/", branch="a&b", path_to_book="/notes/") == (
        "https://hub.example.org/hub/user-redirect/git-pull",
        {"repo": url, "branch": "a&b", "urlpath": "lab/tree/course.git/notes/book/a%20b.ipynb"},
    )


def test_the_books_own_repository_and_its_default_branch_need_no_setting():
    _, query = link(HUB | {"notebook_interface": "classic"}, "owner/name")
    assert query == {
        "repo": "https://github.com/owner/name",
        "urlpath": "tree/name/book/a%20b.ipynb",
    }


@pytest.mark.parametrize("tail", ["", "/", "/hub", "/hub/"])
def test_the_hub_may_lie_under_a_path(tail):
    address, _ = link({"jupyterhub_url": f"https://example.org/class{tail}"}, "a/b")
    assert address == "https://example.org/class/hub/user-redirect/git-pull"


@pytest.mark.parametrize("buttons", [None, {"jupyterhub_url": ""}])
def test_there_is_no_link_without_a_hub(buttons):
    assert find_hub({"launch_buttons": buttons}, "a/b") is None


@pytest.mark.parametrize(
    ("buttons", "url", "cause"),
    [
        (HUB, "", "needs a url under repository"),
        (HUB, "https://me:word@example.org/a", "password"),
        ({"jupyterhub_url": "hub.example.org"}, "https://example.org/a", "http or https"),
        (HUB | {"notebook_interface": "vim"}, "https://example.org/a", "jupyterlab or classic"),
    ],
)
def test_a_bad_setting_is_named(buttons, url, cause):
    with pytest.raises(ValueError, match=cause):
        link(buttons, url=url)
