"""A real llama.cpp server on loopback, with SmolLM2-135M-Instruct converted to GGUF once."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CACHE = Path.home() / ".cache" / "calibrant-tests"


def converted():
    path = CACHE / "smollm2-135m-instruct-q8.gguf"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.tmp")
        _convert(draft)
        draft.replace(path)
    return path


@contextmanager
def serving(program, key):
    """Yields the base URL."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {key} -c 1024 -np 2 -t 1 --jinja"
    command = [program, "-m", converted(), *options.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            _wait_for(server, f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _wait_for(server, health):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(health, timeout=5):
            return
        time.sleep(0.1)
    raise RuntimeError(f"llama-server did not start (exit status {server.returncode})")


def _convert(path):
    import gguf
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    config, tokenizer, chat = (
        json.loads(Path(hf_hub_download(MODEL, f"{name}.json")).read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(path, "llama")
    _describe_network(writer, config)
    _describe_vocabulary(writer, config, tokenizer, chat)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in load_file(hf_hub_download(MODEL, "model.safetensors")).items():
        weights = tensor.float().numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Transformers rotates the two halves of a head; llama.cpp rotates neighbouring rows.
            halves = weights.reshape(-1, 2, head_size // 2, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if weights.ndim == 2 else "F32"]
        renamed = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(renamed, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _describe_network(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _describe_vocabulary(writer, config, tokenizer, chat):
    from gguf import TokenType

    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ids, key=ids.get)
    control = {added["content"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([TokenType["CONTROL" if t in control else "NORMAL"] for t in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])
