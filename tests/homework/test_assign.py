"""The command, on the book's exercises and on a teacher's own."""

import re
from pathlib import Path

import pytest

from lecnotes import notebooks
from lecnotes.homework import stored

TOP = ("markdown", "# Powers\n\n$$\ny = x^2 \\tag{1}\n$$")
IMPORTS = (
    "code",
    "%time 1\nimport numpy as np\nimport json\nfrom lecnotes.teaching import Checker",
)
QUESTION = ("markdown", "### 1. Square\n\nWrite equation (1). <!-- it is x * x -->")
STUB = ("code", "def square(x):\n    raise NotImplementedError\n\n\ncheck(square)", "exercise")
SOLUTION = (
    "code",
    "def square_solution(x):\n    return x * x\n\ncheck(square_solution)",
    "solution",
)
DRAW = "draw=lambda rng: (rng.normal(),)"


def checker(more=DRAW):
    return (
        "code",
        "def secret(x):\n    return x**2\n\n\nrng = np.random.default_rng(0)\ncases = [(3.0,)]\n"
        "cases.append((rng.normal(),))\n"
        f"check = Checker(cases, secret, hint='', mistakes={{'No.': lambda x: 2 * x}}, {more})",
    )


def cells(name="hw"):
    return {c["id"]: c for c in notebooks.read(Path(f"c/source/{name}/{name}.ipynb"))["cells"]}


def released():
    """The text of what students get, were nbgrader to clear the solutions."""
    text = "\n".join(c["source"] for key, c in cells().items() if not key.endswith("words"))
    return re.sub(r"(?s)### BEGIN.*?### END", "", text)


def test_the_list_names_the_book_and_each_exercise(assign):
    status, said = assign("--list", "averaging")
    assert status == 0
    assert "installed book" in said
    assert re.search(r"averaging:4 +best_weights +The best weights", said)
    assert re.search(r"averaging:3 +\(written\)", said)


def test_points_order_equations_and_helpers(assign):
    picks = "convolution:1-2", "weight-decay:output_spread=2+1.5", "convolution:1=4", "dbn:7"
    assert assign("hw", *picks, "--course", "c")[0] == 0
    made = cells()
    points = {key: cell["metadata"]["nbgrader"].get("points") for key, cell in made.items()}
    worth = {"q1-check": 4, "q2-check": 1, "q3-check": 2, "q3-words": 1.5, "q4-words": 1}
    assert {key: value for key, value in points.items() if value} == worth
    assert "Convolution" in made["q1"]["source"]
    assert r"\tag{3}" in made["q2"]["source"]
    assert "import convolve" in released()
    assert "torch" not in released()
    assert "run the notebook of" in made["q4"]["source"]


def test_a_seed_is_fresh_and_repeats_the_cases(assign):
    def made(name, *options):
        seed = re.search(r"--seed (\d+)", assign(name, "rbm:1", "--course", "c", *options)[1])[1]
        return seed, repr(stored.read(Path(f"c/hidden/{name}.pickle"))["cases"])

    first, second = made("a"), made("b")
    assert first[1] != second[1]
    assert made("c", "--seed", first[0]) == first


