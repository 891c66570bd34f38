"""`/docs`, used as a reader would."""

import json
import re

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from fhat.operations import ROUTES
from fhat.web import examples
from fhat.wire.tables.request import TABLE_PARTS
from tests.answers import ONE, OTHER, ask
from tests.browser import BROWSERS, find_all, launched, read
from tests.server import running_server, wait_for

FORM = "multipart/form-data"
RESPONSE = ".live-responses-table .response"
LABELS = "id,label\n" + "".join(f"{at},{label}\n" for at, label in enumerate(ONE["labels"]))
SCORES = "id,score\n" + "".join(f"{at},{score}\n" for at, score in enumerate(ONE["scores"]))


@pytest.fixture(scope="module")
def url():
    with running_server(FHAT_WORKERS=1) as url:
        yield url


@pytest.fixture(scope="module", params=BROWSERS)
def driver(request):
    with launched(request.param) as driver:
        yield driver


class Operation:
    """One route's part of the page."""

    def __init__(self, driver, route, folder):
        self.driver, self.block, self.folder = driver, f"#operations-Questions-{route}", folder

    def read(self, selector, expression="it.textContent"):
        return read(self.driver, f"{self.block} :is({selector})", expression)

    def element(self, selector):
        found = wait_for(lambda: find_all(self.driver, f"{self.block} {selector}"))[0]
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", found)
        return found

    def choose(self, media_type):
        Select(self.element(".opblock-section-request-body select.content-type")).select_by_value(media_type)

    @property
    def options(self):
        return json.loads(self.element(".parameters textarea").get_property("value"))

    def write_options(self, text):
        box = self.element(".parameters textarea")
        box.send_keys(Keys.CONTROL, "a")
        box.send_keys(text, Keys.TAB)
        assert self.options == json.loads(text)

    def upload(self, part, name, text):
        (self.folder / name).write_text(text)
        self.element(f"[data-property-name={part}] input[type=file]").send_keys(str(self.folder / name))

    def execute(self):
        """The status and the answer that the page shows."""
        if self.read(RESPONSE):
            self.element(".btn-clear").click()
            wait_for(lambda: not self.read(RESPONSE))
        self.element(".execute").click()
        wait_for(lambda: self.read(f"{RESPONSE}, .validation-errors"))
        assert self.read(".validation-errors") == []
        status = int(self.read(f"{RESPONSE} .response-col_status")[0])
        return status, json.loads(self.read(f"{RESPONSE} .highlight-code pre")[0])


@pytest.fixture
def operation(driver, url, tmp_path):
    """Opens a route. The test fails if the page asks any other host for anything."""

    def opened(route):
        page = Operation(driver, route, tmp_path)
        if not page.read(".opblock-summary-control[aria-expanded=false]"):  # Loading takes seconds.
            driver.get(f"{url}/docs")
        page.element(".opblock-summary-control").click()
        page.element(".execute")
        return page

    yield opened
    asked = driver.execute_script("return performance.getEntriesByType('resource').map(each => each.name)")
    assert [each for each in asked if not each.startswith((url, "data:"))] == []


@pytest.mark.slow
@pytest.mark.parametrize("route", ROUTES)
def test_the_first_try_works_with_a_table_and_then_with_json(operation, route):
    page = operation(route)
    page.choose("application/jsonl" if route == "trend" else "text/csv")
    status, answer = page.execute()
    assert status == 200, answer
    assert page.options == examples.TABLE_OPTIONS.get(route, {})
    page.choose("application/json")
    status, answer = page.execute()
    assert status == 200, answer
    assert page.options == {}


@pytest.mark.slow
@pytest.mark.parametrize("media_type", ["application/json", "text/csv"])
def test_going_back_from_an_upload_brings_back_the_example(operation, media_type):
    page = operation("gate")
    page.choose(FORM)
    page.upload("scores", "scores.csv", SCORES)
    page.choose(media_type)
    status, answer = page.execute()
    assert (status, answer.get("verdict")) == (200, "pass"), answer


@pytest.mark.slow
def test_a_gate_of_a_table_passes_and_an_errors_advice_can_be_pasted_into_its_options(operation):
    page = operation("gate")
    page.choose("text/csv")
    assert page.execute()[1]["verdict"] == "pass"
    page.write_options("{}")
    status, problem = page.execute()
    assert status == 422
    page.write_options(re.search(r"\{.*\}", problem["detail"])[0])
    page.choose("text/tab-separated-values")
    status, answer = page.execute()
    assert status == 200, answer
    assert [(each["metric"], each["min"]) for each in answer["categories"][0]["checks"]] == [("f1", 0.8)]


@pytest.mark.slow
def test_a_gate_takes_further_files_and_leaves_out_those_not_chosen(operation):
    page = operation("gate")
    page.choose(FORM)
    page.upload("scores", "scores.csv", SCORES)
    offered = page.read("[data-property-name]:has([type=file])", "it.dataset.propertyName")
    assert set(offered) == {*TABLE_PARTS, "plan", "calibrator", "policy"}
    assert "sampling" not in page.options
    status, answer = page.execute()
    assert (status, answer.get("verdict")) == (200, "undecided"), answer

    page.write_options("{}")
    page.upload("labels", "labels.csv", LABELS)
    page.upload("policy", "fhat.toml", 'sampling = "random"\n[require]\nf1 = 0.6\n')
    page.upload("calibrator", "calibrator.json", json.dumps(ask("calibrate", **OTHER, sampling="random")))
    status, answer = page.execute()
    assert (status, answer.get("verdict")) == (200, "pass"), answer
    check = answer["categories"][0]["checks"][0]
    assert (check["min"], check["basis"]) == (0.6, "labels")
    assert "calibrated" in answer["estimate"]["categories"][0]["estimates"]
    assert set(re.findall(r"-F '(\w+)=", page.read(".curl")[0])) == {
        "scores",
        "labels",
        "policy",
        "calibrator",
    }
