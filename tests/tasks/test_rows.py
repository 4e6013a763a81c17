import csv
import gzip
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satdyn.errors import UserError
from satdyn.tasks.rows import read_rows

ROWS = [
    {"id": "007", "response": 'a, "b"; c\nd\u2028e\x85é'},
    {"id": "None", "response": "NA"},
]
BODY = '007,"a, ""b""; c\nd\u2028e\x85é"\nNone,NA\n'
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
FILES = {
    "plain.jsonl": LINES,
    "windows.jsonl": "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"),
    "lines.json": LINES,
    "lines.txt": LINES,
    "pretty.jsonl": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "array.json": json.dumps(ROWS, indent=1),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "pandas.json": pd.DataFrame(ROWS).to_json(),
    "lists.json": json.dumps(pd.DataFrame(ROWS).to_dict("list")),
    "plain.csv": "id,response\n" + BODY,
    "excel.csv": ("\ufeffsep=,\n ID , Response,\n,,\n" + BODY).replace("\n", "\r\n"),
    "titled.csv": "Responses, by run\n\nid,response\n" + BODY,
    "joined.csv": "id,response\n" + BODY.replace("None", "id,response\nNone"),
    "semicolons.csv": pd.DataFrame(ROWS).to_csv(sep=";"),
    "tabs.tsv": pd.DataFrame(ROWS).to_csv(sep="\t", index=False),
}


def read(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return [row.values for row in read_rows(path, ["Response"])]


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, name):
    assert read(tmp_path / name, FILES[name]) == ROWS


@pytest.mark.parametrize("name", ["plain.jsonl", "array.json", "excel.csv", "lines.txt"])
def test_gzip(tmp_path, name):
    assert read(tmp_path / f"{name}.gz", gzip.compress(FILES[name].encode())) == ROWS


def test_a_typed_row_may_leave_its_last_cells_out(tmp_path):
    assert read(tmp_path / "a.csv", "response,id\nx\ny,2") == [
        {"response": "x"},
        {"response": "y", "id": "2"},
    ]


def test_parquet_is_known_by_its_content(tmp_path):
    assert read(tmp_path / "rows", pd.DataFrame(ROWS).to_parquet()) == ROWS


def test_a_lone_row_with_a_chat_is_not_taken_for_a_wrapper(tmp_path):
    row = {"response": "x", "messages": [{"role": "user", "content": "y"}]}
    assert read(tmp_path / "one.json", json.dumps(row, indent=2)) == [row]


def test_long_cells_big_numbers_and_half_surrogates(tmp_path):
    assert (
        read(tmp_path / "a.csv", f"response\n{'x' * 2_000_000}\n")[0]["response"].count("x") > 1e6
    )
    line = json.dumps({"response": "cut \ud83d, whole 😀", "answer": 10**30 + 1})
    expected = {"response": "cut \ufffd, whole 😀", "answer": 10**30 + 1}
    assert read(tmp_path / "a.jsonl", line) == [expected]


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r")), min_size=1))
def test_any_text_survives_csv(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "response"), *enumerate(texts)])
    assert [row.values["response"] for row in read_rows(path, ["response"])] == texts


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", LINES + '{"response": "cut\n' + LINES, "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", LINES + "\n7\n", "line 4: a row must be an object"),
        ("a.jsonl", LINES + '{"text": ""}', r"line 3: no column 'response' \(found: text\)"),
        ("a.json", "[" * 100_000, "too deep"),
        ("a.csv", "id,response\n" + BODY + "1,2,3\n", "line 5: 3 cells under a header of 2"),
        ("a.csv", "id,response\n" + BODY + '1,"cut\n2,x\n', "line 5: broken quoting"),
        ("a.csv", "id;text\n1;2\n", r"line 1: no column 'response' \(found: id, text\)"),
        ("a.csv", "response,Response\n1,2\n", "two columns are named 'response'"),
        ("a.csv", "response\né\n".encode("utf-16"), "not UTF-8"),
        ("a.csv", "response,id\nx,1\nThe answer i", "line 3: the file ends in mid-row"),
        ("a.jsonl.gz", gzip.compress(LINES.encode(), mtime=0)[:-9], "not a whole gzip file"),
        ("a.parquet", b"PAR1 and no more", "not a whole Parquet file"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(tmp_path, name, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path / name, text)
