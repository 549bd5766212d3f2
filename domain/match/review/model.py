"""A review's model: the weights that turn a position's features into chances of winning."""

from collections.abc import Mapping
from hashlib import sha256

import msgspec
from msgspec import Struct

# The features of a game that has no `Evaluator`.
STANDING_FEATURES = ("constant", "standing", "standing_late", "share_of_standings", "to_move", "turns_gone")


class Fitting(Struct, frozen=True, forbid_unknown_fields=True):
    """How `tablelog games fit` made a model."""

    games: int  # all simulated
    seed: int
    digest: str  # of the weights that it found, so that a later edit by hand shows
    assumes_greedy: bool = False  # as in its `TrainingPlan`


class Model(Struct, frozen=True, forbid_unknown_fields=True):
    """What a game's `model.json` holds."""

    weights: Mapping[str, Mapping[str, float]]  # by stage and feature
    sharpness: Mapping[int, float] = {}  # a further scale, by how many rows there are
    fitting: Fitting | None = None

    def digest(self) -> str:
        return sha256(msgspec.json.encode([self.weights, [*self.sharpness.items()]], order="sorted")).hexdigest()[:12]

    def fitted_on(self) -> int | None:
        """The number of simulated games, unless the weights were set or changed by hand."""
        return self.fitting.games if self.fitting and self.fitting.digest == self.digest() else None
