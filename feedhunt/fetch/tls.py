"""Which certificate authorities are trusted, and what a failed check means."""

import logging
import os
import ssl
import threading
from functools import cache
from pathlib import Path

import requests
import urllib3

from feedhunt.errors import UsageError

log = logging.getLogger(__name__)

BUNDLE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
# By OpenSSL's X509_V_ERR number.
_NO_ISSUER = "the server does not send its intermediate certificate, or its authority is not in the setting ca_bundle"
_CAUSES = {
    9: "it is not valid yet; is this machine's clock right?",
    18: "it is self-signed; to trust it, put it in the setting ca_bundle",
    19: "its authority is unknown; to trust it, put it in the setting ca_bundle",
    20: _NO_ISSUER,
    21: _NO_ISSUER,
}
_loading = threading.Lock()


def context_for(ca_bundle: str) -> ssl.SSLContext:
    """Trusts Mozilla's authorities, the system's, those that the environment names, and those in `ca_bundle`."""
    with _loading:
        return _load(ca_bundle, *bundles_in_environment())


def bundles_in_environment() -> dict[str, str]:
    """Each file or folder, with a variable that names it."""
    return {os.environ[name]: name for name in BUNDLE_VARIABLES if os.environ.get(name)}


def add_bundle(context: ssl.SSLContext, path: str) -> str:
    """Load a file or a folder of authorities. Returns what went wrong, if anything."""
    try:
        context.load_verify_locations(*((None, path) if Path(path).is_dir() else (path, None)))
    except OSError as error:
        return f"cannot load {path}: {'it is not a PEM file' if isinstance(error, ssl.SSLError) else error.strerror}"
    return ""


def explain(error: ssl.SSLCertVerificationError) -> str:
    return f"bad TLS certificate: {_CAUSES.get(error.verify_code, error.verify_message)}"


@cache
def _load(ca_bundle: str, *from_environment: str) -> ssl.SSLContext:
    context = urllib3.util.create_urllib3_context()
    # On from Python 3.13, it refuses many a company's authority that browsers accept.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.load_default_certs()
    for path in (requests.utils.DEFAULT_CA_BUNDLE_PATH, *from_environment):
        if trouble := add_bundle(context, path):
            log.warning("certificate authorities: %s", trouble)
    if ca_bundle and (trouble := add_bundle(context, ca_bundle)):
        raise UsageError(f"the setting ca_bundle: {trouble}")
    return context
