"""Signed receipts as JSON Web Signatures, and the public keys that check them. Nothing here needs a server."""

from hashlib import sha256
from typing import Annotated

import jwt
import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from jwt.utils import base64url_encode
from msgspec import Meta, Struct

from domain.record.format import Fault, Hex, Receipt
from domain.record.verify import Verified
from domain.strict_json import Malformed

ALGORITHM = "EdDSA"
MAX_RECEIPT_LENGTH = 1_000
# Anyone can have an earlier version signed, and put that in a record cut short. So a record's receipt has its own type.
RECORD_TYPE = "record+jwt"


class ReceiptClaims(Struct):
    game: str
    version: Annotated[int, Meta(ge=1)]
    hash: Hex
    imported: bool
    iat: int


class PublicKey(Struct):
    """A JSON Web Key. `kid` is its thumbprint (RFC 7638)."""

    kty: str
    crv: str
    x: str
    kid: str
    alg: str
    use: str


class PublicKeys(Struct):
    """A JSON Web Key Set, with the newest key first."""

    keys: list[PublicKey]


def public_key(raw: bytes) -> PublicKey:
    members = {"crv": "Ed25519", "kty": "OKP", "x": base64url_encode(raw).decode()}
    thumbprint = base64url_encode(sha256(msgspec.json.encode(members)).digest()).decode()
    return PublicKey(**members, kid=thumbprint, alg=ALGORITHM, use="sig")


def sign(claims: ReceiptClaims, key_id: str, key: Ed25519PrivateKey, *, for_record: bool = False) -> str:
    header = {"kid": key_id, "typ": RECORD_TYPE if for_record else "JWT"}
    return jwt.encode(msgspec.to_builtins(claims), key, ALGORITHM, header)


def read_key_set(document: str | bytes) -> jwt.PyJWKSet:
    try:
        return jwt.PyJWKSet.from_dict(msgspec.json.decode(document))
    except (jwt.PyJWTError, msgspec.DecodeError, AttributeError, TypeError, ValueError):
        raise Malformed("invalid_field", "It holds no public keys. Save a server's /.well-known/jwks.json.") from None


def is_signed(receipt: str) -> bool:
    return receipt.count(".") == 2


def names_one_of(keys: jwt.PyJWKSet, receipt: str) -> bool:
    """Whether the receipt says that one of these keys signed it."""
    try:
        return any(key.key_id == jwt.get_unverified_header(receipt).get("kid") for key in keys.keys)
    except (jwt.PyJWTError, UnicodeError):
        return False


def check_own_receipt(verified: Verified, keys: jwt.PyJWKSet | None) -> Receipt | None:
    """The receipt in a signed record's first line, once the record is found to hold it. Raises a `Fault` if not."""
    if verified.header.receipt is None:
        return None
    try:
        receipt = read_signed_receipt(verified.header.receipt, keys)
    except Malformed as error:
        raise Fault(1, error.message) from None
    verified.checked.check_receipt(receipt)
    if receipt.version != verified.header.last_version:
        raise Fault(receipt.version + 1, "The record's signed receipt ends before this event, which was added later.")
    return receipt


def read_signed_receipt(text: str, keys: jwt.PyJWKSet | None) -> Receipt:
    """With no keys the signature is not checked, and the receipt counts as unsigned."""
    text = "".join(text.split())  # mail and chat programs wrap long lines
    try:
        if len(text) > MAX_RECEIPT_LENGTH or not text.isascii():
            raise jwt.DecodeError
        if keys is None:
            payload = jwt.PyJWS().decode(text, options={"verify_signature": False})
        else:
            payload = jwt.PyJWS().decode(text, keys[jwt.get_unverified_header(text).get("kid", "")], [ALGORITHM])
        claims = msgspec.json.decode(payload, type=ReceiptClaims)
        was_last = keys is not None and jwt.get_unverified_header(text).get("typ") == RECORD_TYPE
    except KeyError:
        raise _unsound("was signed with none of these public keys: it is another server's, or forged") from None
    except (jwt.InvalidSignatureError, jwt.InvalidAlgorithmError):
        raise _unsound("does not match its signature: it has been changed or forged") from None
    except (jwt.PyJWTError, msgspec.DecodeError, UnicodeError):
        raise _unsound("cannot be read: part of it may be missing") from None
    return Receipt(claims.version, bytes.fromhex(claims.hash), claims.game, keys is not None, claims.imported, was_last)


def _unsound(cause: str) -> Malformed:
    return Malformed("invalid_receipt", f"The signed receipt {cause}.")
