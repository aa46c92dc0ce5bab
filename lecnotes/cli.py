"""The ``lecnotes`` command. Torch is imported only once there is something to train."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from lecnotes import files, notebooks, solutions
from lecnotes.copying import command as copy
from lecnotes.experiments import Experiment, find, names, recorded, records
from lecnotes.homework import command as assign
from lecnotes.pdf import command as pdf
from lecnotes.translating import command as translate


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a title's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    options = _parser().parse_args(arguments)
    try:
        options.action(options)
    except (ValueError, OSError, FloatingPointError) as error:
        print(f"lecnotes: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("lecnotes: Interrupted.", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lecnotes", description="A course book on the classic ideas of neural networks."
    )
    parser.add_argument("--version", action="version", version=f"lecnotes {version('lecnotes')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    copy.define(commands.add_parser("copy", help="write the book into a folder, or update it"))

    serve = commands.add_parser("serve", help="show a built site, so that its Python can run")
    serve.set_defaults(action=_serve)
    serve.add_argument(
        "folder", type=Path, nargs="?", default=".", metavar="DIR", help="a book or its site"
    )
    serve.add_argument(
        "--port", type=int, default=8642, help="answers are kept by port (default: 8642)"
    )

    assign.define(commands.add_parser("assign", help="for teachers: make homework for nbgrader"))
    pdf.define(commands.add_parser("pdf", help="print a built book as one PDF"))

    reproduce = commands.add_parser("reproduce", help="repeat a published result, or list them")
    reproduce.set_defaults(action=_reproduce)
    reproduce.add_argument("name", nargs="?", metavar="NAME", help="leave out to list them all")
    reproduce.add_argument(
        "--seed", type=int, nargs="+", default=[0], metavar="N", help="one run each (default: 0)"
    )
    reproduce.add_argument("--device", default="cpu", metavar="D", help="a torch device, like cuda")
    reproduce.add_argument(
        "--out", type=Path, default="runs", metavar="DIR", help="where to write (default: runs)"
    )

    record = commands.add_parser("record", help="for maintainers: make runs the book's record")
    record.set_defaults(action=_record)
    record.add_argument("files", type=Path, nargs="+", metavar="FILE", help="one run of each seed")

    preview = commands.add_parser("preview", help="for authors: run and build one chapter alone")
    preview.set_defaults(action=_preview)
    preview.add_argument("chapter", type=Path, metavar="NOTEBOOK")

    translate.define(
        commands.add_parser("translate", help="for translators: list what is outdated")
    )

    tidy = commands.add_parser(
        "tidy",
        help="for authors: clear outputs and fold solutions, ready to commit",
        description="Remove outputs, execution counts, the records of a run (timings, trust and "
        "widget state) and the kernel's name and version. Fold the cells tagged solution or "
        "hide-input. All else is kept.",
    )
    tidy.set_defaults(action=_tidy)
    tidy.add_argument("chapters", type=Path, nargs="+", metavar="NOTEBOOK")
    return parser


def _serve(options: argparse.Namespace) -> None:
    from lecnotes.serving import find_site, server

    with server(find_site(options.folder), options.port) as running:
        print(f"Open http://127.0.0.1:{running.server_port}/ and press Ctrl-C to stop.", flush=True)
        running.serve_forever()


def _preview(options: argparse.Namespace) -> None:
    try:
        from lecnotes.site.preview import preview
    except ModuleNotFoundError as error:
        raise ValueError(f"A preview needs the package's `book` extra ({error}).") from None
    print(preview(options.chapter, Path("_build", "preview")).as_uri())


def _tidy(options: argparse.Namespace) -> None:
    chapters = {path: solutions.read_unfolded(path) for path in options.chapters}
    for path, notebook in chapters.items():
        content = notebooks.dumps(notebooks.tidy(solutions.folded(notebook)))
        if content != path.read_bytes():
            files.write(path, content)


def _reproduce(options: argparse.Namespace) -> None:
    if options.name is None:
        _list_experiments()
        return
    experiment = find(options.name)

    from lecnotes.experiments.running import reproduce
    from lecnotes.experiments.timing import OneBar

    stages = recorded(options.name).runs[0].get("stages", []) if _has_record(options.name) else []
    with OneBar(options.name, stages * len(options.seed)) as bar:
        for seed in options.seed:
            path = reproduce(experiment, seed, options.device, options.out, bar)
            (run,) = records.read(path)["runs"]
            bar.say(
                f"{experiment.name}, seed {seed}: {experiment.quantity(run['value'])} in "
                f"{records.duration(run['seconds'])} (published: {_published(experiment)}). "
                f"Written to {path}"
            )


def _published(experiment: Experiment) -> str:
    return "none" if experiment.variant else experiment.number(experiment.published)


def _has_record(name: str) -> bool:
    return (records.BOOK / f"{name}.json").exists()


def _list_experiments() -> None:
    rows = [("NAME", "PUBLISHED", "RECORDED", "VERDICT", "UNIT", "CPU TIME", "WHAT")]
    for name in names():
        experiment, mean, verdict, cost = find(name), "-", "-", "-"
        if _has_record(name):
            record = recorded(name)
            mean = f"{experiment.number(record.mean)} +/- {experiment.number(record.noise)}"
            verdict = record.verdict
            star = " *" if record.hardware.get("bfloat16") else ""
            cost = records.duration(record.cpu_seconds) + star
        what = experiment.title or experiment.what
        rows.append((name, _published(experiment), mean, verdict, experiment.unit, cost, what))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print("RECORDED is a mean and its noise, of two standard errors. A gap inside that is level.")
    print("CPU TIME is for a seed on one core. A run soon says how long it needs on this machine.")
    print("* With bfloat16 products. A processor that lacks them needs two or three times as long.")


def _record(options: argparse.Namespace) -> None:
    path = records.adopt(options.files)
    record = recorded(path.stem)
    print(f"Written to {path}: {record.experiment.quantity(record.mean)}, {record.verdict}.")
    if not record.meets_target:
        print(f"That misses the target of {record.target:g}. Say in `tried` what was tried.")
