"""Pure functions: nothing here resolves a name or opens a connection."""

import pytest

from service.settings import BadSetting, Settings
from service.webhooks.addresses import AddressRefused, check_addresses, checked_url
from service.webhooks.batches import Failure
from service.webhooks.sender import disabled_by, retry_s

PUBLIC = ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
NOT_PUBLIC = [
    *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1"),
    *("255.255.255.255", "::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff0e::1", "::10.1.2.3", "::ffff:10.1.2.3"),
    *("64:ff9b::a01:203", "2002:a01:203::1", "2001:db8::1"),
]


def url_of(address):
    return f"https://[{address}]/" if ":" in address else f"https://{address}/"


def test_public_addresses_pass():
    check_addresses("example.org", PUBLIC, [])
    for text in (*map(url_of, PUBLIC), "https://example.org:8443/a?b=c", "https://bücher.example/"):
        assert checked_url(text, []).scheme == "https"


@pytest.mark.parametrize("address", NOT_PUBLIC)
def test_one_address_that_is_not_public_refuses_a_host_unless_it_is_listed(address):
    with pytest.raises(AddressRefused, match="not public"):
        check_addresses("example.org", [*PUBLIC, address], ["other.example.org"])
    with pytest.raises(AddressRefused, match="not public"):
        checked_url(url_of(address), [])
    check_addresses("example.org", [address], ["example.org"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("http://example.org/", "not https"),
        ("https://LOCALHOST./", "not public"),
        ("https://a.localhost/", "not public"),
        *((f"https://{host}/", "usual way") for host in ("2130706433", "127.1", "0x7f000001", "0177.0.0.1")),
        ("https://user:word@example.org/", "no user"),
        *((text, "must be like") for text in ("example.org", "ftp://example.org", "https://example.org/a\r\nb")),
        *((text, "not a URL") for text in ("https://example.org:99999/", "https://[::1", "https://a..b/")),
    ],
)
def test_a_bad_url_is_explained(text, cause):
    with pytest.raises(AddressRefused, match=cause):
        checked_url(text, ["bot.internal"])


def test_a_listed_host_may_take_plain_http():
    listed = Settings(webhook_hosts="Bot.internal, [fd00:0::1]").listed_hosts
    assert [checked_url(text, listed).port for text in ("http://bot.INTERNAL:81/", "http://[fd00::1]/")] == [81, 80]
    with pytest.raises(BadSetting, match="no port"):
        Settings(webhook_hosts="bot.internal:81")


def test_retries_run_from_a_second_to_a_day_and_end_after_five():
    assert [retry_s(failures) for failures in (1, 2, 3, 17, 18, 10_000)] == [1, 2, 4, 65_536, 86_400, 86_400]
    down = Failure("timeout", "")
    assert [disabled_by(down, days * 86_400) for days in (0, 4.9, 5)] == [None, None, "outage"]
