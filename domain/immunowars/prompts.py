"""What the table waits for and what is at stake, from what one viewer sees."""

from collections.abc import Sequence

from domain.cardsets.effects import Damage, Discard, Draw, Effect, Heal
from domain.extras.taps import Prompt, TableContext, default_prompt
from domain.extras.words import capital
from domain.immunowars.cards import ImmunoWarsCard
from domain.immunowars.effects import BreakEquipment, Cancel, Dispel, ExtraActions, LoseAtp, Prolong, Redirect, Shorten
from domain.immunowars.state import HAND_LIMIT
from domain.immunowars.table import ImmunoWarsAwaited, ImmunoWarsTable
from domain.match.moves import UNNAMED
from domain.match.narration import counted
from domain.match.views import DieChance, View

_HINTS = {
    "draw": "Tap a deck to draw from.",
    "peek": "Tap a deck to peek at.",
    "damage": "Tap a ringed piece of armour to put damage on it, or take the rest on health.",
}


def prompt(view: View, context: TableContext) -> Prompt:
    table: ImmunoWarsTable = context.table
    if isinstance(view.chance, DieChance):
        return _roll(view.chance, context)
    if view.chance:
        return default_prompt(view, context)
    awaited = table.awaited
    if awaited is None:
        return Prompt(f"play, with {counted(table.actions_left, 'action')} left", hint=_turn_hint(context))
    if awaited.decision == "opening_draw":
        return Prompt(awaited.prompt, hint=f"Tap a deck to draw from: {counted(awaited.amount, 'card')} to go.")
    hint = _HINTS.get(awaited.decision, f"Now {awaited.prompt}.")
    return Prompt(awaited.prompt, _stakes(awaited, context), hint)


def _roll(die: DieChance, context: TableContext) -> Prompt:
    if context.table.rolling_for is None:
        return Prompt("roll the die", "The highest roll starts the game.")
    card, roller = context.title(context.table.rolling_for), context.names[die.seat]
    if die.why == "co_infection":
        return Prompt("roll for co-infection", f"On a low roll, {roller} catches {card} from the target.")
    return Prompt("roll the die", f"The roll is for {card}: a low one is the heavy result.")


def _turn_hint(context: TableContext) -> str:
    actions, board = context.table.actions_left, context.table.seats[context.seat]
    if not actions:
        return "No actions are left. End the turn, or first sell, discard or play an Action Card."
    left = f"{counted(actions, 'action')} and {board.atp} ATP left."
    if len(board.hand) >= HAND_LIMIT:
        return f"{left} The hand is full: use, sell or discard a card before drawing."
    how = "find the card that was played" if UNNAMED in board.hand else "a ringed card to use it"
    return f"{left} Tap a deck to draw, or {how}."


def _stakes(awaited: ImmunoWarsAwaited, context: TableContext) -> str | None:
    if awaited.card is None:
        return None
    card, target = context.title(awaited.card), context.names[awaited.target]
    if damage := _damage(awaited):
        hp = context.table.seats[awaited.target].hp
        return f"{card} deals {damage} damage, and {target} has {hp} HP{': it is fatal' * (damage >= hp)}."
    if awaited.decision == "offer":
        return f"{card} is on offer for {awaited.amount} ATP."
    if awaited.decision in ("respond", "vaccine"):
        return f"{card} is aimed at {target}, and has not landed yet."
    return f"It is because of {card}."


def _damage(awaited: ImmunoWarsAwaited | None) -> int:
    return awaited.amount if awaited and awaited.decision in ("respond", "damage") else 0


def death_warning(context: TableContext) -> str | None:
    """For a move that lets the awaited damage fall on health."""
    damage, hp = _damage(context.table.awaited), context.table.seats[context.seat].hp
    if damage < hp:
        return None
    last_two = sum(board.condition == "alive" for board in context.table.seats) == 2
    return f"{capital(context.who(context.seat))} will die{', and the game ends' * last_two}."


def waste_warning(card: ImmunoWarsCard, number: int, target: int | None, context: TableContext) -> str | None:
    """For an ability that the rules allow, but that would do nothing or not save its player."""
    table, ability, aim = context.table, card.abilities[number], card.aim(number)
    if card.manual:
        return None
    living = [seat for seat, board in enumerate(table.seats) if board.condition == "alive"]
    victims = {"everyone": living, "opponents": [seat for seat in living if seat != context.seat]}.get(
        aim, [context.seat if target is None else target]
    )
    falling = [(effect, seat) for seat in victims for effect in (*ability.effects, *ability.heavy_effects)]
    falling += [(effect, context.seat) for effect in ability.own_effects]
    reasons = [_why_idle(effect, seat, context) for effect, seat in falling]
    if reasons and all(reasons) and not ability.lasts:
        return f"{card.name} would be wasted: {reasons[0]}."
    awaited = table.awaited
    if awaited and awaited.decision == "respond" and awaited.target == context.seat and awaited.amount:
        return _why_not_saved(card.name, falling, awaited.amount, context)
    return None


def _why_idle(effect: Effect, seat: int, context: TableContext) -> str | None:
    table, board, name = context.table, context.table.seats[seat], context.names[seat]
    match effect:
        case Shorten() | Prolong() if not any(each.timers for each in board.infections):
            return f"{name} has no infection with timers on it"
        case BreakEquipment() if not any(each.armour for each in board.equipped):
            return f"{name} has no Equipment"
        case LoseAtp() if not board.atp:
            return f"{name} has no ATP"
        case Discard() if not board.hand:
            return f"{name} holds no card"
        case Dispel() if not board.lasting:
            return f"no card is in effect on {name}"
        case ExtraActions() if table.phase != "tactical" or table.active != seat:
            return f"it is not {name}'s turn to act"
    return None


def _why_not_saved(title: str, falling: Sequence[tuple[Effect, int]], damage: int, context: TableContext) -> str | None:
    healed = 0
    for effect, seat in falling:
        own, hp = seat == context.seat, context.table.seats[seat].hp
        kills_first = isinstance(effect, Damage) and not own and effect.amount >= hp
        if isinstance(effect, Cancel | Redirect) or (isinstance(effect, Draw) and own) or kills_first:
            return None
        if isinstance(effect, Heal) and own:
            healed += effect.amount
    hp = context.table.seats[context.seat].hp + healed
    if hp > damage:
        return None
    if healed:
        return f"{title} gives {hp} HP in all, too few by itself against {damage} damage."
    return f"{title} does not stop the {damage} damage."
