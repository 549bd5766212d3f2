"""One board of duplicate contract bridge. rules.md gives the rules as they are played here."""

from tablelog_bridge.game import Bridge

__all__ = ["Bridge"]
