"""``lecnotes translate``: what a language still needs."""

import argparse
import re


def define(parser: argparse.ArgumentParser) -> None:
    """Give the command its options and its action."""
    parser.set_defaults(action=_run)
    parser.add_argument("language", metavar="LANGUAGE", help="a code such as zh or pt_BR")
    parser.add_argument(
        "--update", action="store_true", help="first write today's English into its catalogues"
    )


def _run(options: argparse.Namespace) -> None:
    from lecnotes.language.catalogues import catalogue_path, languages
    from lecnotes.translating.upkeep import current, problem, save

    language, count = options.language, 0
    if language == "en" or not re.fullmatch(r"[a-z]{2,3}(_[A-Za-z]{2,4})?", language):
        raise ValueError(f"{language!r} is not the code of another language, such as zh or pt_BR.")
    if language not in languages() and not options.update:
        raise ValueError(f"The book has no language {language!r}. Add --update to begin one.")
    is_new = language not in languages()
    for name, catalogue in current(language):
        if options.update:
            save(language, name, catalogue)
        found = [(why, str(message.id)) for message in catalogue if (why := problem(message))]
        if found:
            print(f"{catalogue_path(language, name)}: {len(found)}")
        for why, english in [] if is_new else found:
            print(f"  {why}: {english[:70]!r}")
        count += len(found)
    if count and not options.update:
        raise ValueError(f"Messages that need a translator: {count}. Add --update to begin.")
    print(f"Messages that need a translator: {count or 'none'}.")
