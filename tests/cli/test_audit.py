"""`fhat audit`."""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fhat import InputError
from fhat.cli.audit import Day
from tests.command import ROOT, fhat, fill_in, model
from tests.server import call, running_server


@pytest.fixture
def url():
    with running_server() as address:
        yield address


def test_it_takes_late_and_corrected_labels(url):
    def run():
        return fhat("audit . --url", url)

    def label(value):
        pd.read_csv("to-label/2026-01-01.csv").assign(label=value).to_csv(
            "labelled/2026-01-01.csv", index=False
        )

    def alarm():
        return [
            line[-3]
            for line in call(url + "/metrics")[2].decode().splitlines()
            if line.startswith("fhat_alarm{")
        ]

    Path("scores").mkdir()
    Path("fhat.toml").write_text('model = "digits"\nrequire.precision = 0.85\n')
    shutil.copy(ROOT / "examples/data/scores-retrained.csv", "scores/2026-01-01.csv")
    assert (run().status, alarm()) == (3, ["0"])
    label(0)
    Path("scores/2026-01-01.csv").unlink()
    assert (run().status, alarm()) == (1, ["1"])
    label(1)
    assert (run().status, alarm()) == (0, ["0"])
    os.utime("records/2026-01-01.jsonl", (0, 0))  # Nothing has come since.
    assert (run().status, alarm()) == (3, ["0"])
    Path("scores/2026-01-02.csv").write_text("no,scores\n")
    assert (run().status, alarm()) == (2, ["0"])
    assert "10 labels" in Path("trend.html").read_text()


@pytest.fixture
def folder():
    Path("m/scores").mkdir(parents=True)
    Path("m/fhat.toml").write_text("require.precision = 0.5\n")
    return Path("m")


def labels_so_far():
    return fhat("trend --format json", *sorted(Path("m/records").glob("*.jsonl"))).json["categories"][0][
        "labeled"
    ]


def test_every_format_is_a_day_and_its_labels_may_come_in_another(folder):
    days = [model(300, seed) for seed in range(5)]
    scores = [day.drop(columns="label") for day in days]
    scores[0].to_parquet("m/scores/2026-01-01.parquet")
    scores[1].to_json("m/scores/2026-01-02.json", orient="records")
    scores[2].to_csv("m/scores/2026-01-03.csv.gz", index=False)
    scores[3].to_excel("m/scores/2026-01-04.xlsx", index=False)
    Path("m/scores/2026-01-05").mkdir()
    scores[4].to_parquet("m/scores/2026-01-05/part-0.parquet")
    Path("m/scores/.DS_Store").write_text("not a day")
    assert fhat("audit m --budget 12").status == 3
    for number, day in enumerate(days, 1):
        wanted = pd.read_csv(f"m/to-label/2026-01-0{number}.csv", dtype=str).id
        day[day.id.isin(wanted)][["id", "label"]].to_excel(f"m/labelled/2026-01-0{number}.xlsx", index=False)
    assert (fhat("audit m").status, labels_so_far()) == (0, 60)


def test_it_goes_on_in_a_folder_as_the_script_left_it(folder):
    day = model(300)
    for part in ("sent", "to-label", "labelled", "records"):
        (folder / part).mkdir()
    for part in ("scores", "sent"):
        day.drop(columns="label").to_csv(folder / part / "2026-01-01.csv", index=False)
    fhat("estimate m/sent/2026-01-01.csv --time 2026-01-01 --record m/records/2026-01-01.jsonl")
    fhat(
        "plan m/sent/2026-01-01.csv --budget 15 --save m/sent/2026-01-01.json --work-list "
        "m/to-label/2026-01-01.csv"
    )
    shutil.copy("m/to-label/2026-01-01.csv", "m/labelled")
    fill_in("m/labelled/2026-01-01.csv", day)
    fhat("audit m")
    assert labels_so_far() == 15


@pytest.mark.parametrize(
    "name",
    ["scores/notes.txt", "scores/2026-01-01.tsv", "scores/2026-01-01.csv", "labelled/2025-01-01.csv", "sent"],
)
def test_a_file_that_it_cannot_use_is_named_and_ends_it_with_2(folder, name):
    model(300).drop(columns="label").to_csv("m/scores/2026-01-01.csv", index=False)
    assert fhat("audit m").status == 3
    shutil.rmtree(folder / name, ignore_errors=True)
    (folder / name).write_text("score\n0.5\n")
    done = fhat("audit m")
    assert (done.status, Path(name).stem in done.err) == (2, True)


