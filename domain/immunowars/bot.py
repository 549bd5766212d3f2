"""The bots. They read their own hand and the open table, and nothing else."""

from functools import lru_cache

from domain.cardsets.effects import Effect
from domain.immunowars import moves
from domain.immunowars.awaited import choices
from domain.immunowars.cards import INFECTIONS, Cards, ImmunoWarsAbility, ImmunoWarsCard
from domain.immunowars.infections import treatable
from domain.immunowars.play import ImmunoWarsPlay
from domain.immunowars.responses import can_be_answered
from domain.immunowars.state import HAND_LIMIT, ImmunoWarsState, Infection
from domain.immunowars.tasks import Task, tasks_for
from domain.match.moves import UNNAMED, Move
from domain.match.parts.bots import BotPart, RandomSource, best_move

# Most legal moves throw a card away, so a bot that drew them evenly would hardly ever attack.
_WEIGHTS: dict[type[Move], float] = {
    moves.Infect: 30,
    moves.DrawCard: 10,
    moves.Equip: 8,
    moves.PlayCard: 6,
    moves.Activate: 3,
    moves.EndTurn: 2,
    moves.Sell: 0.4,
    moves.Offer: 0.3,
    moves.DiscardCard: 0.3,
    moves.Unequip: 0.05,
}
# What the greedy bot thinks of a kind of move whatever its card. It parts with a card only if it must.
_FIXED_WITH_A_FULL_HAND: dict[type[Move], float] = {
    moves.ShowVaccine: 1,
    moves.Pass: 0.01,  # so that no card is thrown away on an answer that gains nothing
    moves.EndTurn: 0,
    moves.Offer: -1,
    moves.Unequip: -1,
    moves.EnterEffect: -1,
}
_FIXED_WHEN_ASKED = _FIXED_WITH_A_FULL_HAND | {moves.Sell: -1}
_FIXED = _FIXED_WHEN_ASKED | {moves.DiscardCard: -1}
_CHRONIC_TURNS = 4
_SURVIVAL = 20  # in HP: more than any one card is worth
# What one unit of an effect is worth to the seat that it falls on, in HP.
_WORTH = {"damage": -1, "heal": 0.9, "gain_atp": 0.5, "draw": 0.7, "peek": 0.2}
_LASTING_WORTH = {"awakening_atp": 0.5, "roll_modifier": 0.1, "block_consumables": -0.3, "fewer_actions": -0.6}


def random_move(legal: list[Move], rng: RandomSource) -> Move:
    """A kind of move by weight, and then any move of that kind."""
    kinds = list(dict.fromkeys(map(type, legal)))
    point = rng.random() * sum(_WEIGHTS.get(kind, 6) for kind in kinds)
    for kind in kinds:
        point -= _WEIGHTS.get(kind, 6)
        if point < 0:
            break
    return rng.choice([move for move in legal if type(move) is kind])


@lru_cache(4096)
def _plain_worth(effects: tuple[Effect, ...]) -> float | None:
    """What these effects are worth to the seat that they fall on, or None if that depends on the table."""
    tasks = tasks_for(effects, 0, "", 0)
    return sum(_WORTH[task.do] * task.amount for task in tasks) if all(task.do in _WORTH for task in tasks) else None


