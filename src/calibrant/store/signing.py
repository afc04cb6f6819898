"""Hashing and signing JSON documents, whatever their spacing or order of keys."""

import base64
import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import rfc8785
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from calibrant.errors import InputError

Document = Mapping[str, Any]
_PEM = serialization.Encoding.PEM


def sha256_of(document: Document) -> str:
    return hashlib.sha256(rfc8785.dumps(document)).hexdigest()


def create_key(path: Path) -> Path:
    """Write a private key that only its owner can read. Returns the path of its public key."""
    key, public = Ed25519PrivateKey.generate(), path.with_name(f"{path.name}.pub")
    if taken := [each for each in (path, public) if os.path.lexists(each)]:
        raise InputError(f"{taken[0]} exists, and a key is never replaced. Choose another name.")
    secret = key.private_bytes(
        _PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    shared = key.public_key().public_bytes(_PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secret)
        public.write_bytes(shared)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    return public


def sign(document: Document, kind: str, private_key: Path) -> str:
    """`kind`, such as "study", is signed too, so a signature cannot be moved to another use."""
    try:
        key = serialization.load_pem_private_key(_read(private_key), password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise InputError(f"{private_key} is not an unencrypted Ed25519 private key in PEM form.")
    if os.name == "posix" and private_key.stat().st_mode & 0o077:
        raise InputError(f"Other users have access to {private_key}. Run chmod 600 on it.")
    return base64.b64encode(key.sign(_message(document, kind))).decode()


def signer(document: Document, kind: str, signature: str, trusted: Iterable[Path]) -> Path | None:
    """Which of the trusted public keys signed it. A document never vouches for its own key."""
    for path, key in [(path, _public_key(path)) for path in trusted]:
        try:
            key.verify(base64.b64decode(signature, validate=True), _message(document, kind))
        except (InvalidSignature, ValueError):
            continue
        return path
    return None


def _message(document: Document, kind: str) -> bytes:
    return f"calibrant {kind}\n".encode() + rfc8785.dumps(document)


def _public_key(path: Path) -> Ed25519PublicKey:
    try:
        key = serialization.load_pem_public_key(_read(path))
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise InputError(f"{path} is not an Ed25519 public key in PEM form. Give the .pub file.")
    return key


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the key {path}: {error.strerror}.") from error