def test_a_folder_of_something_else_is_left_alone():
    Path("other").mkdir()
    assert (fhat("audit other").status, list(Path("other").iterdir())) == (2, [])


def test_a_day_at_another_threshold_is_left_out_and_hides_no_alarm(folder):
    (folder / "fhat.toml").write_text(policy := "require.precision = 0.85\n")
    model().drop(columns="label").to_csv("m/scores/2026-01-01.csv", index=False)
    fhat("audit m")
    pd.read_csv("m/to-label/2026-01-01.csv", dtype=str).assign(label=0).to_csv("m/labelled/2026-01-01.csv")
    assert fhat("audit m").status == 1
    (folder / "fhat.toml").write_text(f"threshold = 0.9\n{policy}")
    shutil.copy("m/scores/2026-01-01.csv", "m/scores/2026-01-02.csv")
    assert fhat("audit m").status == 1
    assert not Path("m/records/2026-01-02.jsonl").exists()
    (folder / "fhat.toml").write_text(policy)
    assert fhat("audit m").status == 1
    assert Path("m/records/2026-01-02.jsonl").exists()


@pytest.mark.parametrize(
    "save",
    [
        lambda table: table.to_csv("m/labelled/2026-01-01.csv", index=False),
        lambda table: table.to_csv("m/labelled/2026-01-01.csv", index=False, sep=";"),
        lambda table: table.to_excel("m/labelled/2026-01-01.xlsx", index=False),
    ],
)
def test_a_list_without_any_label_is_an_error(folder, save):
    model().drop(columns="label").to_csv("m/scores/2026-01-01.csv", index=False)
    assert fhat("audit m").status == 3
    recorded = Path("m/records/2026-01-01.jsonl").read_bytes()
    save(pd.read_csv("m/to-label/2026-01-01.csv", dtype=str))
    assert fhat("audit m").status == 2
    assert Path("m/records/2026-01-01.jsonl").read_bytes() == recorded


def test_clearing_away_the_sent_scores_loses_no_labels():
    Path("scores").mkdir()
    Path("fhat.toml").write_text("require.precision = 0.85\n")
    shutil.copy(ROOT / "examples/data/scores-retrained.csv", "scores/2026-01-01.csv")
    fhat("audit .")
    pd.read_csv("to-label/2026-01-01.csv").assign(label=0).to_csv("labelled/2026-01-01.csv", index=False)
    assert fhat("audit .").status == 1
    for folder in ("sent", "to-label"):
        shutil.rmtree(folder)
    assert fhat("audit .").status == 1


def test_a_day_must_fit_all_earlier_ones_and_not_just_the_first():
    def audit(day, categories, policy=""):
        Path("fhat.toml").write_text("require.precision = 0.85\n" + policy)
        rows = [model(100).drop(columns="label").assign(category=name) for name in categories]
        pd.concat(rows).to_csv(f"scores/2026-01-0{day}.csv", index=False)
        return fhat("audit .").status

    Path("scores").mkdir()
    assert [audit(1, "a"), audit(2, "ab"), audit(3, "ab", "categories.b.threshold = 0.7")] == [3, 3, 2]
    assert not Path("records/2026-01-03.jsonl").exists()


def test_a_day_that_has_random_labels_gets_no_list_to_replace_them(folder):
    policy = Path("m/fhat.toml")
    policy.write_text('sampling = "random"\n' + policy.read_text())
    model().to_csv("m/scores/2026-01-01.csv", index=False)
    fhat("audit m")
    recorded = Path("m/records/2026-01-01.jsonl").read_bytes()
    assert fhat("audit m").status in (0, 1)
    assert not list(Path("m/to-label").iterdir())
    assert Path("m/records/2026-01-01.jsonl").read_bytes() == recorded


def test_another_days_list_is_left_out(folder):
    for day in (1, 2):
        model(seed=day).drop(columns="label").to_csv(f"m/scores/2026-01-0{day}.csv", index=False)
    fhat("audit m")
    pd.read_csv("m/to-label/2026-01-01.csv").assign(label=1).to_csv("m/labelled/2026-01-02.csv", index=False)
    assert fhat("audit m").status == 2
    assert not Path("m/records/2026-01-02.labels").exists()


