import json
import os
import ssl
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import quote, urlencode, urlsplit
from urllib.request import Request, urlopen

from .answers import Document
from .client import Client, Options, spelled
from .errors import InputError, PacerError, ServiceError

PATHS = {
    "predict": "/jobs/{job}/prediction",
    "plan": "/jobs/{job}/plan",
    "savings": "/savings",
    "runs": "/runs",
}


def refusal_in(reply: HTTPError) -> PacerError:
    try:
        said = json.load(reply)
        kind = InputError if reply.code < 500 else ServiceError
        return kind(said["error"], said["remedy"])
    except (ValueError, KeyError, TypeError):
        return ServiceError(f"HTTP {reply.code}, and no answer of pacer's", "check the server's address")


class Server(Client):
    """Calls a `pacer serve`. `token` defaults to $PACER_TOKEN; `ca_file` has a private authority."""

    def __init__(
        self, url: str, token: str | None = None, *, ca_file: str | None = None, timeout_s: float = 120
    ) -> None:
        self._token = (os.environ.get("PACER_TOKEN", "") if token is None else token).strip()
        # Neither is shown: an address may hold a password.
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or "@" in address.netloc:
            raise InputError("the server's address is not a plain one", "write it as https://HOST:PORT")
        if not (self._token.isascii() and self._token.isprintable()):
            raise InputError("the token is not one line of ASCII")
        self.url = f"{address.scheme}://{address.netloc}{address.path.rstrip('/')}"
        self.timeout_s = timeout_s
        self._trust = ssl.create_default_context(cafile=ca_file)

    def ask(self, command: str, options: Options) -> Document:
        if command not in PATHS:
            raise InputError(f"a server cannot be asked '{command}'", f"use one of: {', '.join(PATHS)}")
        query = {name: spelled(value) for name, value in options.items() if value is not None}
        path = PATHS[command].format(job=quote(query.pop("job", ""), safe=""))
        return self.call(f"{path}?{urlencode(query)}")

    def call(self, path: str, body: Options | None = None) -> Document:
        """Any route under /api/v1. With a body, it is a POST."""
        request = Request(f"{self.url}/api/v1{path}", None if body is None else json.dumps(body).encode())
        request.add_header("Content-Type", "application/json")
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=self.timeout_s, context=self._trust) as reply:
                document: Document = json.load(reply)
        except HTTPError as refusal:
            with refusal:
                raise refusal_in(refusal) from None
        except (OSError, HTTPException, ValueError) as error:
            raise ServiceError(
                f"pacer at {self.url} gives no answer: {error}", "check that it runs"
            ) from None
        return document
