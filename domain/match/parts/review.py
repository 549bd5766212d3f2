"""What a game may supply so that its positions can be judged: for reviews, and for the `expert` bot."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Mapping
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple

from domain.match.chance import CardRequest
from domain.match.moves import Move
from domain.match.parts.play import PlayPart, S
from domain.match.review.model import STANDING_FEATURES, Model


class Features(NamedTuple):
    """A position as numbers. A row's strength is its sum by the stage's weights, times `scale`."""

    stage: str  # which of the model's lists of weights applies
    scale: float  # grows as the end nears, when the same lead is safer
    rows: dict[int, list[float]]  # for each seat that can still win; in a cooperative game, one row for all


class Evaluator(ABC, Generic[S]):
    """One instance serves one game. docs/reference/review.md explains the model and the search that read it."""

    feature_names: ClassVar[tuple[str, ...]]
    # Weights that are set by hand, as in a `Model`. The package's model.json takes their place.
    weights: ClassVar[Mapping[str, Mapping[str, float]]] = {}
    sharpness: ClassVar[Mapping[int, float]] = {}

    deals: ClassVar[int] = 1  # how many made-up deals a move is tried on; with none, the search stops at chance
    width: ClassVar[int] = 4  # how many moves are followed up after a first look at all of them
    first_look_ends_turn: ClassVar[bool] = True  # or else it asks the model straight after the move, which is quicker
    model_ends_turn: ClassVar[bool] = False  # the model picks the rest of a turn's moves, and not the quick choice
    margin: ClassVar[float] = 0.0  # in log-odds: what the expert must gain to depart from the quick choice

    def __init__(self, rules: Any) -> None:
        self.rules = rules

    @abstractmethod
    def features(self, state: S) -> Features:
        """Of any state in play, also while chance is pending. A card may be `?`."""

    def kind_of_card(self, card: str) -> str:
        """Cards of one kind are worth the same to the model, so one of them is tried for all."""
        return card

    def kind_of_move(self, state: S, seat: int, move: Move) -> Hashable | None:
        """Moves of one kind come to the same. None for a move that is neither suggested nor judged."""
        return move

    def worth_trying(self, state: S, seat: int, moves: list[Move]) -> list[Move]:
        """Leaves out moves that are never the best, but not every move."""
        return moves

    def sensible(self, state: S, seat: int, moves: list[Move]) -> list[Move]:
        """The moves from which the greedy bot makes the search's quick choice. Rules of thumb go here."""
        return moves

    def is_stalled(self, state: S) -> bool:
        """If so the expert stops searching, since putting the end off can look best for ever."""
        return False

    def is_nearly_over(self, state: S) -> bool:
        """If so the search plays on to the end of the round, and not of the turn. For games that hide no hand."""
        return False

    def always_named(self, request: CardRequest) -> Collection[str]:
        """The cards that a real table must name even in this secret draw."""
        return ()

    def redeal(self, state: S, seat: int, order: Mapping[str, float]) -> bool:
        """Replace all that the seat cannot see, in place, with made-up cards that fit what it can.

        Nothing of the real ones may remain. Deal instances by their place in `order`, which is a shuffle.
        False if that cannot be done, as when the seat's own cards are `?`. A game that hides cards must override this.
        """
        return not self.rules.hidden_cards


class ReviewPart(PlayPart[S]):
    # With none, chances follow the standings, no move is judged, and `expert` plays like `greedy`.
    evaluator_type: ClassVar[type[Evaluator[Any]] | None] = None
    packaged_model: ClassVar[Model | None] = None  # from model.json: reading it is I/O, so the loader sets this

    @classmethod
    def review_feature_names(cls) -> tuple[str, ...]:
        return cls.evaluator_type.feature_names if cls.evaluator_type else STANDING_FEATURES

    @classmethod
    def review_model(cls) -> Model | None:
        """The game's own model.json, or else its evaluator's weights, or else the model of the game that it extends."""
        evaluator, model = cls.evaluator_type, cls.packaged_model
        if evaluator and evaluator.weights and not vars(cls).get("packaged_model"):
            return Model(evaluator.weights, evaluator.sharpness)
        owner = next(base for base in cls.__mro__ if "packaged_model" in vars(base))
        return model if getattr(owner, "evaluator_type", None) is evaluator else None

    @cached_property
    def review_evaluator(self) -> Evaluator[S] | None:
        """None until there are weights for its features."""
        return self.evaluator_type(self) if self.evaluator_type and self.review_model() else None