def test_labels_beside_the_scores_do_not_make_the_list_another_days(folder):
    table = model()
    table.assign(label=table["label"].where(table.index < 40)).to_csv("m/scores/2026-01-01.csv", index=False)
    fhat("audit m")
    listed = pd.read_csv("m/to-label/2026-01-01.csv", dtype=str)[["id"]]
    listed.merge(table[["id", "label"]]).to_csv("m/labelled/2026-01-01.csv", index=False)
    assert fhat("audit m").status != 2


def test_its_advice_names_no_option_or_step_that_it_lacks(folder):
    model(300).drop(columns="label").to_csv(folder / "scores/2026-01-01.csv", index=False)
    done = fhat("audit", folder)
    assert "to-label/" in done.out
    assert "`fhat plan`" not in done.out


def answers(day, words, size=300):
    """Write a day of a model that gives only decisions, and return its table."""
    table = pd.DataFrame({"id": range(size), "decision": np.random.default_rng(day).choice(words, size)})
    table.to_csv(f"m/scores/2026-01-0{day}.csv", index=False)
    return table


def categories():
    found = fhat("trend --format json", *sorted(Path("m/records").glob("*.jsonl"))).json["categories"]
    return {category["name"]: category["labeled"] for category in found}


def test_a_stray_answer_leaves_a_yes_or_no_model_one_category_and_is_told(folder):
    answers(1, ["yes", "no"])
    table = answers(2, ["yes", "no"] * 10 + ["unsure"])
    assert "unsure" in fhat("audit m").err
    listed = pd.read_csv("m/to-label/2026-01-02.csv")
    listed.assign(label=(table["decision"][listed["id"]] == "yes").to_numpy()).to_csv(
        "m/labelled/2026-01-02.csv", index=False
    )
    assert fhat("audit m").status == 0
    assert categories() == {"default": 10}


@pytest.mark.parametrize(
    ("setting", "names"), [('task = "binary"', {"default"}), ('classes = ["yes", "no"]', {"yes", "no"})]
)
def test_a_day_s_words_are_not_taken_for_the_model_s_classes(folder, setting, names):
    answers(1, ["yes", "no", "unsure"])
    assert fhat("audit m").status == 2
    assert not list(Path("m/records").glob("*.jsonl"))
    Path("m/fhat.toml").write_text(f"{setting}\nrequire.precision = 0.5\n")
    assert fhat("audit m").status == 3
    assert categories().keys() == names


def test_a_category_without_labels_gets_a_list_and_another_keeps_its_own(folder):
    Path("m/fhat.toml").write_text('sampling = "random"\nrequire.precision = 0.5\n')
    table = model(200, categories=["a", "b", "c"])
    table.assign(label=table["label"].where(table["category"] != "b")).to_csv(
        "m/scores/2026-01-01.csv", index=False
    )
    fhat("audit m")
    listed = pd.read_csv("m/to-label/2026-01-01.csv")
    listed.assign(label=np.where(listed["category"] == "b", "1", "")).to_csv(
        "m/labelled/2026-01-01.csv", index=False
    )
    assert fhat("audit m").status != 2
    assert categories() == {"a": 200, "b": 10, "c": 200}


def test_labels_that_came_with_the_scores_are_corrected_as_it_says(folder):
    Path("m/fhat.toml").write_text('sampling = "random"\nrequire.precision = 0.5\n')
    table = model(300)
    table.assign(label=0).to_csv("m/scores/2026-01-01.csv", index=False)
    assert fhat("audit m").status == 1
    table.to_csv("m/scores/2026-01-01.csv", index=False)
    (folder / re.search(r"records/\S+\.labels", fhat("audit m").err)[0]).unlink()
    assert (fhat("audit m").status, categories()) == (0, {"default": 300})


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_page_s_list_replaces_none_that_came_meanwhile(folder, ending):
    model(300).drop(columns="label").to_csv("m/scores/2026-01-01.csv", index=False)
    fhat("audit m")
    theirs = folder / f"labelled/2026-01-01.{ending}"
    theirs.write_text("a colleague's labels")
    with pytest.raises(InputError):
        Day(folder, "2026-01-01").hand_in()
    assert [path.read_text() for path in theirs.parent.iterdir()] == ["a colleague's labels"]


