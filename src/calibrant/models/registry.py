"""From `provider/name` to a model."""

from calibrant.errors import InputError
from calibrant.models.extras import require_extra
from calibrant.models.protocol import Model
from calibrant.models.providers import PROVIDERS, Endpoint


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
        from calibrant.models.local.generate import LocalModel

        require_extra("local", spec, unused="jsonschema")
        return LocalModel(name)
    require_extra("api", spec, unused="openai" if provider == "anthropic" else "anthropic")
    endpoint = Endpoint.of(provider, base_url, api_key)
    if provider == "anthropic":
        from calibrant.models.anthropic_messages import AnthropicModel

        return AnthropicModel(name, endpoint)
    from calibrant.models.openai_chat import OpenAIModel

    return OpenAIModel(name, endpoint)
