import pytest

from lecnotes.homework import guard


def test_a_cell_that_fills_memory_or_hangs_in_c_leaves_the_others_their_state(monkeypatch, capsys):
    monkeypatch.setattr(guard, "MAX_GB", 0.3)
    run = guard.Guard(30, RuntimeError, ["import itertools\nkept = len('four')"])
    with pytest.raises(RuntimeError, match=r"more than 0\.3 GB"):
        run("def twice(x):\n    return 2 * x\nlist(itertools.product([0, 1], repeat=40))")
    run("pass")
    run.seconds = 2
    with pytest.raises(RuntimeError, match="within 2 seconds"):
        run("huge = 9**9**9")  # It calls nothing, so it is tried again, and then dropped.
    run("import sys\nprint(twice(kept), 'x' * 10**6, file=sys.stderr)")
    printed = capsys.readouterr()
    assert printed.out.startswith("8 xxx")
    assert printed.out.endswith("(the rest is left out)")
    assert not printed.err
