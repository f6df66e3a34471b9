"""Keeps the web from steering the crawler into private networks."""

import ipaddress
import socket
from collections.abc import Collection
from dataclasses import dataclass

from feedhunt.errors import RefusedError
from feedhunt.urls import endpoint_of, host_of

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

# The `trust` of work that a stranger asked for, as by a ping. allow_networks does not apply to it.
PUBLIC_ONLY = "public only"
LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
_IPV4_INSIDE = (ipaddress.ip_network("64:ff9b::/96"), ipaddress.ip_network("::/96"))


def literal_address(host: str) -> Address | None:
    """The address that a host spells out, in any form that a resolver takes (`0x7f.1` is 127.0.0.1)."""
    try:
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (OSError, ValueError):
        return None
    if isinstance(address, ipaddress.IPv6Address) and not address.is_loopback:
        if any(address in network for network in _IPV4_INSIDE):
            return ipaddress.IPv4Address(address.packed[-4:])
        return address.ipv4_mapped or address.sixtofour or address
    return address


def is_private(host: str) -> bool:
    """Whether a host is a private IP address or a local name. Nothing is resolved."""
    if address := literal_address(host):
        return not address.is_global or address.is_multicast or getattr(address, "is_site_local", False)
    return "." not in host or host.endswith(LOCAL_SUFFIXES)


@dataclass(frozen=True)
class Guard:
    """Refuses private addresses, but for `trust`: the `host:port` of the operator's source that led to this work."""

    trust: str
    allow_networks: Collection[str]

    def check(self, url: str, resolved: str = "", *, is_proxied: bool = False) -> None:
        """Refuse a URL whose host, or the address that it resolved to, is private and not allowed."""
        if not (host := resolved or host_of(url)):
            raise RefusedError("it is not a web address")
        if not is_private(host) or endpoint_of(url) == self.trust:
            return
        if self.trust == PUBLIC_ONLY:
            raise RefusedError(f"{host} is a private address, which a ping may never lead to")
        address = literal_address(host)
        if not address and self.allow_networks and not is_proxied:
            return  # a local name, to be judged by the address that it resolves to
        if not address or not any(address in ipaddress.ip_network(network) for network in self.allow_networks):
            raise RefusedError(f"{host} is private; add it as a source, or its network to the setting allow_networks")
