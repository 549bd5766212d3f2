"""Names as people type them."""

from unicodedata import normalize

_INVISIBLE = " \u200b\u200e\u200f\u2060\ufeff"  # pasted along with a name; joiners are left, as they shape letters


def clean_name(name: str) -> str:
    """A bare name in the one spelling that is stored: trimmed, with single plain spaces, and accents composed (NFC)."""
    return normalize("NFC", " ".join(name.split()).strip(_INVISIBLE))
