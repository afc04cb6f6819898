import pytest

from calibrant.errors import InputError
from calibrant.runs.roster import open_models

HERE, THERE = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"


def addressed(specs, base_url, url):
    return [spec for spec, model in open_models(specs, base_url).items() if url in model.name]


def test_the_base_url_is_for_openai_models_alone():
    specs = ["openai/a", "anthropic/b", "hf/c", f"openai/d@{THERE}"]
    assert addressed(specs, HERE, HERE) == ["openai/a"]
    assert addressed(specs, HERE, THERE) == [specs[-1]]


def test_the_base_url_serves_the_only_hosted_provider():
    assert addressed(["ollama/a", "hf/c"], HERE, HERE) == ["ollama/a"]


@pytest.mark.parametrize("specs", [["hf/c"], ["ollama/a", "mistral/b"]])
def test_a_base_url_with_no_clear_owner_is_refused(specs):
    with pytest.raises(InputError, match="unclear which model"):
        open_models(specs, HERE)
