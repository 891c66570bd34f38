import os

import pytest

from tests.web.in_process import in_process


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("FHAT_") and name != "FHAT_REQUIRE_TOOLS"]:
        monkeypatch.delenv(name)


@pytest.fixture
def make_client(tmp_path):
    """Clients of separate applications that share one folder, as workers do."""
    return lambda **settings: in_process(tmp_path, **settings)


@pytest.fixture
def client(make_client):
    return make_client()
