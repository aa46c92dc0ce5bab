"""``lecnotes reproduce`` and ``lecnotes record``, as a user meets them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from lecnotes.cli import main
from lecnotes.experiments import ExperimentError, Result, load_weights, names, recorded, records


def reproduce(*seeds):
    assert main(["reproduce", "toy", "--seed", *map(str, seeds)]) == 0
    return sorted(map(str, Path("runs").glob("*.json")))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def refusal(capsys):
    """Runs a command that must fail with one line, and returns that line."""

    def run(*arguments, status=1):
        capsys.readouterr()
        assert main(arguments) == status
        (message,) = capsys.readouterr().err.splitlines()
        return message

    return run


def test_the_list_names_every_experiment_without_loading_torch():
    code = "import sys, lecnotes.cli as c; c.main(['reproduce']); sys.exit('torch' in sys.modules)"
    listing = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", code],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    *rows, noise, note, star = listing.stdout.splitlines()
    assert [row.split()[0] for row in rows] == ["NAME", *names()]
    assert "level" in noise
    assert "on one core" in note
    assert star.startswith("* With bfloat16")


def test_the_list_sets_the_record_beside_the_published_figure(toy, capsys):
    main(["record", *reproduce(0, 1)])
    capsys.readouterr()
    main(["reproduce"])
    row = capsys.readouterr().out.splitlines()[1].split()
    assert row[:6] == ["toy", "2.50", "1.50", "+/-", "1.00", "level"]


def test_a_run_writes_its_result_and_its_circumstances(toy, capsys):
    (path,) = reproduce(4)
    content = records.read(Path(path))
    (run,) = content["runs"]
    assert (run["seed"], run["value"]) == (4, 5.0)
    assert run["details"] == {"steps": 3, "curve": [1.0, None]}
    assert content["settings"] == {"sizes": [2, 3]}
    assert content["hardware"]["device"] == "cpu"
    assert {"python", "torch"} <= set(content["versions"])
    assert "5.00% test error" in capsys.readouterr().out


def test_a_run_overwrites_neither_an_earlier_run_nor_the_book(toy, refusal):
    main(["record", *reproduce(0)])
    book, earlier = contents(records.BOOK), contents("runs")
    assert len(reproduce(0, 0)) == 3
    assert earlier.items() <= contents("runs").items()
    assert "book's own records" in refusal("reproduce", "toy", "--out", "runs/../book")
    assert contents(records.BOOK) == book


def interrupt(*arguments):
    raise KeyboardInterrupt


def test_an_interruption_in_training_leaves_no_file(toy, refusal):
    toy(run=interrupt)
    assert "Interrupted" in refusal("reproduce", "toy", status=130)
    assert contents("runs") == {}


def test_an_interruption_in_writing_leaves_the_old_record(toy, refusal, monkeypatch):
    files = reproduce(0, 1)
    main(["record", files[0]])
    book = contents(records.BOOK)
    monkeypatch.setattr(Path, "replace", interrupt)
    refusal("record", *files, status=130)
    assert contents(records.BOOK) == book


def test_an_unknown_name_lists_the_known_ones(refusal):
    assert ", ".join(names()) in refusal("reproduce", "records")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--device", "cuda:99"], "no device 'cuda:99'"),
        (["--device", "abacus"], "no device 'abacus'"),
        (["--device", "meta"], "no device 'meta'"),
        (["--seed", "-1"], "seed must be"),
        (["--out", "taken"], "Cannot write"),
    ],
)
def test_a_bad_option_is_refused_before_training(toy, refusal, options, cause):
    toy(run=interrupt)
    Path("taken").touch()
    assert cause in refusal("reproduce", "toy", *options)


def test_a_device_without_float64_is_refused_before_training(toy, refusal, monkeypatch):
    def as_on_mps(tensor):
        raise TypeError("Cannot convert a MPS Tensor to float64 dtype")

    toy(run=interrupt)
    monkeypatch.setattr(torch.Tensor, "double", as_on_mps)
    assert "has no float64" in refusal("reproduce", "toy")
    assert not Path("runs").exists()


def test_a_run_that_ends_in_nan_is_not_written(toy, refusal):
    toy(run=lambda *arguments: Result(float("nan")))
    assert "nan" in refusal("reproduce", "toy")
    assert contents("runs") == {}


def test_a_record_orders_the_seeds_and_ships_the_first_weights(toy):
    assert main(["record", *reversed(reproduce(0, 1, 2))]) == 0
    record = recorded("toy")
    assert (record.values, record.mean, record.mean_of("steps")) == ([1, 2, 3], 2, 3)
    assert record.weights()["w"].tolist() == [[0.5] * 3] * 2


@pytest.mark.parametrize(
    ("higher_is_better", "published", "verdict"),
    [
        (False, 3.5, "better by 1.50"),
        (False, -1, "−1.00 (Nobody 2000), so ours is short by 3.00"),
        (True, 3.16, "short by 1.16"),
        (True, 3.15, "ours is level"),  # the values 1, 2 and 3 have a noise of 2/√3
        (False, 3.15, "ours is level"),
    ],
)
def test_a_reader_gets_a_verdict_against_the_paper(toy, higher_is_better, published, verdict):
    toy(higher_is_better=higher_is_better, published=published)
    main(["record", *reproduce(0, 1, 2)])
    words = recorded("toy")._repr_markdown_()
    assert verdict in words
    assert "lecnotes reproduce toy" in words
    assert "target" not in words


def test_the_noise_of_an_error_rate_counts_its_test_cases(toy, capsys):
    main(["record", *reproduce(0)])
    assert (recorded("toy").noise, recorded("toy").verdict) == (0, "better by 1.50")
    toy(test_cases=99)
    assert (recorded("toy").noise, recorded("toy").verdict) == (2, "level")
    main(["record", *reproduce(1)])
    assert recorded("toy").noise == pytest.approx(2 * (0.25 + 1.5 * 98.5 / 99) ** 0.5)
    assert capsys.readouterr().out.endswith("1.50% test error, level.\n")


def test_a_variant_is_never_set_against_the_paper(toy, capsys):
    experiment = toy(variant=True, published=77)
    main(["record", *reproduce(0)])
    main(["reproduce"])
    for words in capsys.readouterr().out, recorded("toy")._repr_markdown_():
        assert "own variant" in words
        assert "better" not in words
        assert "77.00" not in words
    assert not experiment.falls_short(99)


def test_a_figure_that_was_not_confirmed_is_marked(toy):
    toy(confirmed=False)
    main(["record", *reproduce(0)])
    assert "second-hand" in recorded("toy")._repr_markdown_()


@pytest.mark.parametrize(
    ("higher_is_better", "seeds", "meets"),
    [(False, 2, True), (False, 3, False), (True, 1, False), (True, 3, True)],
)
def test_a_maintainer_hears_of_a_missed_target(toy, capsys, higher_is_better, seeds, meets):
    toy(higher_is_better=higher_is_better)
    main(["record", *reproduce(*range(seeds))])
    assert recorded("toy").meets_target == meets
    assert ("misses the target of 1.5" not in capsys.readouterr().out) == meets


def test_a_record_refuses_runs_of_code_that_has_changed(toy, refusal):
    toy(toy={})
    old = reproduce(0)
    toy(toy={}, run=lambda *arguments: Result(1.001, {"steps": 3}))
    assert "code that has since changed" in refusal("record", *old)
    toy(toy={})
    assert main(["record", *old]) == 0


def test_a_record_takes_further_seeds(toy):
    (first,) = reproduce(0)
    main(["record", first])
    assert main(["record", str(records.BOOK / "toy.json"), reproduce(1)[1]]) == 0
    assert recorded("toy").values == [1, 2]


@pytest.mark.parametrize("seeds", [(1,), (0, 2), (0, 0), (0, 1, 2, 3)])
def test_a_record_cannot_pick_its_seeds(toy, refusal, seeds):
    assert "without gaps" in refusal("record", *reproduce(*seeds))
    assert contents(records.BOOK) == {}


def test_a_record_refuses_stale_or_mixed_settings(toy, refusal):
    old = reproduce(0)
    toy(settings={"sizes": [9]})
    assert "current settings" in refusal("record", *old)
    assert "differ in their settings" in refusal("record", *reproduce(1))


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:40],
        lambda text: "[]",
        lambda text: json.dumps(json.loads(text) | {"runs": []}),
        lambda text: text.replace('"value": 1.0', '"value": NaN'),
        lambda text: text.replace('"value": 1.0', '"value": "low"'),
    ],
)
def test_a_damaged_run_file_is_refused(toy, refusal, damage):
    path = Path(*reproduce(0))
    path.write_text(damage(path.read_text(encoding="utf-8")), encoding="utf-8")
    assert f"{path} is damaged" in refusal("record", str(path))


def test_a_missing_run_file_is_refused(toy, refusal):
    assert "Cannot read absent.json" in refusal("record", "absent.json")


def test_damaged_weights_are_neither_recorded_nor_loaded(toy, refusal):
    (path,) = reproduce(0)
    main(["record", path])
    for weights in Path(path).with_suffix(".safetensors"), records.BOOK / "toy.safetensors":
        weights.write_bytes(weights.read_bytes()[:-1] + b"\x01")
    assert "checksum" in refusal("record", path)
    with pytest.raises(ExperimentError, match="checksum"):
        recorded("toy").weights()
    weights.write_bytes(weights.read_bytes()[:20])
    with pytest.raises(ExperimentError, match="is damaged"):
        load_weights(weights)