class Greedy:
    """Makes the move that is worth most at once, counting HP that rivals lose like HP that it gains."""

    def __init__(self, state: ImmunoWarsState, cards: Cards, seat: int) -> None:
        self.state, self.cards, self.seat = state, cards, seat
        self.board = state.boards[seat]

    def choose(self, legal: list[Move], rng: RandomSource, *, awaited: bool) -> Move | None:
        if awaited and len(legal) == 1:
            return rng.choice(legal)
        full = len(self.board.hand) >= HAND_LIMIT and self.state.actions_left > 0
        fixed = _FIXED_WITH_A_FULL_HAND if full else _FIXED_WHEN_ASKED if self.state.agenda else _FIXED
        worths = [fixed[kind] if (kind := type(move)) in fixed else self._worth(move) for move in legal]
        return best_move(legal, worths, rng) if awaited or max(worths) > 0 else None

    def _worth(self, move: Move) -> float:
        if type(move) is moves.DrawCard:
            return 0.6 * move.count
        if type(move) is moves.PlayCard or type(move) is moves.Activate:
            return self._use(self.cards[move.card], move.ability, move.target)
        match move:
            case moves.Infect():
                return self._attack(self.cards[move.card], move.ability, move.target)
            case moves.Equip():
                return 0.8 if move.card == UNNAMED else 1 + self.cards[move.card].armour / 3
            case moves.AssignDamage():
                return move.amount or 0
            case moves.DiscardCard():
                return 0.1 / (1 + self._keep(move.card))
            case moves.Sell():
                return 0.3 / (1 + self._keep(move.card))
            case moves.Choose():
                return self._choice(self.state.agenda[-1], move)
            case moves.AcceptOffer():
                return self._keep(self.state.agenda[-1].card) - self.state.agenda[-1].amount
        return 0

    def _keep(self, card: str) -> float:
        return 0 if card == UNNAMED else 3 if self.cards[card].type in INFECTIONS else 1

    def _attack(self, card: ImmunoWarsCard, number: int, target: int) -> float:
        victim, ability = self.state.boards[target], card.abilities[number]
        if victim.face_up and any(self.cards[vaccine].stops(card.id) for vaccine in victim.face_up):
            return -1
        turns = _CHRONIC_TURNS if ability.chronic else ability.timers
        suffered = self.state.infections_on(target)
        risk = sum([self.cards[each.card].biohazard / 6 * self._burden(each, target) for each in suffered])
        return 1 + self._harm(ability, turns, fresh=True) * (1 + 1 / victim.hp) - risk - 0.3 * ability.atp

    def _harm(self, ability: ImmunoWarsAbility, turns: int, *, fresh: bool) -> float:
        once, each_turn, heavy_once, heavy_each_turn = ability.damages
        mild, heavy = fresh * once + turns * each_turn, fresh * heavy_once + turns * heavy_each_turn
        return mild + (heavy - mild) * ability.heavy_up_to / 6

    def _burden(self, infection: Infection, seat: int) -> float:
        case = infection.cases[seat]
        turns = _CHRONIC_TURNS if case.timers is None else case.timers
        return 0.5 + self._harm(self.cards[infection.card].abilities[infection.ability], turns, fresh=case.fresh)

    def _use(self, card: ImmunoWarsCard, number: int, target: int | None) -> float:
        ability, aim = card.abilities[number], card.uses[number].aim
        if aim in ("everyone", "opponents"):
            seats = [seat for seat in self.state.living() if aim == "everyone" or seat != self.seat]
        else:
            seats = [self.seat if target is None else target]
        low = ability.heavy_up_to / 6
        worth = (self._effects(ability.own_effects, self.seat) if ability.own_effects else 0) - 0.3 * ability.atp
        for seat in seats:
            mild = self._effects(ability.effects, seat)
            worth += (1 - low) * mild + low * self._effects(ability.heavy_effects, seat) if low else mild
            if ability.lasts:
                turns = _CHRONIC_TURNS if ability.chronic else ability.timers
                each_turn = (1 - low) * self._a_turn(ability, seat, False) + low * self._a_turn(ability, seat, True)
                worth += turns * each_turn * (1 if seat == self.seat else -1)
        return worth

    def _effects(self, effects: tuple[Effect, ...], seat: int) -> float:
        answers, worth = 0.0, _plain_worth(effects)
        if worth is None:
            tasks = tasks_for(effects, seat, "", self.seat)
            worth = sum(map(self._good_for_its_seat, tasks))
            if self.state.agenda:
                answers = sum([self._threat() for task in tasks if task.do in ("cancel", "redirect")])
        return answers + (worth if seat == self.seat else -worth)

    def _a_turn(self, ability: ImmunoWarsAbility, seat: int, heavy: bool) -> float:
        """What one turn of timers on a card that is no infection is worth to the seat that has them."""
        worth = 0.0
        for effect in ability.once(heavy) + ability.each_turn(heavy):
            size = getattr(effect, "amount", None) or getattr(effect, "count", 1)
            worth += _LASTING_WORTH.get(str(effect.__struct_config__.tag), 0) * size
        tasks = tasks_for(ability.each_turn(heavy), seat, "", self.seat)
        return worth + sum(self._good_for_its_seat(task) for task in tasks if task.do != "dispel")

    def _threat(self) -> float:
        """What this seat stands to lose by the card that it can answer now; below 0 if that card helps it."""
        task = self.state.agenda[-1] if self.state.agenda else None
        if task is None or not can_be_answered(task, self.seat):
            return 0
        if task.do == "damage":
            fatal = task.amount >= self.board.hp + sum(worn.armour for worn in self.board.equipped)
            return _SURVIVAL if fatal else task.amount
        card = self.cards[task.card]
        ability = card.abilities[task.ability]
        turns = _CHRONIC_TURNS if ability.chronic else ability.timers
        if card.type in INFECTIONS:
            stopped = any(each != UNNAMED and self.cards[each].stops(card.id) for each in self._vaccines())
            return 0 if stopped else self._harm(ability, turns, fresh=True)
        at_once = sum(map(self._good_for_its_seat, tasks_for(ability.effects, self.seat, "", self.seat)))
        return -at_once - turns * self._a_turn(ability, self.seat, False)

    def _vaccines(self) -> list[str]:
        return self.board.face_up + self.board.face_down

    def _good_for_its_seat(self, task: Task) -> float:
        if task.do in _WORTH:
            return _WORTH[task.do] * task.amount
        board = self.state.boards[task.seat]
        match task.do:
            case "cure" | "shorten" | "prolong":
                burdens = [self._burden(each, task.seat) for each in treatable(self.state, self.cards, task)]
                return max(burdens, default=0) * {"cure": 1, "shorten": 0.5, "prolong": -0.5}[task.do]
            case "break_equipment":
                return -max((worn.armour for worn in board.equipped), default=0)
            case "lose_atp":
                return -0.5 * min(task.amount, board.atp)
            case "discard":
                return -0.7 * min(task.amount, len(board.hand))
            case "dispel":
                timed = [(each, each.cases[task.seat]) for each in self.state.lasting_on(task.seat)]
                return -sum(
                    self._a_turn(self.cards[each.card].abilities[each.ability], task.seat, case.heavy)
                    * (_CHRONIC_TURNS if case.timers is None else case.timers)
                    for each, case in timed
                )
            case "extra_actions":
                acting = self.state.active == task.seat and self.state.phase == "tactical"
                return 0.6 * task.amount if acting else 0
        return 0

    def _choice(self, task: Task, move: moves.Choose) -> float:
        if task.do == "break_equipment":
            loss = float(self.cards[move.card].armour)
        else:
            index = choices(self.state, self.cards, task).index(move)
            burden = self._burden(treatable(self.state, self.cards, task)[index], task.seat)
            loss = burden if task.do == "prolong" else -burden
        return -loss if task.seat == self.seat else loss


class ImmunoWarsBots(ImmunoWarsPlay, BotPart[ImmunoWarsState]):
    def random_move(self, state: ImmunoWarsState, seat: int, legal: list[Move], rng: RandomSource) -> Move:
        return random_move(legal, rng)

    def greedy_move(self, state: ImmunoWarsState, seat: int, legal: list[Move], rng: RandomSource) -> Move | None:
        return Greedy(state, self.cards, seat).choose(legal, rng, awaited=seat in self.to_act(state))
