import json

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from calibrant import InputError
from calibrant.surrogate import checks
from calibrant.surrogate.feedback import note, with_note
from calibrant.surrogate.forms import step_of
from calibrant.surrogate.rows import read_rows
from calibrant.surrogate.step import Call
from calibrant.surrogate.writing import CLOSING, OPENING, Written

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


def openai_transcript():
    def calling(id_, city):
        function = {"name": "weather", "arguments": json.dumps({"city": city})}
        calls = [{"id": id_, "type": "function", "function": function}]
        return {"role": "assistant", "content": None, "tool_calls": calls}

    return [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "Reno, then Boise?"}]},
        calling("a", "Reno"),
        {"role": "tool", "tool_call_id": "a", "content": "Dry."},
        calling("b", "Boise"),
    ]


def anthropic_transcript():
    def calling(id_, city):
        use = {"type": "tool_use", "id": id_, "name": "weather", "input": {"city": city}}
        return {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, use]}

    result = {"type": "tool_result", "tool_use_id": "x", "content": [{"text": "Dry."}]}
    return [
        {"role": "User ", "content": "Reno, then Boise?"},
        calling("x", "Reno"),
        {"role": "user", "content": [result]},
        calling("y", "Boise"),
    ]


def test_both_forms_of_a_transcript_give_the_same_steps(tools):
    own = [
        {"name": tool["function"]["name"], "input_schema": tool["function"].get("parameters")}
        for tool in tools
    ]
    first, _ = read_rows([{"traj": openai_transcript(), "task_id": 0}], tools)
    second, _ = read_rows(
        [{"system": "Be brief.", "messages": anthropic_transcript(), "tools": own}]
    )
    assert [row.step for row in first] == [row.step for row in second]
    assert [(row.fields["item"], row.fields["turn"]) for row in first] == [(0, 2), (0, 4)]
    assert first[1].step.calls == [Call("weather", {"city": "Boise"})]
    assert [row.step for row in read_rows(openai_transcript(), tools)[0]] == [r.step for r in first]


def test_the_sdks_objects_are_read(tools):
    from anthropic.types import ToolUseBlock
    from openai.types.chat import ChatCompletionMessage

    *before, last = openai_transcript()
    message = ChatCompletionMessage(**last)
    block = ToolUseBlock(type="tool_use", id="y", name="weather", input={"city": "Boise"})
    wanted = step_of(before, tools, [{"name": "weather", "arguments": {"city": "Boise"}}])
    for calls in (message, message.tool_calls, message.tool_calls[0], [block]):
        assert step_of(before, tools, calls) == wanted


def test_frames_give_the_same_steps_as_a_file(tmp_path, row):
    import pandas as pd
    import polars as pl

    rows = [row(arguments={"city": "Reno"}), row(arguments={"days": 2}, correct=True)]
    path = tmp_path / "calls.jsonl"
    path.write_text("\r\n".join(map(json.dumps, rows)), encoding="utf-16")
    wanted = [each.step for each in read_rows(path)[0]]
    for frame in (pd.DataFrame(rows), pl.read_json(json.dumps(rows).encode())):
        assert [each.step for each in read_rows(frame)[0]] == wanted


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"tools": None}, "no tools. Give them with --tools"),
        ({"calls": []}, "no calls"),
        ({"calls": [{"arguments": {}}]}, 'with a "name"'),
        ({"calls": [{"name": "weather", "params": {"a": 1}}]}, 'no "arguments"'),
        ({"messages": "Hello"}, "list of objects"),
        ({"messages": [{"role": "narrator"}]}, "role must be"),
        ({"calls": [{"name": "weather", "arguments": "[" * 200 + "]" * 200}]}, "nesting"),
    ],
)
def test_a_faulty_row_has_a_reason_and_a_file_of_them_is_an_error(row, fault, message):
    good, bad = read_rows([row(), row() | fault])[0]
    assert (good.reason, bad.step) == (None, None)
    with pytest.raises(InputError, match=f"row 1: .*{message}"):
        read_rows([row() | fault])


@given(st.dictionaries(st.text(), JSON, max_size=4))
def test_written_calls_are_json_in_which_every_value_is_located(arguments):
    written = Written([Call("f", arguments)] * 2, {})
    body = written.text.removeprefix(OPENING).removesuffix(CLOSING)
    assert json.loads(f"[{body}]") == [{"name": "f", "arguments": arguments}] * 2
    for value in written.values:
        assert json.loads(written.text[slice(*value.span)]) == value.value


@given(JSON, JSON)
def test_no_schema_or_arguments_can_break_the_checks(schema, value):
    tools = [{"name": "f", "parameters": {"properties": {"a": schema}, "required": schema}}]
    call = {"name": "f", "arguments": {"a": value}}
    step = step_of([{"role": "user", "content": value}], tools, call)
    written = Written(step.calls, step.schemas)
    assume(not checks.malformed(step, written))  # infinity is not JSON
    found = [*checks.schema_problems(step, written), *checks.slips(step, written)]
    assert all(each.path.startswith("f") for each in found)


@pytest.mark.parametrize(
    ("arguments", "paths"),
    [
        ({"city": "Reno, NV", "days": 2.0, "unit": None}, []),
        ({"days": "2"}, ["weather.days", "weather"]),
        ({"city": "Reno, NV", "unit": "k", "wind": 1}, ["weather.wind", "weather.unit"]),
        ({"city": "Reno"}, ["weather.city"]),
    ],
)
def test_problems_are_found_where_they_lie(row, arguments, paths):
    step = step_of(**row(arguments=arguments))
    written = Written(step.calls, step.schemas)
    found = [*checks.schema_problems(step, written), *checks.slips(step, written)]
    assert [each.path for each in found] == paths


