import hashlib

import pytest

from calibrant.errors import InputError
from calibrant.store.signing import create_key, sha256_of, sign, signer

DOCUMENT = {"b": 1.0, "a": "é"}


@pytest.fixture
def keys(tmp_path):
    return tmp_path / "key", create_key(tmp_path / "key")


def test_the_hash_is_of_the_canonical_form():
    assert sha256_of(DOCUMENT) == hashlib.sha256('{"a":"é","b":1}'.encode()).hexdigest()


def test_a_signature_holds_for_one_document_kind_and_key(keys, tmp_path):
    private, public = keys
    other = create_key(tmp_path / "other")
    signature = sign(DOCUMENT, "study", private)
    assert signer({"a": "é", "b": 1}, "study", signature, [other, public]) == public
    assert signer(DOCUMENT | {"b": 2}, "study", signature, [public]) is None
    assert signer(DOCUMENT, "profile", signature, [public]) is None
    assert signer(DOCUMENT, "study", signature, [other]) is None
    assert signer(DOCUMENT, "study", "not base64 é", [public]) is None


def test_a_key_is_private_and_never_replaced(keys):
    private, _ = keys
    assert private.stat().st_mode & 0o777 == 0o600
    with pytest.raises(InputError, match="never replaced"):
        create_key(private)
    private.chmod(0o644)
    with pytest.raises(InputError, match="chmod 600"):
        sign(DOCUMENT, "study", private)


def test_swapped_keys_are_named(keys):
    private, public = keys
    with pytest.raises(InputError, match="private key"):
        sign(DOCUMENT, "study", public)
    with pytest.raises(InputError, match=r"\.pub file"):
        signer(DOCUMENT, "study", "", [private])
