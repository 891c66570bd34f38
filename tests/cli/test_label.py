"""`fhat label`, as a process, with labellers in browsers and over HTTP."""

import contextlib
import io
import json
import re
import subprocess
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from selenium.webdriver import ActionChains, Keys

import fhat as library
from fhat.cli.label import desk
from fhat.cli.label.job import Job
from fhat.cli.label.session import Session
from fhat.wire.limits import Limits
from tests.browser import NARROW, find, launched, read, resize
from tests.command import INSTALLED, ROOT, environment, fhat, model, rows_of
from tests.server import wait_for

DATA = ROOT / "examples/data"
TRUTH = pd.read_csv(DATA / "truth.csv").set_index("id").label.astype(str)
EXAMPLE = [DATA / "pictures.csv", "--require", "f1=0.8"]


class Labeller:
    def __init__(self, url, name="someone"):
        self.url, self.name = url, name

    def get(self, path, query=""):
        try:
            with urllib.request.urlopen(self.url.replace("/?", f"/{path}?") + query) as reply:
                return reply.status, reply.read()
        except urllib.error.HTTPError as error:
            return error.code, b""

    def post(self, action="state", **more):
        body = json.dumps({"labeller": self.name, **more}).encode()
        request = urllib.request.Request(
            self.url.replace("/?", f"/{action}?"), body, {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)

    def label(self, truth, count=10**9):
        """Answer so many items, or until there are none, and return the last state."""
        state = self.post()
        while count and state["phase"] in ("item", "wait"):
            if item := state["item"]:
                state, count = self.post("answer", item=item["key"], labels=[truth[item["key"]]]), count - 1
            else:
                state = wait_for(lambda: (own := self.post())["phase"] != "wait" and own)
        return state


@contextlib.contextmanager
def labelling(*words):
    command = [INSTALLED, "label", *words, "--no-browser"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment()
    ) as process:
        try:
            url = next(
                found[0] for line in process.stderr if (found := re.search(r"http://127\.0\.0\.1\S+", line))
            )
            yield process, url
        finally:
            process.kill()


def gate_on_the_files(*words):
    return fhat("gate --plan plan.json --labels labels.csv", *words).status


def shown_item(page, other_than=None):
    """Wait for the next item, and return its id, or None once the report is there."""
    script = (
        "return [location.pathname, document.querySelector('#shown')?.dataset.item, document.body?.innerText]"
    )

    def moved_on():
        path, key, text = page.execute_script(script)
        if "The list is done" in (text or ""):
            ActionChains(page).send_keys(Keys.ENTER).perform()
        return [None] if path == "/report" else key and key != other_than and [key]

    return wait_for(moved_on)[0]


def by_keyboard(page, url):
    page.get(url)
    key = shown_item(page)
    while key:
        ActionChains(page, duration=0).send_keys(TRUTH[key]).perform()
        key = shown_item(page, key)
    return wait_for(lambda: read(page, "h1"))[0]


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 2])
def test_labellers_go_from_the_example_to_the_gates_verdict_by_keyboard(count):
    with (
        labelling(*EXAMPLE, "--budget", "10", "--question", "A five or a six?") as (process, url),
        contextlib.ExitStack() as browsers,
    ):
        pages = [browsers.enter_context(launched("chromium")) for _ in range(count)]
        with ThreadPoolExecutor(count) as threads:
            assert list(threads.map(by_keyboard, pages, [url] * count)) == ["Fail"] * count
        assert process.wait(30) == gate_on_the_files(*EXAMPLE) == 1
    labels = {row["id"]: row["label"] for row in rows_of("labels.csv") if row["label"]}
    assert len(labels) > 10  # The list was extended.
    assert labels == TRUTH[list(labels)].to_dict()


