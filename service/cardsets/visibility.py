"""Who may see a private card set: the keys of the app that owns it, and admins."""

from msgspec import Struct

from service.access.callers import Caller


class VisibleSets(Struct, frozen=True):
    """The public sets, and the private ones of this app or of every app."""

    app: str | None = None
    every_app: bool = False

    def as_parameters(self) -> dict[str, object]:
        """For the SQL function `visible_card_sets`."""
        return {"app": self.app, "every_app": self.every_app}


PUBLIC_SETS = VisibleSets()
EVERY_SET = VisibleSets(every_app=True)


def visible_sets(caller: Caller) -> VisibleSets:
    if caller.role == "admin":
        return EVERY_SET
    return PUBLIC_SETS if caller.role == "analyst" else VisibleSets(caller.app)
