"""Stores the user's contact address in the settings file."""

import tomlkit

from agentwebsearch.core.text import decode
from agentwebsearch.errors import SettingsError, UsageError
from agentwebsearch.fetching.contact import is_contact
from agentwebsearch.settings import Settings


def store_contact(settings: Settings, typed: str) -> None:
    """The rest of the file stays as it is, comments included."""
    contact = typed.strip().strip("<>\"'")
    if not (contact.isascii() and contact.isprintable() and is_contact(contact)):
        raise UsageError("A contact is an e-mail address or a URL with its https://, on one line of ASCII.")
    path = settings.file
    try:
        table = tomlkit.parse(decode(path.read_bytes()) if path.exists() else "")
        table[next((key for key in table if key.lower() == "contact"), "contact")] = contact
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(tomlkit.dumps(table).encode())
    except OSError as error:
        raise SettingsError(f"{path} cannot be written ({error.strerror}); set AGENTWEBSEARCH_CONTACT.") from None
