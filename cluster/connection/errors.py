"""What a failed request raises, in words that name the cause and the fix."""

import ssl
from collections.abc import Mapping
from typing import Any

from swkeys.errors import SwkeysError

_LONGEST_REASON = 500


class ClusterError(SwkeysError):
    """A failed request. `status` is the HTTP status (0 if none came), `kind` the cluster's error type."""

    def __init__(self, message: str, status: int = 0, kind: str = "", reason: str = "") -> None:
        super().__init__(message)
        self.status, self.kind, self.reason = status, kind, reason


class Unavailable(ClusterError):
    """The cluster gave no answer, 429 or 5xx, so it is worth trying again. A write may or may not have been
    made.
    """


class Denied(ClusterError):
    """The cluster answered 401, or 403 for want of a privilege."""


class NotFound(ClusterError):
    """The cluster answered 404."""


class Conflict(ClusterError):
    """The cluster answered 409."""


class ReplyTooLarge(ClusterError):
    """The reply was over the caller's limit."""


def reasons_in(error: Mapping[str, Any] | None) -> str:
    """Returns the reasons of one item's error, down to its root cause."""
    reasons = []
    while error:
        reasons.append(str(error.get("reason")))
        error = error.get("caused_by")
    return ": ".join(dict.fromkeys(reasons))


def _kind_and_reason(reply: Any) -> tuple[str, str]:
    if not isinstance(reply, dict):
        return "", ""
    # Amazon's gateway answers with `message` or `Message` in place of `error`.
    error = reply.get("error") or reply.get("message") or reply.get("Message") or ""
    if not isinstance(error, dict):
        return "", str(error)
    cause = (error.get("root_cause") or [error])[0]
    return str(error.get("type", "")), str(cause.get("reason") or error.get("reason") or "")


def refusal(address: str, request: str, status: int, reply: Any) -> ClusterError:
    """Returns the error for an HTTP status outside 2xx. `reply` is the decoded body, if it was JSON."""
    kind, reason = _kind_and_reason(reply)
    if status == 401:
        # Its reason is left out: gateways quote the rejected header in it.
        message = (
            f"The cluster at {address} did not accept the sign-in (401). "
            "Check SWKEYS_USER and SWKEYS_PASSWORD, SWKEYS_API_KEY, or the client certificate or AWS keys."
        )
        return Denied(message, status, kind)
    # After a blank line, Amazon quotes the signed request, session token included.
    reason = reason.partition("\n")[0][:_LONGEST_REASON]
    # It may quote a document, and is on its way to a terminal.
    reason = "".join(character if character.isprintable() else " " for character in reason)
    said = f"{request} ({status}{' ' + kind if kind else ''}){': ' + reason.rstrip('.') if reason else ''}."
    if status == 403 and kind != "cluster_block_exception":
        message = f"The cluster denied {said} Grant this user the privileges in docs/reference/connecting.md."
        return Denied(message, status, kind, reason)
    if status == 429 or status >= 500:
        message = f"The cluster at {address} could not serve {said} Try again shortly."
        return Unavailable(message, status, kind, reason)
    if 300 <= status < 400:
        return ClusterError(f"{address} redirected {said} Give the cluster's own address as --url.", status)
    error = {404: NotFound, 409: Conflict}.get(status, ClusterError)
    return error(f"The cluster refused {said}", status, kind, reason)


def no_answer(address: str, cause: BaseException) -> Unavailable:
    """Returns the error for a request that got no HTTP reply."""
    while deeper := next((part for part in cause.args if isinstance(part, Exception)), cause.__cause__):
        cause = deeper
    detail = getattr(cause, "verify_message", None) or getattr(cause, "strerror", None) or str(cause)
    tls_code = str(getattr(cause, "reason", ""))
    if tls_code == "CERTIFICATE_VERIFY_FAILED":
        fix = "Pass the certificate of its authority as --ca-file, and use a host name that it covers."
        return Unavailable(f"Can't verify the TLS certificate of {address}: {detail.rstrip('.')}. {fix}")
    if "ALERT" in tls_code:
        fix = "If it wants a client certificate, pass one it trusts as --client-cert and --client-key."
        return Unavailable(f"{address} refused the TLS handshake ({tls_code}). {fix}")
    if tls_code in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        return Unavailable(f"{address} does not speak TLS. Use http:// in the URL, or its TLS port.")
    if isinstance(cause, TimeoutError):
        return Unavailable(f"The cluster at {address} did not answer in time. Check it, or raise --timeout.")
    # Under TLS 1.3, a server that wants a certificate may hang up before its alert can be read.
    hung_up = address.startswith("https:") and isinstance(
        cause, ssl.SSLError | ConnectionResetError | BrokenPipeError
    )
    hint = " If it wants a client certificate, pass --client-cert and --client-key." if hung_up else ""
    return Unavailable(
        f"Can't reach the cluster at {address}: {detail}. "
        f"Check that it is running, and the scheme, host and port in --url or SWKEYS_URL.{hint}"
    )