def test_nothing_of_the_teachers_is_overwritten(assign):
    config = "c.CourseDirectory.source_directory = 'mine'\n"
    Path("nbgrader_config.py").write_text(config, "utf-8")
    assert "at least 70" in assign("hw", "rbm:1", "--seconds", "60")[1]
    Path("mine/hw/hw.ipynb").write_text("edited", "utf-8")
    status, said = assign("hw", "rbm:2")
    assert (status, "hw exists" in said) == (1, True)
    assert Path("mine/hw/hw.ipynb").read_text("utf-8") == "edited"
    assert Path("nbgrader_config.py").read_text("utf-8") == config


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["hw"], "Give a name and then exercises"),
        (["../hw", "rbm"], "will not do"),
        (["rbm:1", "rbm:2"], "Start with a name"),
        (["hw", "avraging"], "Did you mean averaging?"),
        (["hw", "rbm:9"], "It has 1 joint_energy, 2, 3 cd_1"),
        (["hw", "rbm:3-1"], "no exercise 3-1"),
        (["hw", "rbm:1=-2"], "Cannot read"),
        (["hw", "none.ipynb"], "Cannot read none.ipynb"),
        (["hw", "rbm", "--from", "."], "no _toc.yml"),
        (["hw", "rbm", "--seconds", "nan"], "--seconds"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(assign, words, reason):
    status, said = assign(*words, "--course", "c")
    assert status == 1
    assert reason in said
    assert not Path("c").exists()


def test_a_teachers_chapter_is_found_from_inside_the_edition(
    assign, write_notebook, tmp_path, monkeypatch
):
    question = ("markdown", QUESTION[1] + " See [the plot](#figure-plot). ![A sketch](a%20b.png)")
    write_notebook(Path("book/powers.ipynb"), TOP, IMPORTS, checker(), question, STUB, SOLUTION)
    Path("book/a b.png").write_bytes(b"picture")
    Path("_toc.yml").write_text("root: book/powers", "utf-8")
    monkeypatch.chdir("book")
    monkeypatch.setenv("LECNOTES_SITE_URL", "https://example.org/nets/")
    status, said = assign("hw", "powers:square", "--course", "c")
    assert (status, str(tmp_path) in said, "on 20 hidden cases" in said) == (0, True, True)
    assert "(https://example.org/nets/book/powers.html#figure-plot)" in released()
    assert cells()["q1"]["attachments"] == {"picture-1": {"image/png": "cGljdHVyZQ=="}}
    assert not re.search(r"secret|x \* x|json|Checker", released())


def test_a_checker_in_the_stubs_cell_or_in_a_module_is_not_released(assign, write_notebook):
    together = ("code", f"{checker()[1]}\n\ndef given(x):\n    return x\n\n{STUB[1]}", "exercise")
    write_notebook(Path("a.ipynb"), TOP, IMPORTS, QUESTION, together, SOLUTION)
    beside = ("code", "from my_checks import check")
    write_notebook(Path("我的 work/b.ipynb"), TOP, beside, QUESTION, STUB, SOLUTION)
    module = IMPORTS[1].removeprefix("%time 1") + "\n" + checker()[1]
    Path("我的 work/my_checks.py").write_text(module, "utf-8")
    status, said = assign("hw", "a.ipynb", "我的 work/b.ipynb:1=2", "--course", "c")
    assert (status, said.count("on 20 hidden cases")) == (0, 2)
    assert "def given" in released()
    assert not re.search(r"secret|my_checks|cases\b\.append", released())


def test_a_solutions_own_helpers_stay_inside_it(assign, write_notebook):
    code = "def times(a, b):\n    return a * b\n\ndef mine(z):\n    return times(z, z)\ncheck(mine)"
    solution = ("code", code, "solution")
    write_notebook(Path("a.ipynb"), TOP, IMPORTS, checker(), QUESTION, STUB, solution)
    assert assign("hw", "a.ipynb", "--course", "c")[0] == 0
    assert "return mine(x)" in cells()["q1-code"]["source"]
    assert "times" not in released()


def test_a_written_exercise_gets_its_data_but_not_the_next_ones_checker(assign, write_notebook):
    written = ("markdown", "### 2. Sum\n\nWhat is the sum of `data`?")
    data = ("code", "data = json.loads('[1, 2]')")
    answer = ("markdown", "It is three.", "solution"), ("code", "print(sum(data))", "solution")
    given = TOP, IMPORTS, written, data, *answer, checker(), QUESTION, STUB, SOLUTION
    write_notebook(Path("a.ipynb"), *given)
    assert assign("hw", "a.ipynb", "--course", "c")[0] == 0
    assert cells()["q1-code"]["source"].startswith("import json\ndata = json")
    assert "print(sum(data))" in cells()["q1-words"]["source"]
    assert not re.search(r"secret|three|sum\(", released())


def test_a_checker_that_cannot_draw_is_marked_by_hand(assign, write_notebook):
    write_notebook(Path("a.ipynb"), TOP, IMPORTS, checker(""), QUESTION, STUB, SOLUTION)
    assert "by hand, since its Checker has no draw=" in assign("hw", "a.ipynb", "--course", "c")[1]
    assert cells()["q1-code"]["metadata"]["nbgrader"]["points"] == 1
    assert not cells()["q1-check"]["metadata"]["nbgrader"]["grade"]


TRAINED = ("code", "w = np.zeros(1)\nfor step in range(9):\n    w += 1")


@pytest.mark.parametrize(
    ("check", "stub", "solution", "reason"),
    [
        (DRAW, STUB[1], SOLUTION[1].replace("x * x", "w"), "it needs w, which its notebook"),
        (DRAW, STUB[1], SOLUTION[1].replace("x * x", "x"), "its solution fails its checker"),
        (DRAW, STUB[1], "print(4)", "defines square_solution"),
        (DRAW, STUB[1].replace("raise NotImplementedError", "pass"), SOLUTION[1], "needs one line"),
        (DRAW, "def square(x:", SOLUTION[1], "SyntaxError"),
        ("draw=lambda rng: (2.0,)", STUB[1], SOLUTION[1], "no drawn case tells this mistake"),
        ("draw=lambda rng: None", STUB[1], SOLUTION[1], "nearly always returns None"),
        ("draw=lambda rng: 2.0", STUB[1], SOLUTION[1], "a case is a tuple"),
    ],
)
def test_an_exercise_that_cannot_be_set_is_refused_with_the_reason(
    assign, write_notebook, check, stub, solution, reason
):
    code = ("code", stub, "exercise"), ("code", solution, "solution")
    write_notebook(Path("a.ipynb"), TOP, IMPORTS, TRAINED, checker(check), QUESTION, *code)
    status, said = assign("hw", "a.ipynb", "--course", "c")
    assert status == 1
    assert re.search(f"Cannot set a:1: .*{reason}", said)
    assert not Path("c").exists()
