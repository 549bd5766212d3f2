"""What decides a game of Immunity: the points, and what the water in sight can score on the camps as they lie."""

from collections.abc import Hashable
from functools import lru_cache
from math import sqrt

from domain.immunity.moves import Play, Waste
from domain.immunity.state import CAMPS, WASTE_PENALTY, WATER, Area, ImmunityState, well_of
from domain.match.moves import Move
from domain.match.parts.review import Evaluator, Features
from domain.standard_cards import JOKER, PACK, RANKS, rank_of

_WILD = len(RANKS)
_RANK = {card: _WILD if card == JOKER else RANKS.index(rank_of(card)) for card in PACK}
# For each rank, as bits, the ranks that it goes on. Those are also the ranks that go on it.
_TOUCHES = [1 << (rank + 1) % _WILD | 1 << (rank - 1) % _WILD | 1 << _WILD for rank in range(_WILD)] + [2**14 - 1]
_TURNS_A_ROUND = 12
_SECOND_JOKER = f"{JOKER}#2"

Tops = tuple[int, ...]


@lru_cache(maxsize=50_000)
def _best_turn(water: Tops, rivals: Tops, own: Tops) -> int:
    """The most points that this water can make on these camps, which are only those that it can reach."""
    best = -WASTE_PENALTY * len(water)
    for rank in set(water):
        at = water.index(rank)
        rest = water[:at] + water[at + 1 :]
        for tops, points in ((rivals, 1), (own, 0)):
            for top in set(tops):
                if _TOUCHES[rank] >> top & 1 and best < points + len(rest):
                    at = tops.index(top)
                    after = [*tops[:at], rank, *tops[at + 1 :]]
                    then = best_turn(rest, after, [*own]) if points else best_turn(rest, [*rivals], after)
                    best = max(best, points + then)
    return best


def best_turn(water: Tops, rivals: list[int], own: list[int]) -> int:
    if not water:
        return 0
    reach = 0
    for rank in water:
        reach |= _TOUCHES[rank]
    rivals, own = [top for top in rivals if reach >> top & 1], [top for top in own if reach >> top & 1]
    return _best_turn(water, tuple(sorted(rivals)), tuple(sorted(own)))


class ImmunityEvaluator(Evaluator[ImmunityState]):
    feature_names = (
        *("points", "turns_left", "jokers_in_well", "immune", "sideways_camps", "waste", "waste_joker_on_top"),
        *("waste_goes_on_rival", "waste_goes_on_own", "ranks_that_score", "ranks_on_own_camps"),
        *("mover_best_turn", "mover_water", "mover_may_open_waste", "mover_waste_follows", "mover_waste_points"),
        *("next_best_turn", "next_water", "next_may_open_waste", "later_cards_that_score", "later_water"),
    )
    deals, width = 0, 3
    first_look_ends_turn, model_ends_turn = False, True

    def features(self, state: ImmunityState) -> Features:
        seats, totals = self.rules.seated(state), state.totals(len(state.areas))
        tops = [[_RANK[camp.top] for camp in area.camps] for area in state.areas]
        first = state.round - 1 if state.phase == "deal" else state.active + (state.phase == "refill")
        mover = state.active if state.phase == "turn" else None
        waiting = [seat for seat in seats if seat != mover]
        after = min(waiting, key=lambda seat: (seat - first) % len(tops), default=None)
        scored = len(state.round_scores) == state.round
        rows, turns = {}, 0.0
        for seat in seats:
            area, well = state.areas[seat], state.piles[well_of(seat)].instances
            jokers = (JOKER in well) + (_SECOND_JOKER in well)
            left = (len(well) - jokers + len(area.water) + len(area.camps) - CAMPS) / WATER
            turns += left
            rivals = [top for other in seats if other != seat and not state.areas[other].immune for top in tops[other]]
            scoring, at_home = _reach(rivals), _reach(tops[seat])
            ahead, top = min(left, 3) / 3, _RANK[area.waste[-1]] if area.waste else None
            row: list[float] = [
                totals[seat] + (0 if scored else area.round_score),
                left,
                jokers,
                area.immune * ahead,
                sum(camp.sideways for camp in area.camps) * ahead,
                min(len(area.waste), left),
                (top == _WILD) * ahead,
                ahead if top is not None and scoring >> top & 1 else 0,
                ahead if top is not None and at_home >> top & 1 else 0,
                scoring.bit_count() * ahead / 4,
                at_home.bit_count() * ahead / 4,
            ]
            water = tuple(sorted([_RANK[card] for card in area.water]))
            if seat == mover:
                row += [*self._in_turn(state, area, water, rivals, tops[seat]), 0, 0, 0, 0, 0]
            elif seat == after:
                best = best_turn(water, rivals, tops[seat])
                row += [0, 0, 0, 0, 0, best, len(water), best > 1 and top is not None, 0, 0]
            else:
                row += [0, 0, 0, 0, 0, 0, 0, 0, sum(scoring >> rank & 1 for rank in water), len(water)]
            rows[seat] = row
        to_come = turns / max(1, len(seats)) + _TURNS_A_ROUND * (self.rules.options.rounds - state.round)
        return Features("two" if len(seats) == 2 else "more", 1 / sqrt(to_come + 0.25), rows)

    def _in_turn(self, state: ImmunityState, area: Area, water: Tops, rivals: list[int], own: list[int]) -> list[float]:
        best = best_turn(water, rivals, own)
        all_on_camps = state.on_camps + len(water) == WATER and best > len(water) - 3 and best >= 0
        if not area.waste or not (all_on_camps or self.rules.options.waste_play == "after_water_gone"):
            return [best, len(water), 0, 0, 0]
        top = _RANK[area.waste[-1]]
        if water:
            return [best, len(water), 1, _reach([*water, *rivals, *own]) >> top & 1, 0]
        points = 0
        rivals, own = rivals.copy(), own.copy()
        for card in reversed(area.waste):
            rank = _RANK[card]
            tops = rivals if _reach(rivals) >> rank & 1 else own
            at = next((at for at, top in enumerate(tops) if _TOUCHES[rank] >> top & 1), None)
            if at is None:
                break
            tops[at] = rank
            points += WASTE_PENALTY + (tops is rivals)
        return [0, 0, 0, 0, points]

    def kind_of_card(self, card: str) -> str:
        return rank_of(card)

    def kind_of_move(self, state: ImmunityState, seat: int, move: Move) -> Hashable:
        if isinstance(move, Play):
            camp = state.areas[move.target].camps[move.camp]
            return _RANK[move.card], move.target, _RANK[camp.top], camp.sideways, move.sideways
        return _RANK[move.card] if isinstance(move, Waste) else move


def _reach(tops: list[int]) -> int:
    """As bits, the ranks that go on any of these."""
    reach = 0
    for top in tops:
        reach |= _TOUCHES[top]
    return reach
