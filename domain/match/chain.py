"""The hash chain. docs/reference/record-format.md gives the same formulas for other languages."""

from hashlib import sha256

GENESIS = bytes(32)


def event_salt(seed: bytes, version: int) -> bytes:
    """Kept secret until the seed is revealed. Otherwise hashing every candidate would find a hidden card."""
    return sha256(seed + b"salt|%d" % version).digest()


def inner_digest(salt: bytes, body: bytes) -> bytes:
    return sha256(salt + body).digest()


def link(previous: bytes, digest: bytes) -> bytes:
    return sha256(previous + digest).digest()


def text_digest(salt: bytes, text: str) -> str:
    """The salt is random and is erased with the text, so the digest that stays tells nothing."""
    return sha256(salt + text.encode()).hexdigest()
