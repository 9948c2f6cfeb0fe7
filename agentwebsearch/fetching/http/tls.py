"""TLS contexts: the handshake of any program that uses requests, and the authorities that the system trusts."""

import ssl
import sys
import threading
from collections.abc import Mapping
from pathlib import Path

from requests.utils import DEFAULT_CA_BUNDLE_PATH
from urllib3.util import create_urllib3_context

from agentwebsearch.errors import Failure

# There the authorities are not in files that OpenSSL reads, and the system also fetches missing intermediates.
SYSTEM_VERIFIES = sys.platform in ("darwin", "win32")

_BUNDLE_VARIABLES = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR")


class TlsContexts:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._bundles = {name: Path(environment[name]) for name in _BUNDLE_VARIABLES if environment.get(name)}
        self._lock = threading.Lock()
        self._shared: ssl.SSLContext | None = None

    def for_new_connection(self) -> ssl.SSLContext:
        if SYSTEM_VERIFIES:
            # Never shared: truststore locks a context for a whole handshake, so one silent host would hold up all.
            return self._with_named_bundles(_verified_by_system())
        with self._lock:
            self._shared = self._shared or self._with_named_bundles(self._verified_by_openssl())
            return self._shared

    def _verified_by_openssl(self) -> ssl.SSLContext:
        context = create_urllib3_context()
        # Python 3.13 turns this on. It refuses many a company's own authority, which browsers accept.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        context.load_default_certs()
        if not self._bundles.keys() & {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}:
            context.load_verify_locations(DEFAULT_CA_BUNDLE_PATH)
        return context

    def _with_named_bundles(self, context: ssl.SSLContext) -> ssl.SSLContext:
        for name, bundle in self._bundles.items():
            try:
                context.load_verify_locations(*((None, bundle) if bundle.is_dir() else (bundle, None)))
            except OSError as error:
                if not name.startswith("SSL_"):  # OpenSSL passes over its own variables when they are stale.
                    detail = f"The certificates in {bundle} cannot be loaded; check {name}."
                    raise Failure("unavailable", detail) from error
        return context


def _verified_by_system() -> ssl.SSLContext:
    import truststore

    usual, context = create_urllib3_context(), truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for name in ("options", "minimum_version", "post_handshake_auth"):
        setattr(context, name, getattr(usual, name))
    return context