def test_on_a_dark_phone_text_stays_text_and_undo_and_several_labels_work():
    table = model(300, categories=["a", "b"]).drop(columns="label")
    table.assign(text="<img src=x onerror=alert(1)> " * 40).to_csv("t.csv", index=False)
    with labelling("t.csv", "--budget", "300") as (_, url), launched("chromium", dark=True) as page:
        resize(page, NARROW)
        page.get(url)
        first = shown_item(page)
        assert (read(page, "img"), "<img src=x" in find(page, "main").text) == ([], True)
        assert max(read(page, "button", "it.getBoundingClientRect().bottom")) <= 800
        assert page.execute_script("return document.documentElement.scrollWidth") <= NARROW
        assert find(page, "body").value_of_css_property("background-color") == "rgba(20, 24, 31, 1)"
        for keys, expected in (
            ("b", {"a": "0", "b": "1"}),
            ("u", {"a": "", "b": ""}),
            ("a", {"a": "1", "b": "0"}),
        ):
            before = find(page, "main").get_attribute("data-item")
            ActionChains(page).send_keys(keys, *[Keys.ENTER] * (keys != "u")).perform()
            shown_item(page, before)
            assert {
                row["category"]: row["label"] for row in rows_of("labels.csv") if row["id"] == first
            } == expected


@pytest.mark.slow
def test_classes_are_offered_and_nothing_tells_of_the_model():
    digits = pd.read_csv(DATA / "digits.csv")
    digits.drop(columns="label").assign(note="plain", confidence=0.9).to_csv("t.csv", index=False)
    with labelling("t.csv", "--require", "accuracy=0.5", "--budget", "30") as (process, url):
        labeller = Labeller(url)
        state = labeller.post()
        assert (len(state["item"]["choices"]), state["item"]["columns"]) == (10, [["note", "plain"]])
        assert set(state) == {"phase", "done", "remaining", "can_undo", "item", "note"}
        assert labeller.get("report")[0] == 404
        assert labeller.label(digits.set_index("id").label)["phase"] == "over"
        assert labeller.get("report", "&labeller=someone")[0] == 200
        assert process.wait(30) == 0


def test_killed_it_has_lost_no_answer_and_goes_on():
    for done in (0, 7):
        with labelling(*EXAMPLE) as (_, url):
            assert Labeller(url).post()["done"] == done
            Labeller(url).label(TRUTH, 7)
        assert [bool(row["label"]) for row in rows_of("labels.csv")][: done + 8] == [True] * (done + 7) + [
            False
        ]
    assert not list(Path().glob("*.bak"))


@pytest.mark.slow
def test_what_a_spreadsheet_adds_is_kept_before_and_during_a_run():
    fhat("plan", *EXAMPLE)
    edited = pd.DataFrame(rows_of("labels.csv")).assign(remark="mine")
    edited.loc[0, "label"] = TRUTH[edited.id[0]]
    edited[::-1].to_csv("labels.csv", sep=";", index=False)
    with labelling(*EXAMPLE) as (process, url):
        labeller = Labeller(url)
        state = labeller.post()
        assert (state["done"], state["item"]["key"]) == (1, edited.id[1])
        assert "mine" in Path("labels.csv.1.bak").read_text()
        edited.to_csv("labels.csv", index=False)
        assert labeller.label(TRUTH, 1)["phase"] == "failed"
        assert (process.wait(30), rows_of("labels.csv")[0]["remark"]) == (2, "mine")


def test_every_request_needs_the_token_and_only_listed_images_in_the_folder_are_served():
    Path("pictures").mkdir()
    for name in ("pictures/a.png", "pictures/unlisted.png", "secret.png"):
        Path(name).write_text(name)
    Path("pictures/link.png").symlink_to("../secret.png")
    names = ["a.png", "../secret.png", "link.png", str(Path("secret.png").resolve())]
    pd.DataFrame({"id": list("abcd"), "score": [0.1, 0.4, 0.6, 0.9], "file": names}).to_csv(
        "t.csv", index=False
    )
    with labelling("t.csv", "--images", "pictures") as (_, url):
        labeller, stranger = Labeller(url), Labeller(url[:-1])
        served = [labeller.get("image", f"&item={key}") for key in (*"abcd", "unlisted.png")]
        assert served == [(200, b"pictures/a.png"), *[(404, b"")] * 4]
        assert {stranger.get(path, "&item=a")[0] for path in ("", "image", "report", "state")} == {403}


