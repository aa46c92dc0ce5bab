import pytest


@pytest.fixture
def shown(monkeypatch):
    """The outputs that a notebook would show."""
    outputs = []
    monkeypatch.setattr("IPython.display.display", lambda output, **_: outputs.append(output))
    return outputs
