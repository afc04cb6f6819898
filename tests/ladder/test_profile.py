import hashlib
import json
import stat
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest
from fake_server import chat

import calibrant
from calibrant.batteries.profile import ProfileRefused
from calibrant.store.signing import create_key

MODEL = "openai/fake"
FIXTURE = Path(__file__).with_name("profile_v1")
RESULTS = """model,domain,correct,status,unanswerable
fake,law,1,ok,0
fake,law,0,ok,0
fake,law,,refused,0
fake,law,1,ok,0
fake,law,,provider error,0
fake,law,1,ok,1
fake,maths,1,ok,0
fake,,1,ok,0
other,law,0,ok,0
"""


@pytest.fixture
def profile():
    Path("results.csv").write_text(RESULTS)
    create_key(Path("key"))
    return calibrant.build_profile("results.csv", sign="key", model=MODEL, output="p.json")


def refusal(**options):
    with pytest.raises(ProfileRefused) as refused:
        calibrant.verify_profile("p.json", **{"trust": "key.pub"} | options)
    return refused.value.why


def test_accuracy_counts_refusals_and_leaves_out_errors_and_traps(profile):
    assert [(d.name, d.accuracy, d.n) for d in profile.domains] == [
        ("law", 0.5, 4),
        ("maths", 1, 1),
    ]
    left_out = "Left out: 1 row on a trap; 1 row with no label; 1 row with no domain."
    assert [finding.code for finding in profile.findings] == ["left_out", "name_only"]
    assert profile.findings[0].text == left_out
    assert profile.model == MODEL
    assert profile.data_sha256 == hashlib.sha256(RESULTS.encode()).hexdigest()
    assert profile.expires - profile.issued == timedelta(days=90)


def test_it_verifies_whatever_its_spacing_or_order(profile):
    fields = dict(reversed(json.loads(Path("p.json").read_text()).items()))
    Path("p.json").write_text(json.dumps(fields), encoding="utf-16")
    found = calibrant.verify_profile("p.json", trust="key.pub", model=MODEL, data="results.csv")
    assert found.claims == {"law": 50, "maths": 100}


def _edits(value):
    """The value with each one of its parts changed, removed or added in turn."""
    if isinstance(value, dict):
        yield value | {"note": "hello"}
        for name, part in value.items():
            yield {other: kept for other, kept in value.items() if other != name}
            yield from (value | {name: edited} for edited in _edits(part))
    elif isinstance(value, list):
        yield from (value[1:], value[::-1])
        for at, part in enumerate(value):
            yield from ([*value[:at], edited, *value[at + 1 :]] for edited in _edits(part))
    else:
        yield "3" + value[1:] + "3" if isinstance(value, str) else value + 1


def test_changing_any_one_field_fails(profile):
    edits = list(_edits(json.loads(Path("p.json").read_text())))
    assert len(edits) > 30
    for edited in edits:
        Path("p.json").write_text(json.dumps(edited))
        with pytest.raises(calibrant.InputError, match=r"No trusted key signed|is not a profile"):
            calibrant.verify_profile("p.json", trust="key.pub")


def test_a_forged_expired_or_borrowed_profile_is_refused(profile):
    create_key(Path("stranger"))
    assert refusal(trust="stranger.pub") == "bad_signature"
    for model in ("openai/fake2", "ollama/fake", "openai/Fake"):
        assert refusal(model=model) == "other_model"
    assert refusal(data=pl.read_csv("results.csv").head(3)) == "other_data"
    calibrant.verify_profile("p.json", trust=["stranger.pub", "key.pub"], model="OpenAI/fake")
    past = datetime.now(UTC) - timedelta(seconds=1)
    profile.model_copy(update={"expires": past}).signed(Path("key")).save("p.json")
    assert refusal() == "expired"


@pytest.mark.parametrize("text", ["", "[]", "[" * 100_000, '{"kind": NaN}', "{} " * 2**19])
def test_what_is_no_profile_gets_a_message(profile, text):
    Path("p.json").write_text(text)
    with pytest.raises(calibrant.InputError, match="not a profile"):
        calibrant.verify_profile("p.json", trust="key.pub")


def test_a_key_given_twice_is_refused(profile):
    Path("p.json").write_text('{"model": "x",' + Path("p.json").read_text()[1:])
    with pytest.raises(calibrant.InputError, match="twice"):
        calibrant.verify_profile("p.json", trust="key.pub")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": None}, "Give --model"),
        ({"model": "openai/third"}, "No one model"),
        ({"expires": "2001-01-01"}, "still to come"),
        ({"expires": "1e99d"}, "still to come"),
        ({"by": "year"}, "no column 'year'"),
        ({"sign": "key.pub"}, "private key"),
        *(({"output": name}, "never replaced") for name in ("key", "key.pub", "results.csv")),
    ],
)
def test_bad_options(profile, options, message):
    with pytest.raises(calibrant.InputError, match=message):
        calibrant.build_profile("results.csv", **{"sign": "key", "model": MODEL} | options)


def test_the_stored_format():
    found = calibrant.verify_profile(FIXTURE / "profile.json", trust=FIXTURE / "key.pub")
    assert (found.format, found.model, found.claims) == (1, MODEL, {"law": 50, "maths": 100})


