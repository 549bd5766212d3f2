"""Names as people type them, of players and cards alike. Each form here is the one before it, with less told apart."""

import re
from unicodedata import normalize

_INVISIBLE = " \u200b\u200e\u200f\u2060\ufeff"  # pasted along with a name; joiners are left, as they shape letters
ACCENT = "[\u0300-\u036f]"


def clean_name(name: str) -> str:
    """What is stored: trimmed, with single plain spaces, and accents composed (NFC)."""
    return normalize("NFC", " ".join(name.split()).strip(_INVISIBLE))


def plain_name(text: str) -> str:
    """What is compared: without letter case or width. The ids of stored sheets rest on it, so it cannot change."""
    return normalize("NFKC", clean_name(text)).casefold()


def unaccented_name(text: str) -> str:
    """What is searched: `José` and `JOSE` are both `jose`. It finds names, and never takes two for one."""
    return normalize("NFC", re.sub(ACCENT, "", normalize("NFD", plain_name(text))))