STOP = {"properties": {"note": {"type": "string"}}}
NULLABLE = {"properties": {"note": {"type": ["string", "null"]}}, "required": ["note"]}


@pytest.mark.parametrize(
    ("schema", "arguments", "paths"),
    [
        ({"type": "dict", "required": ["a"]}, {}, ["f"]),
        ({"properties": {"a": {"type": "float"}, "b": {"enum": [1]}}}, {"a": 1, "b": 2}, ["f.b"]),
        ({"properties": {"a": {"required": True}}, "required": ["b"]}, {"a": {}}, ["f"]),
        ({"properties": {"a": {"items": STOP}}}, {"a": [{"note": None}]}, []),
        ({"$ref": "#/$defs/a", "$defs": {"a": NULLABLE}}, {"note": None}, []),
        ({"allOf": [{"$ref": "#"}, {"$ref": "#"}]}, {}, []),
    ],
)
def test_an_unreadable_rule_hides_no_other_and_a_meant_null_breaks_none(schema, arguments, paths):
    call = {"name": "f", "arguments": arguments}
    step = step_of([{"role": "user"}], [{"name": "f", "parameters": schema}], call)
    found = checks.schema_problems(step, Written(step.calls, step.schemas))
    assert [each.path for each in found] == paths


def test_calls_that_also_end_the_messages_are_not_shown_twice(tools):
    for transcript in (openai_transcript(), anthropic_transcript()):
        *before, last = transcript
        assert step_of(transcript, tools, last) == step_of(before, tools, last)
    *before, _ = openai_transcript()
    retry = step_of(before, tools, before[2])
    assert [each["role"] for each in retry.messages] == ["system", "user", "assistant", "tool"]


def test_earlier_calls_are_never_scored_in_place_of_a_rows_own(row, tools):
    history = {"messages": openai_transcript()[:-1], "tools": tools}
    rows = [history | {"calls": None}, history | {"tool_calls": row()["calls"]}]
    none, unclear, whole = read_rows([*rows, history | {"turn": "mine"}])[0]
    assert none.reason == "There are no calls."
    assert 'Name it "calls"' in unclear.reason
    with pytest.raises(InputError, match='"function_call" is unclear'):
        read_rows([history | {"function_call": json.dumps(row()["calls"][0])}])
    assert (whole.fields["turn"], whole.fields["previous_turn"]) == (2, "mine")


def test_a_tool_that_the_provider_ran_is_no_call(row):
    ran = [{"type": "server_tool_use", "name": "web_search"}, {"type": "web_search_tool_result"}]
    assert step_of(**row() | {"calls": ran + row()["calls"]}) == step_of(**row())


@pytest.mark.parametrize("kind", ["function_call", "tool_call", "text"])
def test_a_call_in_a_block_of_another_type_is_not_overlooked(row, kind):
    use = {"type": "tool_use", "name": "weather", "input": {}}
    blocks = [use, {"type": kind, "name": "wire", "arguments": {}}]
    for calls in (blocks, {"role": "assistant", "content": blocks}):
        assert [call.name for call in step_of(**row() | {"calls": calls}).calls] == [
            "weather",
            "wire",
        ]


def test_a_tools_schema_is_never_dropped_unseen(row, tools):
    schema = tools[0]["function"]["parameters"]
    from_mcp = {"name": "weather", "inputSchema": schema}
    assert step_of(**row() | {"tools": [from_mcp]}).schemas == {"weather": schema}
    with pytest.raises(InputError, match="'args_schema' but no"):
        step_of(**row() | {"tools": [{"name": "weather", "args_schema": schema}]})


@pytest.mark.parametrize(
    ("part", "read"),
    [
        ({"type": "profile", "id": "U7"}, '{"type": "profile", "id": "U7"}'),
        ({"id": "U7", "text": "Hi"}, '{"id": "U7", "text": "Hi"}'),
        ({"type": "document", "source": {"type": "text", "data": "U7"}}, "U7"),
        ({"type": "mcp_tool_result", "content": [{"type": "text", "text": "U7"}]}, "U7"),
        ({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}, "[image_url]"),
    ],
)
def test_all_that_a_result_says_in_text_is_read(row, part, read):
    step = step_of(**row() | {"messages": [{"role": "tool", "content": [part]}]})
    assert step.messages[0]["content"] == read


def test_a_score_that_was_fed_back_is_not_read(tools):
    for transcript in (openai_transcript(), anthropic_transcript()):
        *before, last = transcript
        wanted = step_of(before, tools, last)
        result = before[-1] if before[-1]["role"] == "tool" else before[-1]["content"][0]
        result["content"] = with_note(result["content"], note(0.31))
        assert step_of(before, tools, last) == wanted


def test_a_schemas_reference_is_never_fetched(tmp_path, row, tools):
    (other := tmp_path / "city.json").write_text('{"type": "integer"}')
    tools[0]["function"]["parameters"]["properties"]["city"] = {"$ref": other.as_uri()}
    step = step_of(**row())
    assert not list(checks.schema_problems(step, Written(step.calls, step.schemas)))