def test_many_labels_on_unflagged_items_do_not_replace_a_list_s_on_the_flagged(folder):
    Path("m/fhat.toml").write_text('sampling = "stratified"\nrequire.precision = 0.85\n')
    rows = np.arange(1000)
    table = pd.DataFrame({"id": rows, "score": np.where(rows < 100, 0.9, 0.1), "stratum": rows < 100})
    own = np.select([rows == 0, rows >= 950], ["1", "0"], "")
    both = pd.concat([table.assign(category="a", label=own), table.assign(category="b", label="")])
    both.to_csv("m/scores/2026-01-01.csv", index=False)
    fhat("audit m")
    listed = pd.read_csv("m/to-label/2026-01-01.csv")
    labels = listed["label"].fillna((listed["category"] == "b").astype(int)).astype(int)
    listed.assign(label=labels).to_csv("m/labelled/2026-01-01.csv", index=False)
    assert fhat("audit m").status == 1


@pytest.mark.parametrize(("stray_day", "name"), [(1, "spam"), (2, "default")])
def test_a_stray_answer_beside_words_of_its_own_loses_no_day_and_starts_no_category(folder, stray_day, name):
    Path("m/fhat.toml").write_text('positive = "spam"\nrequire.precision = 0.5\n')
    tables = {day: answers(day, ["spam", "ham", *["unsure"] * (day == stray_day)]) for day in (1, 2)}
    assert fhat("audit m").status == 3
    for day, table in tables.items():
        listed = pd.read_csv(f"m/to-label/2026-01-0{day}.csv")
        said = table["decision"][listed["id"]].replace("unsure", "ham").to_numpy()
        listed.assign(label=said).to_csv(f"m/labelled/2026-01-0{day}.csv", index=False)
    assert (fhat("audit m").status, categories()) == (0, {name: 20})
    assert len(list(Path("m/to-label").iterdir())) == 2


def audited_day(date, day, truth):
    day.to_csv(f"m/scores/{date}.csv", index=False)
    told = fhat("audit m --budget 30").err
    if Path(f"m/to-label/{date}.csv").exists():
        wanted = day.id.isin(pd.read_csv(f"m/to-label/{date}.csv", dtype=str).id)
        day.assign(label=truth)[wanted][["id", "label"]].to_csv(f"m/labelled/{date}.csv", index=False)
    return fhat("audit m").status, told


@pytest.mark.parametrize(
    ("column", "values", "settled"),
    [
        ("threshold", lambda day: 0.01, "threshold = 0.5"),
        ("y_pred", lambda day: (day.score > 0.01) * 1, "threshold = 0.5"),
        ("y_pred", lambda day: (day.score > 0.4) * 1, 'columns.decision = "y_pred"'),
        ("split", lambda day: np.where(day.index % 5, "train", "test"), 'columns.held_out = ""'),
        ("sample_weight", lambda day: 1 + 50 * (day.score < 0.6), 'columns.weight = ""'),
    ],
)
def test_a_day_with_a_second_reading_is_not_vouched_for_until_an_option_settles_it(
    folder, column, values, settled
):
    def run(date, seed):
        day = model(600, seed)
        return audited_day(date, day.drop(columns="label").assign(**{column: values(day)}), day.label)

    status, told = run("2026-01-01", 1)
    assert (status, column in told, list(folder.glob("records/*"))) == (2, True, [])
    (folder / "fhat.toml").write_text(f"require.precision = 0.5\n{settled}\n")
    status, told = run("2026-01-01", 1)
    assert (status, column in told) == (0, False)


def test_users_who_come_back_hold_no_trend_back(folder):
    day = model(600)
    assert (
        audited_day("2026-01-01", day.drop(columns="label").assign(user_id=day.index // 6), day.label)[0] == 0
    )


def test_scores_that_turn_round_raise_the_alarm(folder):
    days = [model(600, seed) for seed in range(3)]
    turned = [day.drop(columns="label").assign(score=1 - day.score) for day in days]
    found = [audited_day(f"2026-01-0{at + 1}", turned[at], day.label)[0] for at, day in enumerate(days)]
    assert found[-1] == 1
