"""The one way to the network. Everything that leaves the process passes the guard in here."""
