import shlex
import sys

import pytest

from fhat.words.shell import command_line


@pytest.mark.parametrize(
    ("word", "written"),
    [
        (r"C:\data\scores.csv", r"C:\data\scores.csv"),
        ("Jo's scores.csv", '"Jo\'s scores.csv"'),
        ("f1=0.8,recall=0.9", '"f1=0.8,recall=0.9"'),
        ("R&D", '"R&D"'),
        ("", '""'),
        ('say "no"', '"say ""no"""'),
        ("my folder\\", r'"my folder\\"'),
    ],
)
def test_a_word_is_quoted_for_the_systems_own_shell(monkeypatch, word, written):
    monkeypatch.setattr(sys, "platform", "linux")
    assert shlex.split(command_line(["fhat", word])) == ["fhat", word]
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(["fhat", word]) == f"fhat {written}"
