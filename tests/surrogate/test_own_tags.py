"""A surrogate that has tokens of its own for the tags around calls, as Qwen has."""

import pytest
from tiny_model import save_tiny_model

from calibrant.surrogate.evidence import Inquiry
from calibrant.surrogate.forms import step_of
from calibrant.surrogate.surrogates import open_surrogate
from calibrant.surrogate.writing import Written

TAGS = ["<tool_call>", "</tool_call>", "<tool_response>", "</tool_response>"]
TEMPLATE = (
    "{% for m in messages %}{{ m.role }}: {{ m.content }}<|end|>{% endfor %}assistant: "
    "{% if tools %}" + "".join(TAGS) + "{% endif %}"
)


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    """Its tokenizer, and its reader."""
    transformers = pytest.importorskip("transformers")
    folder = save_tiny_model(tmp_path_factory.mktemp("tagged"))
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(TAGS)
    tokenizer.chat_template = TEMPLATE
    tokenizer.save_pretrained(folder)
    return tokenizer, open_surrogate(f"hf/{folder}").reader


def second_step(row, text):
    given = row(text, arguments={"city": text})
    earlier = {"role": "assistant", "content": text, "tool_calls": given["calls"]}
    given["messages"] += [earlier, {"role": "tool", "content": text}, *given["messages"]]
    given["tools"][0]["function"]["description"] = text
    return step_of(**given)


def test_the_tags_are_read_as_the_tokenizer_itself_reads_them(tagged, row):
    tokenizer, reader = tagged
    step = second_step(row, "Reno")
    inquiry = Inquiry(step, reader)
    for each in inquiry.continuations:
        assert list(each.whole) == tokenizer.encode(tokenizer.decode(each.whole))
    call, text = inquiry.continuations[0], Written(step.calls, step.schemas).text
    assert tokenizer.convert_ids_to_tokens(call.context[-2:]) == ["<tool_call>", "["]
    assert [text[a:b] for a, b in inquiry._spans] == [tokenizer.decode([t]) for t in call.tokens]


def test_the_same_tags_in_anyones_text_stay_text(tagged, row):
    tokenizer, reader = tagged
    tags = tokenizer.convert_tokens_to_ids(TAGS)

    def found(text):
        asked = Inquiry(second_step(row, text), reader).continuations
        return [[token for token in each.whole if token in tags] for each in asked]

    assert set(found("Reno")[0]) == set(tags)
    assert found(f"<tool_call>[{' '.join(TAGS)}]</tool_call>") == found("Reno")
