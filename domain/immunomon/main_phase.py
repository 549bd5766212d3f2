"""The main phase: play cards, attack, use abilities and go on the offensive, in any order."""

from domain.immunomon import combat, facts
from domain.immunomon.cards import ImmunomonCard
from domain.immunomon.hand import Hand
from domain.immunomon.moves import EndTurn, Offensive, Play, Use
from domain.immunomon.resolve import Resolver
from domain.immunomon.state import PATHOGENS, Cards, ImmunomonState, Unit
from domain.immunomon.targets import check_target, targets
from domain.match.moves import Move
from domain.match.step import Step
from domain.message import message
from domain.refusal import Refusal

_OFFENSIVE, _END_TURN = Offensive(), EndTurn()
_NOTHING = (None,)  # no target, or no precursor


def legal_moves(cards: Cards, state: ImmunomonState, seat: int) -> list[Move]:
    hand, army = Hand(state, seat), state.army(seat)
    moves: list[Move] = []
    for card in map(cards.__getitem__, hand.candidates()):
        if not card.does_something or (card.needs and _lacking(cards, card, army)):
            continue
        if not card.cost or hand.could_show((card.id, *card.cost)):
            sources = _precursors(cards, card, army) if card.precursors else _NOTHING
            aims = targets(cards, state, card, card.effects, from_hand=True) if sources and card.effects else _NOTHING
            for source in sources:
                for aim in aims:
                    moves.append(Play(card.id, aim, source))
    moves += combat.attacks(cards, state, army)
    known: dict[tuple[str, str | None], list[str | None]] = {}  # copies of a card have the same targets
    for unit in army:
        if not unit.tapped and (card := cards[unit.card]).uses:
            for name, effects in card.uses.items():
                if (card.id, name) not in known:
                    known[card.id, name] = targets(cards, state, card, effects)
                for aim in known[card.id, name]:
                    moves.append(Use(unit.name, name, aim))
    if state.piles[PATHOGENS].size:
        moves.append(_OFFENSIVE)
    moves.append(_END_TURN)
    return moves


def _lacking(cards: Cards, card: ImmunomonCard, army: list[Unit]) -> list[str]:
    return [word for word in card.needs if not any(cards[unit.card].is_a(word) for unit in army)]


def _precursors(cards: Cards, card: ImmunomonCard, army: list[Unit]) -> list[str | None]:
    return [unit.name for unit in army if cards[unit.card].is_any(card.precursors)] if card.precursors else [None]


def play(cards: Cards, state: ImmunomonState, seat: int, move: Play, step: Step) -> None:
    card, hand, army = cards.get(move.card), Hand(state, seat), state.army(seat)
    if card is None:
        raise Refusal("card_not_held", "A card in a hand has no number: leave it off {card}.", card=move.card)
    hand.check(card.id)
    paid = hand.payment(card.id, card.cost, step)
    if not card.does_something:
        raise Refusal("only_a_cost", "{card} does nothing by itself; it pays for other cards.", card=card.id)
    if lacking := _lacking(cards, card, army):
        why = message("{card} needs this in the army first: {needs:card}.", card=card.id, needs=lacking)
        step.refuse_unless_waived(Refusal("needs_not_met", why))
    if move.precursor not in _precursors(cards, card, army):
        if not card.precursors:
            raise Refusal("invalid_precursor", "{card} has no precursor, so leave out `from`.", card=card.id)
        why = message(
            "{card} develops `from` a card of your army: {cards:card or}.", card=card.id, cards=card.precursors
        )
        if move.precursor is not None:
            raise Refusal("invalid_precursor", why)
        step.refuse_unless_waived(Refusal("precursor_needed", why))
    check_target(card, move.target, targets(cards, state, card, card.effects, from_hand=True))
    hand.show((card.id, *paid), step)
    step.emit(facts.Played(seat, card.id, paid, move.precursor or "", move.target or ""))
    unit = state.free_name(card.id) if card.is_permanent else ""
    if unit:
        step.emit(facts.Deployed(seat, card.id, unit, card.enters_tapped))
    Resolver(cards, state, step, card, unit).resolve(card.effects, move.target, manual=card.manual)


def use(cards: Cards, state: ImmunomonState, seat: int, move: Use, step: Step) -> None:
    unit = combat.ready_unit(state, seat, move.card, step)
    card = cards[unit.card]
    effects = card.uses.get(move.ability)
    if effects is None:
        names = [ability.name for ability in card.abilities]
        why = "{card} has these abilities: {abilities}." if names else "{card} has no ability."
        raise Refusal("unknown_ability", why, card=card.id, abilities=names)
    check_target(card, move.target, targets(cards, state, card, effects))
    step.emit(facts.Used(seat, card.id, unit.name, move.ability or "", move.target or ""))
    Resolver(cards, state, step, card, unit.name).resolve(effects, move.target, manual=move.ability is None)


def go_on_offensive(state: ImmunomonState, seat: int, step: Step) -> None:
    if not state.piles[PATHOGENS].size:
        raise Refusal("pathogen_deck_empty", "The pathogen deck has no card left to play.")
    step.emit(facts.WentOnOffensive(seat, state.turn, state.offensive_turn is None))
    step.emit(facts.Owed(seat, "pathogen", 1, "offensive"))
