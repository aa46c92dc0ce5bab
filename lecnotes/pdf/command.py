"""``lecnotes pdf``. A browser is started only once there is something to print."""

import argparse
from pathlib import Path

from lecnotes import built, files
from lecnotes.pdf.paper import PAPERS


def define(parser: argparse.ArgumentParser) -> None:
    """Give the command its options and its action."""
    parser.set_defaults(action=_print)
    parser.add_argument(
        "book",
        type=Path,
        nargs="?",
        default=".",
        metavar="BOOK",
        help="a folder with a _toc.yml, built since it last changed (default: this one)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help=f"default: BOOK/_build/html/{built.PDF}. Each other language that was built goes in "
        "its own folder there, or beside FILE with -LANGUAGE in its name",
    )
    parser.add_argument(
        "--solutions",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="put solutions and predictions' answers at the back (the default), or leave them out",
    )
    parser.add_argument("--paper", type=str.lower, choices=PAPERS, default="a4", help="default: a4")


def _print(options: argparse.Namespace) -> None:
    site = built.current_site(options.book)
    out = options.out or site / built.PDF
    if out.suffix.lower() != ".pdf" or out.is_dir():
        raise ValueError(f"--out must name a file that ends in .pdf, not {out}.")
    sites = {out: site}
    for language in (folder.name for folder in built.translations(site)):
        beside = out.with_stem(f"{out.stem}-{language}")
        place = beside if options.out else site / language / built.PDF
        sites[place] = built.current_site(options.book, language)
    try:
        from lecnotes.pdf.printing import print_site
    except ModuleNotFoundError as error:
        raise ValueError(f"A PDF needs the package's `pdf` extra ({error}).") from None
    for place, folder in sites.items():
        content, pages = print_site(folder, PAPERS[options.paper], options.solutions)
        files.write(place, content)
        print(f"Written to {place}: {pages} pages, {len(content) / 1e6:.1f} MB.")
    if not options.out:
        print("The site links to it from its next build, until the book changes.")