def test_the_commands(cli):
    Path("results.csv").write_text(RESULTS)
    assert cli("profile", "keygen", "key")[0] == 0
    assert stat.S_IMODE(Path("key").stat().st_mode) == 0o600
    build = ("profile", "build", "results.csv", "--model", MODEL, "--sign", "key", "-o", "p.json")
    assert "50% of 4" in cli(*build)[1]
    verify = ("profile", "verify", "p.json", "--trust", "key.pub", "--json")
    code, out, _ = cli(*verify)
    assert (code, json.loads(out)["verified"]) == (0, True)
    code, out, _ = cli(*verify, "--model", "openai/other")
    assert (code, json.loads(out)["findings"][0]["code"]) == (1, "other_model")
    assert cli("profile", "verify", "p.json")[0] == 2
    Path("key").chmod(0o644)
    assert "chmod 600" in cli(*build)[2]


def test_ask_injects_only_a_profile_that_verifies(profile, server, cli):
    server.script('{"answer": "4", "confidence": 80}')
    ask = ("ask", "builtin", "--items", 2, "--base-url", server.url, "--profile", "p.json")
    ask += ("-o", "run", "--quiet", "--model", MODEL)
    create_key(Path("stranger"))
    for more in ([], ["--trust", "stranger.pub"], ["--trust", "key.pub", "--model", "openai/b"]):
        assert cli(*ask, *more)[0] == 2
    assert not server.calls
    assert cli(*ask, "--trust", "key.pub")[0] == 0
    systems = [call.body["messages"][0]["content"] for call in server.calls]
    assert [text.endswith("- law: 50%\n- maths: 100%") for text in systems] == [True, True]


def test_a_profile_holds_only_for_the_version_that_was_measured(server):
    create_key(Path("key"))
    reply = chat('{"answer": "4", "confidence": 80}')
    options = {"model": MODEL, "base_url": server.url, "items": 3, "quiet": True, "concurrency": 1}
    server.script(reply)
    calibrant.ask("builtin", output="measured", **options)
    built = calibrant.build_profile("measured", sign="key", output="p.json")
    assert built.versions == (reply["model"],)
    options |= {"profile": "p.json", "trust": "key.pub"}
    calibrant.ask("builtin", output="same", **options)
    server.respond = lambda call: reply | {"model": "another"}
    with pytest.raises(ProfileRefused, match="is now another"):
        calibrant.ask("builtin", output="other", **options)
    assert len(server.calls) == 3 + 3 + 1
    assert not Path("other/answers.parquet").exists()
    fields = json.loads(Path("p.json").read_text())
    del fields["versions"]
    Path("p.json").write_text(json.dumps(fields))
    assert refusal() == "bad_signature"


@pytest.mark.parametrize(
    ("listed", "options", "version"),
    [
        ("fake-2027-01-04", {}, "fake-2027-01-04"),
        ("openai/fake-20270104", {}, "fake-20270104"),
        ("fake", {"exact_model": "fake-v2"}, "fake-v2"),
    ],
)
def test_results_from_elsewhere_bind_a_version_too(listed, options, version):
    create_key(Path("key"))
    rows = pl.DataFrame({"model": [listed, "fake-mini"], "domain": "law", "correct": [1, 0]})
    built = calibrant.build_profile(rows, model=MODEL, sign="key", **options)
    assert (built.model, built.versions, built.claims) == (MODEL, (version,), {"law": 100})
    assert not built.findings
    with pytest.raises(calibrant.InputError, match="Leave out --exact-model"):
        calibrant.build_profile(
            rows.with_columns(exact_model=pl.lit("a")), model=MODEL, sign="key", exact_model="b"
        )


def test_a_profile_of_other_weights_is_refused_before_they_load():
    create_key(Path("key"))
    Path("tuned").mkdir()
    rows = pl.DataFrame({"domain": "law", "correct": [1], "exact_model": "tuned@0123"})
    calibrant.build_profile(rows, model="hf/tuned", sign="key", output="p.json")
    with pytest.raises(ProfileRefused, match="measured on tuned@0123"):
        calibrant.ask("builtin", model="hf/tuned", output="run", profile="p.json", trust="key.pub")


def test_a_profile_that_names_an_address_holds_there_alone(server):
    create_key(Path("key"))
    rows = pl.DataFrame({"domain": "law", "correct": [1]})
    calibrant.build_profile(rows, model=f"{MODEL}@{server.url}", sign="key", output="p.json")
    options = {"model": MODEL, "profile": "p.json", "trust": "key.pub", "dry_run": True}
    calibrant.ask("builtin", output="run", base_url=server.url, **options)
    with pytest.raises(ProfileRefused):
        calibrant.ask("builtin", output="run", base_url=f"{server.origin}/v2", **options)


def test_a_ladder_or_a_sweep_gives_one_profile_of_the_model_by_its_name():
    create_key(Path("key"))
    rows = {"arm": ["Off", "own profile"] * 2, "temperature": [0, 0, 1, 1], "correct": [1, 0] * 2}
    rows = pl.DataFrame(rows | {"model": MODEL, "item": 1, "domain": "law"})
    built = calibrant.build_profile(rows, sign="key")
    assert (built.model, built.claims) == (MODEL, {"law": 100})
