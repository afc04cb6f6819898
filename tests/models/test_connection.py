"""What goes over the wire, and by which way."""

import asyncio
import base64
import os
import socket
import ssl
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module
from ipaddress import ip_address
from threading import Thread

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from fake_server import FakeServer, Reply

from calibrant.models.connection import Connection
from calibrant.models.faults import ServerError
from calibrant.models.protocol import ModelUnusable, RetryLater
from calibrant.models.providers import Endpoint

KEY = "a-secret-0123456789"
BODY = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Grüezi"}]}


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def post(url, sdk="openai", path="/chat/completions"):
    async def once():
        connection = Connection(sdk, Endpoint.of(sdk, url, None))
        try:
            return await connection.post(path, BODY)
        finally:
            await connection.close()

    return asyncio.run(once())


@pytest.mark.parametrize("sdk", ["openai", "anthropic"])
def test_a_provider_gets_what_its_own_sdk_would_send(server, monkeypatch, sdk):
    url = server.url if sdk == "openai" else server.origin
    given = {"BASE_URL": url, "API_KEY": "key", "ORG_ID": "org", "CUSTOM_HEADERS": "X-Team: red"}
    for name, value in given.items():
        monkeypatch.setenv(f"{sdk.upper()}_{name}", value)
    with getattr(import_module(sdk), "OpenAI" if sdk == "openai" else "Anthropic")() as client:
        (client.chat.completions if sdk == "openai" else client.messages).create(**BODY)
    post(None, sdk, "/chat/completions" if sdk == "openai" else "/v1/messages")
    incidental = ("x-stainless-", "user-agent", "accept-encoding", "connection")
    for call in server.calls:
        call.headers = {k: v for k, v in call.headers.items() if not k.startswith(incidental)}
    theirs, ours = server.calls
    assert (ours.path, ours.body, ours.headers) == (theirs.path, theirs.body, theirs.headers)
    assert ours.headers["x-team"] == "red"


@pytest.fixture
def elsewhere(server, monkeypatch):
    """The server's address, under a name that seems to be another machine's."""
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: resolve("127.0.0.1", *a, **k))
    monkeypatch.setenv("CALIBRANT_API_KEY", KEY)
    return server.url.replace("127.0.0.1", "models.test")


def test_the_environments_proxy_is_used_and_netrc_is_not(server, elsewhere, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.delenv("CALIBRANT_API_KEY")
    with FakeServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin.replace("http://", "me:word@"))
        post(elsewhere)
        monkeypatch.setenv("no_proxy", "models.test")
        post(elsewhere)
    (proxied,), (direct,) = proxy.calls, server.calls
    assert proxied.headers["proxy-authorization"].endswith(base64.b64encode(b"me:word").decode())
    assert "authorization" not in proxied.headers | direct.headers


@pytest.mark.parametrize("login", ["", "me:word@"])
@pytest.mark.parametrize("sdk", ["openai", "anthropic"])
def test_a_tunnel_is_opened_without_the_key(elsewhere, monkeypatch, sdk, login):
    monkeypatch.setenv(f"{sdk.upper()}_BASE_URL", elsewhere.replace("http:", "https:"))
    monkeypatch.setenv(f"{sdk.upper()}_API_KEY", KEY)
    heard = []

    class Refusing(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            heard.append(str(self.headers))
            self.send_error(407)

    with HTTPServer(("127.0.0.1", 0), Refusing) as proxy:
        monkeypatch.setenv("https_proxy", f"http://{login}127.0.0.1:{proxy.server_port}")
        Thread(target=proxy.handle_request, daemon=True).start()
        with pytest.raises((ModelUnusable, RetryLater)) as raised:
            post(None, sdk)
    (headers,) = heard
    assert KEY not in headers
    assert (base64.b64encode(b"me:word").decode() in headers) == bool(login)
    assert raised.type is ModelUnusable
    assert "word" not in str(raised.value)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_server_on_this_machine_is_reached_without_the_proxy(
    server, elsewhere, monkeypatch, host
):
    with FakeServer() as proxy:
        monkeypatch.setenv("all_proxy", proxy.origin)
        post(elsewhere.replace("models.test", host))
    assert (len(server.calls), proxy.calls) == (1, [])


def test_a_key_is_hidden_however_the_server_escapes_it(server, monkeypatch):
    monkeypatch.setenv("CALIBRANT_API_KEY", "AbCd/0123456789+xyz=")
    said = r'{"message": "Not AbCd\/0123456789\u002Bxyz\u003d."}'
    server.script(Reply(200, said), Reply(400, said))
    assert post(server.url) == {"message": "Not [key]."}
    with pytest.raises(ServerError) as raised:
        post(server.url)
    assert raised.value.message == "Not [key]."


def test_a_certificate_must_be_trusted(monkeypatch, tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
        .add_extension(address, False)
        .sign(key, hashes.SHA256())
    )
    pem, form = tmp_path / "server.pem", Encoding.PEM
    secret = key.private_bytes(form, PrivateFormat.PKCS8, NoEncryption())
    pem.write_bytes(certificate.public_bytes(form) + secret)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(pem)
    with FakeServer(tls=tls) as server:
        with pytest.raises(ModelUnusable, match=r"(?i)certificate"):
            post(server.url)
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert post(server.url)["choices"][0]["message"]["content"] == "re: Grüezi"
    assert len(server.calls) == 1
