from functools import cache

import pytest


@pytest.fixture(scope="session")
def smol(unavailable):
    """SmolLM2-135M-Instruct in float32."""
    try:
        from calibrant.models.local.generate import LocalModel

        model = LocalModel("HuggingFaceTB/SmolLM2-135M-Instruct", device="cpu", precision="float32")
        assert model.engine
    except (ImportError, ValueError) as error:
        unavailable(f"the local extra and SmolLM2-135M-Instruct are needed: {error}")
    return model


@pytest.fixture(scope="session")
def tiny(smol, tmp_path_factory):
    """A small random model of an architecture, with SmolLM2's tokenizer. Tests share each."""
    import torch
    import transformers

    from calibrant.models.local.generate import LocalModel

    tokenizer = smol.engine.loaded.tokenizer
    common = {"vocab_size": len(tokenizer), "initializer_range": 0.3, "eos_token_id": 2}
    common |= {"hidden_size": 32, "num_hidden_layers": 2, "bos_token_id": 1, "pad_token_id": 2}
    attention = {"num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 8}
    attention |= {"intermediate_size": 64}
    layers = ["sliding_attention", "full_attention"]
    options = {
        "qwen3": attention,
        "gemma3_text": attention | {"sliding_window": 8, "layer_types": layers},
        "mistral": attention | {"sliding_window": 8},
        "gpt2": {"n_head": 4},
        "bloom": {"n_head": 4},
        "mamba": {"state_size": 4},
    }
    folders = {}

    @cache
    def make(kind, precision="float32"):
        if kind not in folders:
            folders[kind] = folder = tmp_path_factory.mktemp(kind)
            torch.manual_seed(0)
            config = transformers.AutoConfig.for_model(kind, **common, **options[kind])
            transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        return LocalModel(str(folders[kind]), device="cpu", precision=precision)

    return make
