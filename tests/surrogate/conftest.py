import pytest

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="session")
def tokenizer(unavailable):
    try:
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(SMOL)
    except (ImportError, OSError) as error:
        unavailable(f"the local extra and SmolLM2-135M-Instruct are needed: {error}")


@pytest.fixture(scope="session")
def folder_of(tokenizer, tmp_path_factory):
    """The name of SmolLM2-135M, or the folder of a small random model with its tokenizer."""
    import torch
    import transformers

    sizes = {"vocab_size": len(tokenizer), "hidden_size": 16, "num_hidden_layers": 2}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 8}
    sizes |= {"intermediate_size": 32, "initializer_range": 0.3, "max_position_embeddings": 2048}
    sliding = {"sliding_window": 24, "layer_types": ["sliding_attention", "full_attention"]}
    folders = {"smol": SMOL}

    def folder_of(kind):
        if kind not in folders:
            folders[kind] = folder = str(tmp_path_factory.mktemp(kind))
            torch.manual_seed(0)
            options = sizes | (sliding if kind == "gemma3_text" else {})
            config = transformers.AutoConfig.for_model(kind, eos_token_id=2, **options)
            transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        return folders[kind]

    return folder_of


@pytest.fixture(scope="session")
def surrogate(folder_of):
    from calibrant.surrogate.surrogates import open_surrogate

    return open_surrogate(f"hf/{folder_of('qwen3')}", device="cpu", precision="float32")


@pytest.fixture
def tools():
    city = {"type": "string", "description": "Such as 'Austin, TX'."}
    unit = {"type": "string", "enum": ["c", "f"]}
    weather = {"properties": {"city": city, "unit": unit, "days": {"type": "integer"}}}
    return [
        {"type": "function", "function": function}
        for function in (
            {"name": "weather", "parameters": weather | {"required": ["city"]}},
            {"name": "weather_alerts"},
        )
    ]


@pytest.fixture
def row(tools):
    def row(request="Weather in Reno?", name="weather", arguments=None, **fields):
        call = {"name": name, "arguments": arguments or {"city": "Reno, NV"}}
        messages = [{"role": "user", "content": request}]
        return {"messages": messages, "tools": tools, "calls": [call], **fields}

    return row
