"""Where a webhook may point: at public addresses, and at what the operator has listed."""

import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from bicmine.errors import InputError

Address = IPv4Address | IPv6Address

# Older releases of Python count most of this block, which is for protocols' own use, as public.
_PROTOCOL_BLOCK = ip_network("192.0.0.0/24")


def check_url(url: str, allowed: Sequence[str]) -> None:
    """Refuse what can be told without a look-up. Names are resolved and checked at each sending."""
    try:
        parsed = httpx.URL(url)
        host = parsed.raw_host.decode()
        host.encode("idna")  # as the look-up will, which refuses an empty or overlong label
    except (httpx.InvalidURL, ValueError) as error:
        raise InputError(f"url: it cannot be read: {error}") from error
    if parsed.scheme not in ("http", "https") or not host or not 0 <= (parsed.port or 0) < 2**16:
        raise InputError("url: give one such as https://lims.example.org/hooks/bicmine")
    if parsed.userinfo:
        raise InputError("url: leave out the user and password; the signature proves the sender")
    if address := _literal(host):
        permitted(host, [address], allowed)


def permitted(host: str, addresses: Sequence[Address], allowed: Sequence[str]) -> list[Address]:
    """Those of a host's addresses that may be called, of which there must be one."""
    names, networks = set(), []
    for entry in allowed:
        try:
            networks.append(ip_network(entry, strict=False))
        except ValueError:
            names.add(entry.lower().rstrip("."))
    usable = [
        address
        for address in map(_unmapped, addresses)
        if host.rstrip(".") in names or _is_public(address) or any(address in n for n in networks)
    ]
    if not usable:
        raise InputError(
            f"{host} is a private, loopback or link-local target: the operator can list it in "
            "BICMINE_WEBHOOK_ALLOW"
        )
    return usable


def _literal(host: str) -> Address | None:
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return IPv4Address("127.0.0.1")
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError):
        return IPv4Address(socket.inet_aton(host))  # the older spellings, such as 127.1
    return None


def _unmapped(address: Address) -> Address:
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address) and (address.is_site_local or address.sixtofour):
        return False
    special = address.is_multicast or address.is_reserved or address in _PROTOCOL_BLOCK
    return address.is_global and not special
