"""Users' text stays text in a terminal, in JSON and in a spreadsheet."""

import csv
import io
import json
import unicodedata
from contextlib import redirect_stdout

from hypothesis import example, given
from hypothesis import strategies as st

from swkeys.cli.output import echo, print_csv, print_json, print_jsonl, print_table

HOSTILE = "\x1b]0;title\x07\x9b2J\u202eright to left\r\nnext\ud800"


def printed(show, *arguments):
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)) as stream:
        show(*arguments)
    return stream.buffer.getvalue().decode()


@given(st.text())
@example(HOSTILE)
def test_no_control_character_is_printed(text):
    outputs = [printed(echo, text), printed(print_jsonl, [text]), printed(print_table, [text], [])]
    for output in outputs:
        assert output.endswith("\n")
        assert not any(unicodedata.category(c) in ("Cc", "Zl", "Zp") or c == "\u202e" for c in output[:-1])


@given(st.text())
@example(HOSTILE)
def test_json_keeps_the_text_exactly(text):
    assert json.loads(printed(print_json, {text: [text]})) == {text: [text]}


def test_columns_line_up_with_wide_characters():
    table = printed(print_table, ["tag", "weight"], [["日本語", 0.5], ["graph", None], ["a", 12]])
    assert table.splitlines() == ["tag     weight", "日本語   0.500", "graph", "a           12"]


def test_a_sheet_gets_no_formula():
    rows = csv.reader(io.StringIO(printed(print_csv, ["a", "b", "c"], [["=1+1", "\t@x", -2]])))
    assert list(rows) == [["a", "b", "c"], ["'=1+1", "' @x", "-2"]]
