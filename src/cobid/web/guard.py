"""Who may talk to the server, and what a browser may do with its answers."""

import re
import secrets
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cobid.core.errors import CobidError

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
]
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::[0-9]{1,5})?")
_NO_DATA = re.compile(r"/(?:|docs|openapi\.json|healthz|static/.*)")


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    """The address to listen on."""
    token: str | None = field(default=None, repr=False)
    """What requests must send as `Authorization: Bearer`. Required as soon as other machines can reach the server."""
    names: tuple[str, ...] = ()
    """Further names that clients may use for the server, such as that of a proxy."""

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch("[!-~]{16,}", self.token):
            raise CobidError("The token needs at least 16 characters: letters, digits or ASCII punctuation.")
        for name in self.names:
            if not re.fullmatch(r"[A-Za-z0-9_.-]+", name):
                raise CobidError(f"--allow-host takes a bare name, such as ads.example.com, not {name!r}.")
        outside = [name for name in (self.host, *self.names) if not _is_loopback(name)]
        if outside and self.token is None:
            raise CobidError(
                f"Serving as {outside[0]!r} would let other machines read the data. Set COBID_TOKEN, or give --token."
            )

    def knows(self, host_header: str) -> bool:
        """A foreign site can point its own name at this machine (DNS rebinding), so only known names pass."""
        if not (found := _HOST.fullmatch(host_header)):
            return False
        name = found[1] or found[2]
        if _is_loopback(name) or name in map(str.lower, (self.host, *self.names)):
            return True
        return self.token is not None and _address(name) is not None


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    return name == "localhost" or ((address := _address(name)) is not None and address.is_loopback)


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Browsers ask for the icon again whenever the address changes, which it does with each decision.
                keeping = b"max-age=86400" if scope["path"] == "/static/icon.svg" else b"no-store"
                message["headers"] = [*message["headers"], *_HEADERS, (b"cache-control", keeping)]
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self.access.knows(host):
            return _refuse(403, "This server does not go by that name. Use its address, or start it with --allow-host.")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return _refuse(403, "Requests from other sites are refused.")
        if _NO_DATA.fullmatch(scope["path"]):
            return None
        # An image or a link on another site sends no Origin.
        if headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            return _refuse(403, "Requests from other sites are refused.")
        if self.access.token is not None:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(given.encode(), self.access.token.encode()):
                return _refuse(401, "Send the server's token in the header Authorization: Bearer TOKEN.")
        return None


def _refuse(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
