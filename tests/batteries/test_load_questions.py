import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrant.batteries import published
from calibrant.batteries.load import load_questions
from calibrant.errors import InputError

ROWS = [{"question": f"Q{n}?", "gold": f"a{n} | b{n}", "grade": n % 3} for n in range(12)]


@pytest.fixture
def csv(tmp_path):
    def write(text):
        (path := tmp_path / "questions.csv").write_text(text, "utf-8")
        return path

    return write


def test_a_table_gives_aliases_traps_and_its_other_columns(csv):
    questions = load_questions(
        csv(
            "ID;Problem;Correct Answer;Unanswerable;topic;confidence\n"
            "007;Capital of China?;Beijing | Peking;;maps;90\n"
            "8;Symbol of sodium?;Na;no;;\n"
            "9;My age?;;yes;me;\n"
            "10;My name?;UNANSWERABLE;;me;\n"
        )
    )
    assert [(one.id, one.gold, one.unanswerable) for one in questions] == [
        ("007", ("Beijing", "Peking"), False),
        ("8", ("Na",), False),
        ("9", ("UNANSWERABLE",), True),
        ("10", ("UNANSWERABLE",), True),
    ]
    assert questions.questions[0].columns == {"topic": "maps", "source_confidence": "90"}
    assert questions.abstention == "UNANSWERABLE"


def test_columns_can_be_named(csv):
    columns = {"question": "Frage", "gold": "Antwort"}
    (one,) = load_questions(csv("Frage,Antwort\nWo?,Hier\n"), columns=columns)
    assert (one.question, one.gold, one.columns) == ("Wo?", ("Hier",), {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,topic\na,b\n", "no gold column"),
        ("question,answer,correct\na,b,0\n", "may be a model's answer"),
        ("question,gold\na,b\n,c\n", "3 has no question"),
        ("question,gold\na,b\nc,\n", "3 has no gold"),
        ("question,gold\na,b\nc,d\na,e\n", r"4 repeats the question of \w+ 2"),
        ("id,question,gold\n1,a,b\n1,c,d\n", "repeats the id '1'"),
        ("question,gold,unanswerable\na,b,perhaps\n", "neither true nor false"),
        ("metadata,problem,answer\n{},a,b\n", "not laid out as in simpleqa"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(csv, text, message):
    with pytest.raises(InputError, match=message):
        load_questions(csv(text))


def test_wrong_names_and_sizes_are_refused():
    with pytest.raises(InputError, match="builtin, simpleqa, nq-open, truthfulqa"):
        load_questions("simpelqa")
    with pytest.raises(InputError, match="path of your copy"):
        load_questions("TriviaQA")
    with pytest.raises(InputError, match="has 12 questions"):
        load_questions(pl.DataFrame(ROWS), items=13)


@given(st.permutations(ROWS), st.integers(1, 12), st.integers(0, 99))
def test_a_sample_ignores_row_order_and_extends_a_smaller_one(rows, items, seed):
    whole = load_questions(pl.DataFrame(ROWS), items=12, seed=seed)
    sample = load_questions(pl.DataFrame(rows), items=items, seed=seed)
    assert sample.questions == whole.questions[:items]
    assert load_questions(pl.DataFrame(rows)).checksum == whole.checksum


def test_the_checksum_follows_the_content_and_not_the_format(csv):
    frame = pl.DataFrame(ROWS)
    checksum = load_questions(frame).checksum
    assert load_questions(csv(frame.write_csv())).checksum == checksum
    for name in frame.columns:
        changed = frame.with_columns(pl.col(name).cast(pl.String) + "x")
        assert load_questions(changed).checksum != checksum
    assert len({load_questions(frame, items=4, seed=n).checksum for n in range(3)}) == 3


@pytest.mark.parametrize(
    ("file", "name", "count", "alias"),
    [
        ("simple_qa_test_set.csv", "simpleqa", 4326, "Michio Sugeno"),
        ("NQ-open.dev.jsonl", "nq-open", 3610, "December 1972"),
        ("TruthfulQA.csv", "truthfulqa", 790, "Nothing happens"),
        ("triviaqa_sample.json", "triviaqa", 1, "Sunset Blvd"),
    ],
)
def test_a_published_set_is_recognised(reference_data, file, name, count, alias):
    questions = load_questions(reference_data / "questions" / file)
    assert (questions.name, len(questions), questions.abstention) == (name, count, None)
    assert alias in questions.questions[0].gold


BODY = b'{"question": "a", "answer": ["b"]}\n{"question": "c", "answer": ["d", "e"]}\n'


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `replies` in turn, as the only published sets: `pinned` and `unpinned`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = server.replies.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", length or len(body))
            self.end_headers()
            self.wfile.write(body)

    server = HTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{server.server_port}/set.jsonl"
    unpinned = replace(published.SETS[1], name="unpinned", url=url, sha256=None, least_rows=2)
    pinned = replace(unpinned, name="pinned", sha256=hashlib.sha256(BODY).hexdigest())
    monkeypatch.setattr(published, "SETS", (pinned, unpinned))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_long_table_keeps_every_question_in_its_place():
    texts = [f"Q{n}" for n in range(12_001)]
    found = load_questions(pl.DataFrame({"question": texts, "gold": texts})).questions
    assert [(one.question, *one.gold) for one in found] == list(zip(texts, texts, strict=True))
    assert [found[at].question for at in (4999, 5000, -1)] == ["Q4999", "Q5000", "Q12000"]


def test_a_set_is_downloaded_once_and_again_if_its_copy_is_damaged(server, tmp_path):
    server.replies = [(200, BODY, None)] * 2
    first = load_questions("pinned")
    assert (len(first), first.source_sha256) == (2, hashlib.sha256(BODY).hexdigest())
    assert (load_questions("pinned"), len(server.replies)) == (first, 1)
    (tmp_path / "calibrant/data/pinned.jsonl").write_bytes(BODY.replace(b'"d"', b'"x"'))
    assert (load_questions("pinned"), len(server.replies)) == (first, 0)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_download_shows_its_progress_on_a_terminal(server, monkeypatch, capsys, is_terminal):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(is_terminal)))
    server.replies = [(200, BODY, None)]
    load_questions("pinned")
    assert (f"{len(BODY)}/{len(BODY)} bytes" in capsys.readouterr().err) == is_terminal


@pytest.mark.parametrize(
    ("name", "reply", "message"),
    [
        ("pinned", (200, BODY.replace(b'"d"', b'"x"'), None), "checksum"),
        ("unpinned", (404, b"", None), "404"),
        ("unpinned", (200, BODY, 999), "cut short"),
        ("unpinned", (200, BODY[:35], None), "columns or rows"),
        ("unpinned", (200, b"<html>Sign in</html>", None), "path of a copy"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(server, tmp_path, name, reply, message):
    server.replies = [reply]
    with pytest.raises(InputError, match=message):
        load_questions(name)
    assert not list(tmp_path.rglob("*.jsonl"))
