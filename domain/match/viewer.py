from msgspec import Struct


class Viewer(Struct, frozen=True, gc=False):
    seat: int | None = None
    everything: bool = False  # once a game is over, nothing in it is hidden

    def sees(self, seat: int) -> bool:
        """Whether this viewer may see that seat's hidden cards."""
        return self.everything or self.seat == seat


PUBLIC = Viewer()
