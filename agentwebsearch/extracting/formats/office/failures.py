"""Why a file cannot be read, in the same words for every type."""

from agentwebsearch.errors import Failure


def damaged() -> Failure:
    return Failure("unavailable", "The file is damaged or incomplete and cannot be read; look for another copy.")


def locked(by: str = "a password") -> Failure:
    return Failure("unsupported_type", f"The file is encrypted and needs {by}; look for an open copy.")


def too_large(reason: str) -> Failure:
    return Failure("too_large", f"The file {reason}; look for a smaller version or a part of it.")


def unsupported(what: str) -> Failure:
    return Failure("unsupported_type", f"This is {what}, which cannot be read; look for an HTML, PDF or text version.")
