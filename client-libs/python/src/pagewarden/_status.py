"""Turns a failed call into a typed error."""

from collections.abc import Iterator

import grpc
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import DecodeError

from . import errors
from ._values import to_seconds

_BY_REASON = {
    kind.reason: kind
    for kind in vars(errors).values()
    if isinstance(kind, type) and issubclass(kind, errors.PagewardenError) and kind.reason
}
# For failures that come from the transport or a proxy, and so have no reason.
_BY_CODE = {"UNAVAILABLE": errors.UnavailableError, "UNAUTHENTICATED": errors.UnauthenticatedError}


def to_error(failure: grpc.RpcError) -> errors.PagewardenError:
    code, message = failure.code().name, failure.details() or ""
    trailers = {key: value for key, value in failure.trailing_metadata() or ()}
    try:
        reason, metadata, delay = _read_details(trailers.get("grpc-status-details-bin", b""))
    except (ValueError, DecodeError):
        reason, metadata, delay = "", {}, None
    # The message starts with the reason too, which survives a proxy that drops details.
    kind = _BY_REASON.get(reason or message.partition(":")[0]) or _BY_CODE.get(code)
    error = (kind or errors.PagewardenError)(message or code)
    error.code = code
    error.reason = reason or error.reason
    error.recovery = metadata.get("recovery", "")
    error.retryable = metadata.get("retryable") == "true" or error.retryable
    error.retry_after = delay
    return error


def _read_details(status: bytes) -> tuple[str, dict[str, str], float | None]:
    """Reads google.rpc.Status by field number.

    Shipping Google's messages would clash with a program that imports them itself.
    """
    reason, metadata, delay = "", {}, None
    for detail in _fields(status, 3):
        kind, body = _field(detail, 1), _field(detail, 2)
        if kind.endswith(b"/google.rpc.ErrorInfo") and _field(body, 2) == b"pagewarden":
            reason = _field(body, 1).decode()
            metadata = {_field(e, 1).decode(): _field(e, 2).decode() for e in _fields(body, 3)}
        elif kind.endswith(b"/google.rpc.RetryInfo"):
            delay = to_seconds(Duration.FromString(_field(body, 1)))
    return reason, metadata, delay


def _field(message: bytes, number: int) -> bytes:
    return next(_fields(message, number), b"")


def _fields(message: bytes, number: int) -> Iterator[bytes]:
    """The length-delimited fields with this number. These messages have only those and varints."""
    at = 0
    while at < len(message):
        tag, at = _varint(message, at)
        value, at = _varint(message, at)
        if tag & 7 == 2:
            if tag >> 3 == number:
                yield message[at : at + value]
            at += value


def _varint(message: bytes, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    raise ValueError("unfinished varint")
