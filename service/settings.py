"""Each field is the setting `TABLELOG_<NAME>`. docs/reference/operations.md describes them."""

import ipaddress
import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from domain.field_errors import field_error

PREFIX = "TABLELOG_"
_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://((\*\.)?[a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]+)?")
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")
_SCHEDULER = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[0-9a-fA-F:]+\]):[0-9]{1,5}")
_LAKE_URL = re.compile(r"s3://[a-z0-9][a-z0-9._-]*(/[\w=-][\w.=-]*)*/?", re.ASCII)
_SERVICE_LINK = re.compile(
    r"(tcp|udp|sctp)://"
)  # Kubernetes sets TABLELOG_PORT to one, beside a service named tablelog


class BadSetting(Exception):
    pass


class Settings(Struct, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8000
    workers: Annotated[int, Meta(ge=1, le=64)] = 1
    task_processes: Annotated[int, Meta(ge=1, le=60)] = 3
    data_dir: str = ""
    database_url: str = ""
    cluster: str = ""
    admin_key: Annotated[str, Meta(pattern=r"^(?!tlt_)[!-~]{0,256}$")] = ""
    signing_passphrase: Annotated[str, Meta(max_length=256)] = ""
    pool_size: Annotated[int, Meta(ge=2, le=100)] = 8
    cache_mb: Annotated[int, Meta(ge=0, le=1_000_000)] = 180
    cached_games: Annotated[int, Meta(ge=1)] = 1_000_000
    max_streams: Annotated[int, Meta(ge=0)] = 10_000
    heartbeat_s: Annotated[float, Meta(gt=0, le=3600)] = 15.0
    max_requests: Annotated[int, Meta(ge=1)] = 4_096
    key_rate_per_s: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    token_rate_per_s: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    request_timeout_s: Annotated[float, Meta(ge=0.1, le=3600)] = 30.0
    database_timeout_s: Annotated[float, Meta(ge=0.1, le=3600)] = 10.0
    drain_s: Annotated[int, Meta(ge=0, le=600)] = 0
    cors_origins: str = ""
    trusted_proxies: str = ""
    wrong_codes_per_minute: Annotated[int, Meta(ge=0, le=1_000_000)] = 30
    metrics_key: Annotated[str, Meta(pattern=r"^[!-~]{0,256}$")] = ""
    send_webhooks: bool = True
    webhook_hosts: str = ""
    webhook_timeout_s: Annotated[float, Meta(ge=0.1, le=25)] = 15.0
    log_level: Literal["info", "warning", "error"] = "info"
    log_requests: Literal["all", "failed", "none"] = "failed"
    lake_url: str = ""
    lake_cache_mb: Annotated[int, Meta(ge=0, le=100_000_000)] = 2_000
    lake_interval_s: Annotated[float, Meta(gt=0, le=3600)] = 5.0
    stats_timeout_s: Annotated[float, Meta(gt=0, le=3600)] = 30.0
    stats_memory_mb: Annotated[int, Meta(ge=1, le=1_000_000)] = 400
    stats_threads: Annotated[int, Meta(ge=1, le=256)] = 2
    review_share: Annotated[float, Meta(ge=0, le=1)] = 0.5
    bot_pace_s: Annotated[float, Meta(ge=0, le=3600)] = 0.8
    bot_undo_wait_s: Annotated[float, Meta(ge=0, le=3600)] = 30.0

    @property
    def data_path(self) -> Path:
        return Path(self.data_dir)

    @property
    def origins(self) -> list[str]:
        origins = [origin.rstrip("/").lower() for origin in self.cors_origins.replace(",", " ").split()]
        for origin in origins:
            if not _ORIGIN.fullmatch(origin):
                raise BadSetting(f"{PREFIX}CORS_ORIGINS: {origin!r} is not an origin, such as https://app.example.org.")
        # A browser leaves the scheme's default port out of its Origin header.
        return [origin.removesuffix(":443" if origin.startswith("https:") else ":80") for origin in origins]

    @property
    def proxies(self) -> list[str]:
        proxies = self.trusted_proxies.replace(",", " ").split()
        for proxy in proxies:
            try:
                ipaddress.ip_network(proxy)
            except ValueError:
                raise BadSetting(
                    f"{PREFIX}TRUSTED_PROXIES: {proxy!r} is not an address or a network, such as 10.0.0.0/8."
                ) from None
        return proxies

    @property
    def listed_hosts(self) -> list[str]:
        hosts = self.webhook_hosts.lower().replace(",", " ").split()
        for number, host in enumerate(hosts):
            try:
                hosts[number] = str(ipaddress.ip_address(host.strip("[]")))
            except ValueError:
                if not _HOST.fullmatch(host):
                    raise BadSetting(
                        f"{PREFIX}WEBHOOK_HOSTS: {host!r} is not a host with no port, such as bot.internal or 10.0.0.7."
                    ) from None
        return hosts

    def __post_init__(self) -> None:
        _ = self.origins, self.proxies, self.listed_hosts
        if self.cluster and not _SCHEDULER.fullmatch(self.cluster):
            raise BadSetting(
                f"{PREFIX}CLUSTER: {self.cluster!r} is not a scheduler's address, such as tcp://dask:8786."
            )
        if self.cluster:
            _require_extra("CLUSTER", "distributed")
        if self.lake_url and not _LAKE_URL.fullmatch(self.lake_url):  # not quoted, as it may hold a secret key
            raise BadSetting(f"{PREFIX}LAKE_URL must be like s3://bucket/prefix, in letters, digits and . _ - =.")
        if self.lake_url:
            _require_extra("LAKE_URL", "obstore")

    def as_environment(self) -> dict[str, str]:
        return {PREFIX + name.upper(): str(getattr(self, name)) for name in self.__struct_fields__}


def _require_extra(setting: str, package: str) -> None:
    if find_spec(package) is None:
        raise BadSetting(f"{PREFIX}{setting} needs the extra tablelog[cluster]. Run: pip install '.[cluster]'")


def load_settings(**flags: Any) -> Settings:
    """Flags that were given win over the environment."""
    values = {name: os.environ.get(PREFIX + name.upper()) or None for name in Settings.__struct_fields__}
    if _SERVICE_LINK.match(values["port"] or ""):
        values["port"] = None
    values |= {name: value for name, value in flags.items() if value is not None}
    if not values["data_dir"]:
        from service.postgres.embedded import default_data_dir

        values["data_dir"] = str(default_data_dir())
    values["data_dir"] = str(Path(values["data_dir"] or "").expanduser().absolute())
    try:
        return msgspec.convert({k: v for k, v in values.items() if v is not None}, Settings, strict=False)
    except msgspec.ValidationError as error:
        why = field_error(error, Settings)
        raise BadSetting(f"{PREFIX}{why.values['field'].upper()}: {why}") from None
