"""The review page and the API's documentation. Neither loads anything from elsewhere."""

import json
from pathlib import Path
from typing import Any

import jinja2
from starlette.responses import HTMLResponse

from calibrant.store.content_policy import hash_source

_ASSETS = Path(__file__).with_name("assets")


def review_page() -> HTMLResponse:
    """Holds no call. Its script fetches them with the reviewer's token, and shows them as text."""
    return _page("review.html.jinja", script=_asset("review.js"))


def docs_page(document: dict[str, Any]) -> HTMLResponse:
    return _page("docs.html.jinja", script="", document=document, dumps=json.dumps)


def _page(template: str, script: str, **values: Any) -> HTMLResponse:
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True)
    style = _asset("page.css")
    text = templates.get_template(template).render(style=style, script=script, **values)
    rules = (
        f"default-src 'none'; script-src {hash_source(script)}; style-src {hash_source(style)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    )
    headers = {"content-security-policy": rules, "cross-origin-opener-policy": "same-origin"}
    return HTMLResponse(text, headers=headers)


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")
