"""Where the server listens, and which names it answers to."""

import ipaddress
import socket
from functools import lru_cache

from feedhunt.errors import FeedhuntError

BACKLOG = 1024


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host.strip("[]"), port), family=family, backlog=BACKLOG)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", "") or error).partition(" (")[0]
        raise FeedhuntError(f"cannot listen on {host} port {port}: {cause}; see --host and --port") from None


def address_of(host: str, port: int) -> str:
    """The address to open in a browser on this machine."""
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


@lru_cache(maxsize=1024)
def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = ip_address(host)
    return address.is_loopback if address else f".{host}".endswith(".localhost")


@lru_cache(maxsize=1024)
def network_of(host: str) -> str:
    """What counts as one visitor: an IPv4 address, or the /64 that one IPv6 customer is given."""
    address = ip_address(host)
    return address.packed[:8].hex() if address and address.version == 6 else str(address or host)
