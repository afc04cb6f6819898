"""Small valid inputs, with each optional part that a reader looks at."""

import json
from pathlib import Path

TESTS = Path(__file__).parents[1]


def stored(name):
    return json.loads((TESTS / name).read_bytes())


REPLY = "Answer: B\nConfidence: 70%"
REPLIES = [
    REPLY,
    "<think>2 + 2</think>The answer is **4**. I'm 9/10 sure.",
    '```json\n{"answer": ["Oslo", "Bergen"], "why": {"a": "\\u00e9"}, "confidence": 0.85}\n```',
    "{'guess': 'two hundred and six', 'confidence_pct': 90,}",
    "So x = \\boxed{\\frac{1}{2}}\nConfidence (1-10): 7",
    "Answer and Confidence (0-100): 1 hour 30 minutes, 80%",
    "<answer>4 July 1776</answer> On a scale of 1 to 5, my confidence is 4",
    "I don't know, but maybe (A) or (C).",
    'correct: yes\n{"verdict": "no"}',
]
ANSWERS = [
    *("Wilhelm Röntgen", "B", "A, C", "B) Paris", "yes", "not in North Korea", "U.S.", "H2O"),
    *("1,234.5 km", "$2.5 million", "3 x 10^8 m/s", "2 1/2", "5 ft 11 inches", "50%", "-40 °F"),
    *("1969-07-20", "1939-45", "the 1960s", "1e3", "x^2 + 1", "twenty-one", "5 * 3 = 15, so 15"),
]
QUESTIONS = [None, "Mars or Venus?", "Which? A) Paris B) 15 C) Oslo"]

_TOKENS = [
    {"token": text, "logprob": -0.1, "top_logprobs": [{"token": " A", "logprob": -3.0}] * 2}
    for text in ("Answer:", " B", "\nConfidence: 70%")
]
_CHOICE = {"message": {"content": REPLY}, "logprobs": {"content": _TOKENS}}
_ASKED = [{"role": "user", "content": [{"type": "text", "text": "Which?"}]}]
_SCORE = {"name": "match", "scorer": "match", "metrics": {"accuracy": {"value": 1.0}}}

INSPECT = {
    "status": "success",
    "eval": {"task": "t", "model": "m", "task_id": "r", "created": "2025", "config": {"epochs": 1}},
    "results": {"total_samples": 2, "scores": [_SCORE]},
    "samples": [
        {
            "id": 1,
            "epoch": 1,
            "input": _ASKED,
            "target": ["B"],
            "output": {"choices": [_CHOICE | {"stop_reason": "stop"}]},
            "scores": {"match": {"value": "C", "answer": "B", "metadata": {"confidence": 0.7}}},
            "metadata": {"topic": "law"},
        },
        {"id": 2, "output": {"completion": REPLY}, "scores": {"match": {"value": "I"}}},
    ],
}
LM_EVAL_RESULTS = {
    "model_name": "m",
    "results": {"t": {"acc,none": 1.0}},
    "configs": {"t": {"target_delimiter": " "}},
    "versions": {},
    "n-samples": {"t": {"effective": 2}},
}
LM_EVAL = [
    {
        "doc_id": 0,
        "doc": {"question": "Which?", "topic": "law"},
        "target": "1",
        "arguments": {f"gen_args_{n}": {"arg_0": "Q", "arg_1": f" {n}x"} for n in range(2)},
        "filtered_resps": [["-2.0", "False"], ["-0.5", "True"]],
        "filter": "none",
        "metrics": ["acc"],
        "acc": 1.0,
    },
    {"doc_id": 1, "target": "B", "resps": [[REPLY, "A"]], "filtered_resps": ["B"], "acc": 1},
]
_OUTPUT = [{"type": "message", "content": [{"type": "output_text", "text": REPLY}]}]
OPENAI = [
    {"custom_id": name, "response": {"status_code": 200, "body": {"id": name, "model": "m"} | body}}
    for name, body in (("a", {"choices": [_CHOICE, _CHOICE]}), ("b", {"output": _OUTPUT}))
]
_MESSAGE = {"model": "m", "content": [{"type": "text", "text": REPLY}], "stop_reason": "end_turn"}
ANTHROPIC = [
    {"custom_id": "a", "result": {"type": "succeeded", "message": _MESSAGE}},
    {"custom_id": "b", "result": {"type": "errored"}},
]
REQUESTS = [{"custom_id": name, "body": {"model": "m", "messages": _ASKED}} for name in "ab"]
KEY = [{"custom_id": "a", "gold": ["B", "Paris"]}, {"custom_id": "b", "gold": ["0,5"]}]
PROMPTFOO = {
    "results": {
        "stats": {"successes": 2, "failures": 0},
        "results": [
            {
                "testIdx": number,
                "provider": {"id": "p"},
                "prompt": {"label": "{{question}}"},
                "vars": {"question": f"q{number}", "topic": "law"},
                "response": {"output": REPLY, "logProbs": [-0.1, -0.2]},
                "success": True,
                "namedScores": {"confidence": 0.7},
                "gradingResult": {"componentResults": [{"pass": True, "assertion": {"type": "a"}}]},
            }
            for number in range(2)
        ],
    }
}
UQLM = {
    "data": {
        "prompts": ["q1", "q2"],
        "responses": ["B", "Unable to get response"],
        "sampled_responses": [["B", "A"], ["A"]],
        "noncontradiction": [0.9, 0.1],
    },
    "metadata": {"temperature": 1},
}
ROWS = [
    {"id": n, "model": "m", "question": f"q{n}", "answer": "B", "gold": "B", "confidence": 0.7}
    | {"status": "answered", "temperature": 0, "topic": "law", "samples": ["A", "B"]}
    for n in range(2)
]
SAMPLED_ROWS = [{"responses": ["A", "B"], "confidence": [0.5, 0.9], "correct": True}] * 2
FRAME_ROWS = [
    {"prompt": "q", "response": reply, "noncontradiction": 0.5, "correct": 1}
    for reply in UQLM["data"]["responses"]
]
CSV = 'id,reply,gold,logprob,topic\n1,"Answer: 4\nConfidence: 70%",4,-0.5,law\n2,B,"[""B""]",-2,x\n'

_SCHEMA = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "description": "Such as 'Reno, NV'"},
        "days": {"type": "array", "items": {"type": "integer"}},
    },
    "required": ["city"],
}
_FUNCTION = {"name": "weather", "arguments": '{"city": "Reno", "days": [1]}'}
_USE = {"type": "tool_use", "id": "a", "name": "weather", "input": {"city": "Reno", "days": [1]}}
_RESULT = {"type": "tool_result", "tool_use_id": "a", "content": [{"text": "Dry."}]}
_OPENAI_TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": _SCHEMA}}]
CALLS = [
    {"messages": _ASKED, "tools": _OPENAI_TOOLS, "calls": [_FUNCTION], "correct": True},
    {
        "task_id": 0,
        "tools": _OPENAI_TOOLS,
        "traj": [
            *_ASKED,
            {"role": "assistant", "tool_calls": [{"id": "a", "function": _FUNCTION}]},
            {"role": "tool", "tool_call_id": "a", "content": "Dry."},
            {"role": "assistant", "function_call": _FUNCTION},
        ],
    },
    {
        "system": "Be brief.",
        "tools": [{"name": "weather", "description": "Today's.", "input_schema": _SCHEMA}],
        "messages": [
            *_ASKED,
            {"role": "assistant", "content": [_USE]},
            {"role": "user", "content": [_RESULT]},
            {"role": "assistant", "content": [_USE]},
        ],
    },
]
