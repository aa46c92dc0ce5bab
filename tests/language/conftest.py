import pytest
from babel.messages.catalog import Catalog

from lecnotes import mode
from lecnotes.language import catalogues, speak
from lecnotes.translating.upkeep import save


@pytest.fixture(autouse=True)
def english_afterwards():
    yield
    speak("en", "")


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv(mode.STATIC, "1")


@pytest.fixture
def shown(monkeypatch):
    """Each output's content, and our notes on it."""
    outputs = []

    def display(output, metadata=None, **_):
        content = output["text/html"] if isinstance(output, dict) else output.data
        outputs.append((content, (metadata or {}).get("lecnotes", {})))

    monkeypatch.setattr("IPython.display.display", display)
    return outputs


@pytest.fixture
def speak_with(monkeypatch, tmp_path):
    """Speak Chinese, with the package's real catalogue and these messages for the page."""
    package = catalogues.catalogue_path("zh", "package").read_bytes()
    monkeypatch.setattr(catalogues, "LOCALE", tmp_path / "locale")

    def start(messages, scripts=None):
        for name, pairs in (("page", messages), ("scripts", scripts or {})):
            catalogue = Catalog()
            for english, translation in pairs.items():
                catalogue.add(english, translation)
            save("zh", name, catalogue)
        catalogues.catalogue_path("zh", "package").write_bytes(package)
        speak("zh", "page")

    return start
