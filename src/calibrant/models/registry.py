"""From `provider/name` to a model."""

from importlib import import_module, util

from calibrant.errors import InputError
from calibrant.models.protocol import Model
from calibrant.models.providers import PROVIDERS, Endpoint

_EXTRAS = {
    "serve": ("aiohttp", "fastapi", "prometheus_client", "uvicorn"),
    "api": ("openai", "anthropic", "aiohttp"),
    "local": ("jsonschema", "torch", "transformers"),
}


def open_model(spec: str, *, base_url: str | None = None, api_key: str | None = None) -> Model:
    """Name a model. Nothing is contacted or loaded, and no key is needed, until its first call.

    `base_url` replaces a hosted provider's address. A local `hf/` model has none, and ignores it.
    """
    provider, _, name = spec.strip().partition("/")
    provider = provider.lower()
    if not name or provider not in ("hf", *PROVIDERS):
        raise InputError(
            f"Name a model as provider/name, such as openai/gpt-5-mini, not {spec!r}."
            f" The providers are {', '.join(PROVIDERS)} and hf."
        )
    if provider == "hf":
        require_extra("local", spec)
        model: Model = import_module("calibrant.models.local.generate").LocalModel(name)
        return model
    require_extra("api", spec)
    endpoint = Endpoint.of(provider, base_url, api_key)
    if provider == "anthropic":
        from calibrant.models.anthropic_messages import AnthropicModel

        return AnthropicModel(name, endpoint)
    from calibrant.models.openai_chat import OpenAIModel

    return OpenAIModel(name, endpoint)


def require_extra(extras: str, needed_by: str) -> None:
    """`extras` is as pip takes them, such as "api,local", so that one install is enough."""
    missing = [name for name in extras.split(",") if not all(map(util.find_spec, _EXTRAS[name]))]
    if missing:
        named = " and ".join(missing) + (" extras" if len(missing) > 1 else " extra")
        raise InputError(
            f"{needed_by} needs the {named}. In Calibrant's folder, run:"
            f' pip install ".[{",".join(missing)}]"'
        )
