import contextlib

import pytest

from tests.answers import render
from tests.browser import BROWSERS, WIDE, launched, resize


@pytest.fixture(scope="session", params=BROWSERS)
def browser(request):
    """Gives a driver with the light or the dark theme, and launches each only once."""
    drivers = {}
    with contextlib.ExitStack() as running:

        def themed(dark):
            if dark not in drivers:
                drivers[dark] = running.enter_context(launched(request.param, dark))
            return drivers[dark]

        yield themed


@pytest.fixture
def show(browser, tmp_path):
    """Opens an answer's page. The test fails if the page asks for anything else, or logs anything."""
    file, events = tmp_path / "report.html", []

    def opened(route, found, dark=False, width=WIDE):
        page = browser(dark)
        file.write_text(found if route is None else render(route, found, "html"), encoding="utf-8")
        resize(page, width)
        page.get(file.as_uri())
        events.extend(
            page.execute_script("return performance.getEntriesByType('resource').map(it => it.name)")
        )
        events.extend(page.get_log("browser") if page.name != "firefox" else ())
        return page

    yield opened
    assert events == []
