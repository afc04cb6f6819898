"""The hosted providers, and which key may go to which address."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from calibrant.errors import InputError
from calibrant.models.protocol import ModelUnusable

OTHER_SERVER_KEY = "CALIBRANT_API_KEY"


@dataclass(frozen=True)
class Provider:
    url: str
    key_variable: str | None
    url_variable: str | None = None
    """Where the provider's own SDK looks for the address that the key belongs to."""
    length_parameter: str = "max_tokens"
    seed_parameter: str = "seed"
    always_sent: Mapping[str, Any] = field(default_factory=dict)


PROVIDERS = {
    "openai": Provider(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        length_parameter="max_completion_tokens",
    ),
    "anthropic": Provider("https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"),
    "gemini": Provider("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "xai": Provider("https://api.x.ai/v1", "XAI_API_KEY"),
    "deepseek": Provider("https://api.deepseek.com", "DEEPSEEK_API_KEY"),
    "alibaba": Provider(
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"
    ),
    "moonshot": Provider("https://api.moonshot.ai/v1", "MOONSHOT_API_KEY"),
    "zhipu": Provider("https://api.z.ai/api/paas/v4", "ZAI_API_KEY"),
    "mistral": Provider(
        "https://api.mistral.ai/v1", "MISTRAL_API_KEY", seed_parameter="random_seed"
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        always_sent={"provider": {"allow_fallbacks": False, "require_parameters": True}},
    ),
    "ollama": Provider("http://127.0.0.1:11434/v1", None),
}


@dataclass(frozen=True)
class Endpoint:
    provider_name: str
    url: str
    is_home: bool
    """Whether the provider's key and its SDK's environment variables are meant for this address."""
    given_key: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, provider_name: str, base_url: str | None, api_key: str | None) -> "Endpoint":
        provider = PROVIDERS[provider_name]
        home = _checked(os.environ.get(provider.url_variable or "") or provider.url)
        url = home if base_url is None else _checked(base_url)
        return cls(provider_name, url, urlsplit(url)[:2] == urlsplit(home)[:2], api_key)

    @property
    def provider(self) -> Provider:
        return PROVIDERS[self.provider_name]

    @property
    def is_standard(self) -> bool:
        return self.url == self.provider.url

    @property
    def key_variable(self) -> str | None:
        return self.provider.key_variable if self.is_home else OTHER_SERVER_KEY

    def key(self) -> str | None:
        key = (self.given_key or os.environ.get(self.key_variable or "", "")).strip()
        if not (key.isascii() and key.isprintable()):
            raise ModelUnusable(f"The key for {self.url} holds a character that no key has.")
        if not key and self.is_standard and self.is_home and self.key_variable:
            raise ModelUnusable(f"Set {self.key_variable} to your {self.provider_name} key.")
        return key or None

    def key_advice(self) -> str:
        if self.given_key:
            return "Check the key."
        if self.is_home or not self.provider.key_variable:
            return f"Check {self.key_variable or 'the server'}."
        own = self.provider.key_variable
        return f"Put this server's key in {OTHER_SERVER_KEY}: {own} is never sent to it."


def _checked(url: str) -> str:
    """No message repeats the address, which may hold a secret."""
    try:
        parts = urlsplit(url.strip())
        is_web = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_web = False
    if not is_web:
        raise InputError("The base URL must look like http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            "The base URL is recorded with each reply, so it cannot hold a password, ? or #."
            f" Put the key in {OTHER_SERVER_KEY}."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"
