"""What to do about a call that failed because of how the client was set up."""

from .errors import PagewardenError, UnauthenticatedError


def advise(error: PagewardenError, address: str, *, tls: bool, has_token: bool) -> None:
    """Adds to the error's message, if there is something to say."""
    message = str(error)
    if isinstance(error, UnauthenticatedError) and not has_token:
        error.args = (f"{message}. This client has no token: pass token, or set PAGEWARDEN_TOKEN.",)
    # gRPC tells why it could not connect only in words.
    elif error.code == "UNAVAILABLE" and not error.reason and "; last error: " in message:
        error.args = (f"{_for_connecting(message.lower(), address, tls)} ({message})",)


def _for_connecting(message: str, address: str, tls: bool) -> str:
    # OpenSSL writes these with spaces, and BoringSSL with underscores.
    message = message.replace("_", " ")
    # A service on 127.0.0.1 refuses at localhost's other address, whatever else is wrong.
    elsewhere = address.startswith("localhost:") and "ipv6:" in message
    if "connection refused" in message and not elsewhere:
        return (
            f'Nothing is listening at {address}. Start the service with "pagewarden serve", '
            "or give its address to the client or in PAGEWARDEN_SERVER."
        )
    if "wrong version number" in message:
        return (
            f"The service at {address} does not use TLS. Pass tls=False and no certificate files, "
            "or set tls in its configuration."
        )
    if "certificate verify failed" in message:
        return (
            f"The certificate of {address} is not trusted. "
            "If a private CA signed it, pass ca_file or set PAGEWARDEN_CA_FILE."
        )
    check = f"Cannot connect to {address}. Check that the service runs, with gRPC on this port"
    return f"{check}." if tls else f"{check}, and pass tls=True or ca_file if it uses TLS."