@pytest.mark.slow
def test_it_fills_in_an_audits_day_and_hands_it_in_when_it_is_complete():
    Path("m/scores").mkdir(parents=True)
    Path("m/fhat.toml").write_text("require.precision = 0.5\n")
    pd.read_csv(DATA / "scores.csv").to_parquet("m/scores/2026-01-01.parquet")
    assert fhat("audit m").status == 3
    with labelling("m") as (process, url):
        Labeller(url).label(TRUTH, 9)
        assert not list(Path("m/labelled").iterdir())
        Labeller(url).label(TRUTH)
        assert process.wait(30) == 0
    assert (fhat("audit m").status, fhat("label m").codes) == (0, ("audit_all_labelled",))
    handed_in = Path("m/labelled/2026-01-01.csv")
    whole = pd.read_csv(handed_in)
    whole.assign(label=whole["label"][:4].astype(str)).to_csv(handed_in, index=False)
    handed_in.replace("m/to-label/2026-01-01.csv")
    with labelling("m") as (process, url):
        assert Labeller(url).post()["done"] == 4
        Labeller(url).label(TRUTH)
        assert process.wait(30) == 0
    assert pd.read_csv(handed_in).equals(whole)


def opened(**options):
    job = Job({"files": ("t.csv",), **{name: (value,) for name, value in options.items()}}, Limits())
    return desk.Desk(job.open(), lambda content: None)


def test_an_item_that_someone_walked_away_from_is_handed_out_again(monkeypatch):
    model(100).drop(columns="label").to_csv("t.csv", index=False)
    items = opened(budget="30")
    first, second = items.next_for("a"), items.next_for("b")
    assert (items.next_for("a"), second) == (first, list(items.tasks.values())[1])
    monkeypatch.setattr(desk, "LEASE_SECONDS", 0)
    assert items.next_for("c") == first
    assert [items.answer(who, first.key, ["1"]) for who in "ca"] == [True, False]


def in_long_form(text):
    rows = [model(300, seed).drop(columns="label").assign(category=name) for seed, name in enumerate("abc")]
    table = pd.concat(rows, ignore_index=True)
    table.assign(text=text(table)).to_csv("t.csv", index=False)


def test_neither_an_answer_nor_its_undoing_writes_over_an_earlier_label():
    in_long_form(lambda table: table["id"])
    opened(budget="30", require="f1=0.7")
    pd.read_csv("labels.csv").assign(label=1).to_csv("labels.csv", index=False)
    items, stored = opened(budget="90", require="f1=0.7"), []
    items, before = desk.Desk(items.work, stored.append), items.work.labels.count("1")
    while task := items.next_for("a"):
        items.answer("a", task.key, ["0"] * len(task.rows))
    while items.can_undo("a"):
        items.undo("a")
    assert {pd.read_csv(io.BytesIO(content))["label"].sum() for content in stored} == {before}


def test_rows_with_different_texts_are_different_items_on_the_page():
    in_long_form(lambda table: table.index)
    items = opened(budget="90", show="text")
    assert [task.rows for task in items.tasks.values()] == [[row] for row in range(len(items.work.labels))]


def test_a_plan_is_extended_into_the_file_that_is_named_and_the_scores_are_no_list():
    model(1000).drop(columns="label").to_csv("t.csv", index=False)
    opened(budget="30", stopping="fixed")
    before = {name: Path(name).read_bytes() for name in ("plan.json", "t.csv")}
    for _ in range(2):
        more = opened(budget="60", plan="plan.json", save="plan-2.json", work_list="labels-2.csv")
        assert len(more.tasks) == json.loads(Path("plan-2.json").read_text())["categories"][0]["budget"] == 60
    with pytest.raises(library.InputError):
        opened(work_list="t.csv")
    assert before == {name: Path(name).read_bytes() for name in before}


def test_taking_up_a_job_keeps_each_categorys_budget():
    rows = [model(3000, seed).drop(columns="label").assign(category=name) for seed, name in enumerate("ab")]
    pd.concat(rows).to_csv("t.csv", index=False)
    Path("fhat.toml").write_text(
        "categories.a.require.precision = 0.5\ncategories.b.require.precision = 0.75\n"
    )
    first, plan = opened().work, json.loads(Path("plan.json").read_text())
    assert len({category["budget"] for category in plan["categories"]}) == 2
    assert opened().work.csv_rows() == first.csv_rows()


