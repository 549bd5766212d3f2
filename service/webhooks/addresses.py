"""Which addresses a webhook may call. Nothing here resolves a name or opens a connection."""

from collections.abc import Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from yarl import URL

_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_NOT_LISTED = "and TABLELOG_WEBHOOK_HOSTS does not list the host"


class AddressRefused(OSError):
    """An `OSError`, since that is what the HTTP client expects of a resolver."""


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        inner = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            inner = IPv4Address(address.packed[-4:])
        if inner is not None:
            return is_public(inner)
        return address in _UNICAST and address.is_global and address.teredo is None
    return address.is_global and not address.is_multicast


def check_addresses(host: str, addresses: Iterable[str], listed: Collection[str]) -> None:
    """`addresses` are all that the host resolves to. The connection must go to one of these very ones."""
    if host.rstrip(".") not in listed and not all(is_public(ip_address(each)) for each in addresses):
        raise AddressRefused(f"its address is not public, {_NOT_LISTED}")


def checked_url(text: str, listed: Collection[str]) -> URL:
    """All that can be told without resolving its host."""
    try:
        url = URL(text)
        host, port = (url.raw_host or "").rstrip("."), url.port
        host.encode("idna")
    except ValueError:
        raise AddressRefused("it is not a URL") from None
    if url.scheme not in ("http", "https") or not host or not port or not text.isprintable() or " " in text:
        raise AddressRefused("it must be like https://example.org/path")
    if url.raw_user or url.raw_password:
        raise AddressRefused("it must hold no user or password, as the signature shows who is calling")
    if host in listed:
        return url
    if url.scheme != "https":
        raise AddressRefused(f"it is not https, {_NOT_LISTED}")
    last_label = host.rpartition(".")[2]
    if last_label == "localhost":
        check_addresses(host, ["127.0.0.1"], listed)
    if ":" in host or last_label.isdigit() or last_label.startswith("0x"):  # the client would not resolve it
        try:
            check_addresses(host, [host], listed)
        except ValueError:
            raise AddressRefused("its address must be written in the usual way") from None
    return url
