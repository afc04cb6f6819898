"""Whether an extra is installed, and the command that installs it."""

import json
from contextlib import suppress
from importlib import metadata, util
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from calibrant.errors import InputError

_PACKAGES = {
    "api": {"aiohttp", "anthropic", "openai"},
    "local": {"jsonschema", "torch", "transformers"},
    "ray": {"pandas", "pyarrow", "ray"},
    "serve": {"aiohttp", "fastapi", "prometheus_client", "uvicorn"},
}


def require_extra(extras: str, needed_by: str, *, unused: str | None = None) -> None:
    """`extras` is as pip takes them, such as "api,local", so that one install is enough.

    `unused` is a package of theirs that the caller can do without.
    """
    missing = [
        name
        for name in extras.split(",")
        if not all(util.find_spec(package) for package in _PACKAGES[name] if package != unused)
    ]
    if missing:
        named = " and ".join(missing) + (" extras" if len(missing) > 1 else " extra")
        raise InputError(f"{needed_by} needs the {named}. {_advice(','.join(missing))}")


def _advice(extras: str) -> str:
    """From wherever this copy came. No index has Calibrant, so its bare name is never offered."""
    with suppress(metadata.PackageNotFoundError, KeyError):
        origin = json.loads(metadata.distribution("calibrant").read_text("direct_url.json") or "{}")
        url = origin["url"]
        path = Path(url2pathname(urlsplit(url).path))
        if not url.startswith("file:") or path.exists():
            if origin.get("dir_info", {}).get("editable"):
                return f'Run: pip install -e "{path}[{extras}]"'
            if vcs := origin.get("vcs_info"):
                url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
            return f'Run: pip install "calibrant[{extras}] @ {url}"'
    return f'In a copy of Calibrant\'s source, run: pip install ".[{extras}]"'