def test_the_page_asks_no_more_about_a_category_that_has_its_verdict():
    tables = [model(2000, seed).assign(category=name) for seed, name in enumerate("ab")]
    table = pd.concat(tables, ignore_index=True).assign(id=range(4000))
    table.drop(columns="label").to_csv("t.csv", index=False)
    limit = tables[1].label[tables[1].score >= 0.5].mean()
    Path("fhat.toml").write_text(
        f"categories.a.require.precision = 0.3\ncategories.b.require.precision = {limit}\n"
    )
    session = Session(Job({"files": ("t.csv",), "budget": ("200",)}, Limits()))

    def label(count):
        tasks = []
        while len(tasks) < count and (task := session.desk.next_for("me")):
            session.desk.answer("me", task.key, [str(table.label[int(task.key)])])
            tasks.append(task)
        return {name for task in tasks for name in task.needed_by}

    with ThreadPoolExecutor() as pool:
        assert label(80) == {"a", "b"}
        pool.submit(session.until_over)
        wait_for(lambda: session.checked == session.desk.version)
        session.wants_end.set()
    session.desk.is_open = True
    assert label(400) == {"b"}
    assert (session.desk.is_complete, session.desk.done) == (True, 240)


@pytest.mark.slow
def test_the_page_goes_on_for_a_class_that_only_the_labels_name_and_fails_it():
    rng = np.random.default_rng(0)
    truth = rng.choice(list("abcd"), 900, p=[0.32, 0.32, 0.32, 0.04])
    pd.DataFrame({"decision": np.where(truth == "d", "a", truth)}).to_csv("t.csv", index=False)
    asked = ("t.csv", "--require", "recall=0.3", "--budget", "900")
    assert fhat("plan", *asked).status == 0
    work = pd.read_csv("labels.csv")
    work.assign(label=pd.Series(truth[work["position"][:40]])).to_csv("labels.csv", index=False)
    with labelling(*asked) as (process, url):
        Labeller(url).label({str(at): name for at, name in enumerate(truth)})
        assert process.wait(30) == 1


def test_the_work_left_counts_the_items_of_each_open_category():
    in_long_form(lambda table: table.index)
    items = opened(budget="90", require="f1=0.7", show="text")
    assert [items.items_for(steps) for steps in ({"a": 20}, {"a": 20, "c": 5}, {"b": 100})] == [20, 25, 100]


def test_several_candidates_are_labelled_for_a_choice():
    with labelling(DATA / "scores.csv", DATA / "scores-retrained.csv", "--require", "f1=0.8") as (_, url):
        assert Labeller(url).post()["phase"] == "item"


@pytest.mark.slow
def test_a_model_just_under_its_minimum_seldom_passes_with_undos_and_abandoned_items():
    """The labellers are slow on the model's errors, and mend their slips. The gate is asked all the while."""
    size, passes = 400, 0
    pd.DataFrame({"score": np.full(size, 0.9)}).to_csv("t.csv", index=False)
    work = opened(require="precision=0.8", budget="100", confidence="0.8").work
    for seed in range(150):
        rng, stored = np.random.default_rng(seed), []
        truth, items, away = (rng.random(size) < 0.799).astype(int), desk.Desk(work, stored.append), []
        for step in range(100):
            who = f"labeller {len(away)}"
            task = items.next_for(who)
            if task and not truth[int(task.key)] and rng.random() < 0.7:
                away.append((who, task))
            elif task:
                items.answer(who, task.key, [str(1 - truth[int(task.key)])])
                items.undo(who)
                items.answer(who, task.key, [str(truth[int(task.key)])])
            if step % 20 == 19 and stored:
                Path("labels.csv").write_bytes(stored[-1])
                asked = {"require": {"precision": 0.8}, "confidence": 0.8}
                if library.gate("t.csv", plan=Path("plan.json"), labels="labels.csv", **asked):
                    passes += 1
                    break
                for who, task in away[-3:] if step % 40 == 19 else away:
                    items.answer(who, task.key, ["0"])
    assert binom.sf(passes - 1, 150, 0.2) > 0.05


def test_the_question_is_asked_and_no_number_is_named_before_there_are_labels():
    with labelling(*EXAMPLE, "--question", "A five or a six?") as (_, url):
        state = Labeller(url).post()
    assert (state["item"]["question"], state["remaining"]) == ("A five or a six?", None)
