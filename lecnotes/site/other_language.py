"""The program that ``languages.py`` runs for each language, as Sphinx cannot run inside itself."""

import json
import sys

from jupyter_book.sphinx import build_sphinx

if __name__ == "__main__":
    sys.exit(bool(build_sphinx(noconfig=True, **json.loads(sys.argv[1]))))
