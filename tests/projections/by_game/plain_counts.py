"""Each statistic counted the plain way, from the events and the table as it stood.

The functions yield what those of `tests.projections.stats.plain_counts` do.
"""

from collections import defaultdict
from itertools import permutations

from domain.domination import facts as domination
from domain.domination.cards import ALL_SUITS, JACK_OF, KIND_OF
from domain.immunomon import facts as immunomon
from domain.immunowars import facts as wars
from domain.match.facts import Rolled, RoundScored, SeatLeft, TurnBegan
from tests.projections.stats.plain_counts import hands, size, story, win


def power_cards(game, by_dealt=False):
    dealt = {}
    for _, fact, _ in story(game):
        card = getattr(fact, "via", None) or getattr(fact, "card", None)
        if card not in KIND_OF:
            continue
        if isinstance(fact, domination.PowerGained):
            dealt[fact.seat, card] = fact.dealt
            amounts = {"powers": 1, "mean_gained": (0, 1), "mean_kept": (0, 1), "use_rate": (0, 1)}
        elif isinstance(fact, domination.PowerEnded):
            amounts = {"mean_gained": (fact.gained, 0), "use_rate": (fact.outcome == "used", 0), fact.outcome: 1}
        elif isinstance(fact, domination.Kept):
            amounts = {"mean_kept": (len(fact.cards), 0)}
        else:
            continue
        yield fact.seat, {"power": KIND_OF[card]} | ({"dealt": dealt[fact.seat, card]} if by_dealt else {}), amounts


def _scored_piles(game):
    for _, fact, state in story(game):
        if isinstance(fact, RoundScored):
            for suit in ALL_SUITS:
                piles = [area.piles.get(suit, []) for area in state.areas]
                most = max(map(len, piles))
                leaders = [seat for seat, pile in enumerate(piles) if len(pile) == most > 0]
                for seat in game.rules.seated(state):
                    points = 0 if seat not in leaders else most if len(leaders) == 1 else 2
                    yield fact.round, seat, suit, piles[seat], points


def jacks(game):
    for _, seat, suit, pile, points in _scored_piles(game):
        if JACK_OF[suit] in pile:
            under = pile.index(JACK_OF[suit]) + 1
            yield seat, size(game), {"mean_protected": (under, 1), "lead_rate": (points > 0, 1), "jack_piles": 1}
        elif pile:
            yield seat, size(game), {"other_lead_rate": (points > 0, 1), "other_piles": 1}
    for _, fact, state in story(game):
        if isinstance(fact, domination.Stolen) and fact.via == "JOKER":
            saved = len(state.areas[fact.target].piles[fact.suit]) - len(fact.cards)
            yield fact.target, size(game), {"mean_saved": (saved, saved > 0), "raids": saved > 0}


def carried_cards(game):
    carried = {
        (state.round, fact.seat, fact.suit): len(fact.cards)
        for _, fact, state in story(game)
        if isinstance(fact, domination.Carried)
    }
    for round_, seat, suit, pile, points in _scored_piles(game):
        if round_ > 1:
            amounts = {"lead_rate": (points > 0, 1), "mean_points": (points, 1), "mean_cards": (len(pile), 1)}
            yield seat, size(game) | {"carried": carried.get((round_, seat, suit), 0)}, amounts | {"seat_suits": 1}


def infections(game, trait="card", by_ability=False):
    attacks, attack, counting = {}, None, None
    for _, fact, state in story(game):
        card = game.rules.cards.get(getattr(fact, "card", None))
        if card is None or card.type not in ("bacteria", "virus"):
            continue
        if isinstance(fact, wars.Played):
            attack = cause = fact
            spent = (0, fact.atp)
            amounts = {"attacks": 1, "damage_per_atp": spent, "rival_damage_per_atp": spent}
            amounts |= {"own_damage_per_attack": (0, 1)}
        elif isinstance(fact, wars.Infected):
            cause = attacks.setdefault(fact.infection, attack)
            assert cause.seat == (fact.source if fact.cause == "attack" else state.infection(fact.infection).by)
            amounts = {"cases": 1, "mean_damage": (0, 1), "kill_rate": (0, 1), "mean_armour_damage": (0, 1)}
            if fact.seat != cause.seat:
                amounts |= {"rival_cases": 1, "mean_rival_damage": (0, 1), "rival_kill_rate": (0, 1)}
        elif isinstance(fact, wars.CountedDown):
            counting = attacks[fact.infection]
            continue
        elif isinstance(fact, wars.Damaged):
            cause, lost = counting, state.boards[fact.seat].hp - fact.hp
            amounts = {"damage": lost, "mean_damage": (lost, 0), "damage_per_atp": (lost, 0)}
            if fact.seat == fact.by:
                amounts |= {"own_damage": lost, "own_damage_per_attack": (lost, 0)}
            else:
                amounts |= {"rival_damage": lost, "mean_rival_damage": (lost, 0), "rival_damage_per_atp": (lost, 0)}
        elif isinstance(fact, wars.ArmourDamaged):
            cause, amounts = counting, {"mean_armour_damage": (fact.amount, 0)}
        elif isinstance(fact, wars.Died):
            cause, amounts = counting, {"kills": 1, "kill_rate": (1, 0)}
            if fact.seat != fact.by:
                amounts |= {"rival_kills": 1, "rival_kill_rate": (1, 0)}
        else:
            continue
        row = {trait: card.id if trait == "card" else card.type}
        row |= {"ability": cause.ability, "atp": cause.atp} if by_ability else {}
        yield getattr(fact, "by", cause.seat), row, amounts


def co_infection(game):
    for _, fact, _ in story(game):
        if isinstance(fact, wars.CoInfectionRolled):
            biohazard = game.rules.cards[fact.card].biohazard
            odds = sum(face + fact.modifier <= biohazard for face in range(1, 7)) / 6
            amounts = {"rate": (fact.caught, 1), "ratio": (fact.caught, odds), "rolls": 1, "expected_rate": (odds, 1)}
            yield fact.seat, {"biohazard": biohazard}, amounts | {"rulebook_rate": (biohazard, 6)}


def cases(game):
    found, running = [], {}
    for _, fact, state in story(game):
        key = (getattr(fact, "seat", None), getattr(fact, "infection", None))
        if isinstance(fact, wars.Infected):
            running[key] = {"seat": fact.seat, "card": fact.card, "countdowns": 0, "end": None, "cure": None}
            found.append(running[key])
        elif isinstance(fact, wars.CountedDown):
            running[key]["countdowns"] += 1
        elif isinstance(fact, wars.Cured):
            running[key] |= {"end": "cured", "cure": fact.cure}
        elif isinstance(fact, wars.Recovered):
            running[key]["end"] = "recovered"
        elif isinstance(fact, wars.Died):
            for infection in state.infections_on(fact.seat):
                running[fact.seat, infection.number]["end"] = "died"
    return found


def cures(game, every_cure=None):
    for case in cases(game):
        for cure in every_cure or [None]:
            cured = case["end"] == "cured" and cure in (None, case["cure"])
            amounts = {"cure_rate": (cured, 1), "mean_countdowns": (cured * case["countdowns"], cured), "cases": 1}
            amounts |= {"recovery_rate": (case["end"] == "recovered", 1), "death_rate": (case["end"] == "died", 1)}
            yield case["seat"], {"cure": cure} if every_cure is not None else {"card": case["card"]}, amounts


def vaccine_blocks(game, by_cause=False):
    for _, fact, _ in story(game):
        if isinstance(fact, wars.Infected | wars.VaccineBlocked):
            blocked = isinstance(fact, wars.VaccineBlocked)
            row = {"cause": fact.cause} if by_cause else {}
            yield fact.seat, row, {"rate": (blocked, 1), "exposures": 1, "blocks": blocked}


def mass_mutation(game):
    lost, began = [], None
    for _, fact, _ in story(game):
        if isinstance(fact, TurnBegan):
            lost.append(0)
        elif isinstance(fact, wars.Damaged):
            lost[-1] += fact.amount
        elif isinstance(fact, wars.MassMutationBegan):
            began = fact.turn
    yield None, size(game), {"rate": (began is not None, 1)}
    if began:
        before, after = lost[: began - 1], lost[began - 1 :]
        yield None, size(game), {"mean_turn": (began, 1), "mean_turns_after": (len(after), 1)}
        yield None, size(game), {"damage_before": (sum(before), len(before)), "damage_after": (sum(after), len(after))}


def _setting(game):
    return size(game) | {"difficulty": game.match.state.options.difficulty}


def won(game):
    return bool(game.match.state.winners)


def win_rate(game):
    survivors = len(game.match.state.fighting())
    yield None, _setting(game), {"win_rate": (won(game), 1), "survival_rate": (survivors, game.rules.seats)}


def pathogens(game):
    per_entry = ("mean_damage", "mean_defeats", "mean_cards_destroyed", "beaten_rate")
    for _, fact, state in story(game):
        by = getattr(fact, "by", None)
        if isinstance(fact, immunomon.PathogenEntered):
            yield None, {"card": fact.card}, dict.fromkeys(per_entry, (0, 1)) | {"entries": 1}
        elif isinstance(fact, immunomon.CardDefeated) and fact.card in game.rules.pathogens:
            yield None, {"card": fact.card}, {"beaten_rate": (1, 0)}
        elif by not in game.rules.pathogens:
            continue
        elif isinstance(fact, immunomon.Hurt):
            yield None, {"card": by}, {"mean_damage": (state.areas[fact.seat].hp - fact.hp, 0)}
        elif isinstance(fact, immunomon.SeatDefeated):
            yield None, {"card": by}, {"mean_defeats": (1, 0), "defeats": 1}
        elif isinstance(fact, immunomon.CardDefeated):
            yield None, {"card": by}, {"mean_cards_destroyed": (1, 0)}


def pathogen_impact(game, baseline):
    for first, card, drawn, expected, variance in hands(game):
        if first.fact.pile == "pathogens":
            lift = (drawn - expected) * (won(game) - baseline)
            yield None, {"card": card}, {"impact": (lift, variance), "draws": drawn}


def offensive(game, by_start=False):
    turns, start = [], None
    for _, fact, _ in story(game):
        if isinstance(fact, TurnBegan):
            turns.append(fact.seat)
        elif isinstance(fact, immunomon.WentOnOffensive):
            start = turns.count(fact.seat)
            break
    began = start is not None
    amounts = {"mean_turn": (began * len(turns), began), "mean_seat_turn": (start or 0, began)}
    amounts |= {"offensive_rate": (began, 1), "win_rate": (won(game), 1)}
    yield None, _setting(game) | ({"start": start} if by_start else {}), amounts


def dice_fairness(game):
    for _, fact, _ in story(game):
        for face in range(1, fact.sides + 1) if isinstance(fact, Rolled) else ():
            hit = face == fact.value
            yield fact.seat, {"sides": fact.sides, "face": face}, {"ratio": (hit, 1 / fact.sides), "times": hit}


def draw_fairness(game):
    sums = defaultdict(lambda: [0, 0])
    for first, card, drawn, expected, _ in hands(game):
        sums[first.fact.seat, card][0] += drawn
        sums[first.fact.seat, card][1] += expected
    for (seat, card), (times, expected) in sums.items():
        yield seat, {"card": card}, {"ratio": (times, expected), "times": times}


def places(game):
    out = list(dict.fromkeys(fact.seat for _, fact, _ in story(game) if isinstance(fact, wars.Died | SeatLeft)))
    standings = game.rules.standing(game.match.state)
    merits = [(out.index(seat) if seat in out else len(out), standings[seat]) for seat in range(game.rules.seats)]
    return [1 + sum(other > own for other in merits) for own in merits]


def head_to_head(game):
    place = places(game)
    for own, other in permutations(range(game.rules.seats), 2):
        if game.players[own] and game.players[other]:
            amounts = {"win_rate": (win(game, own), 1), "games": 1}
            if not game.rules.cooperative:
                ahead, level = place[own] < place[other], place[own] == place[other]
                amounts |= {"ahead_rate": (ahead + level / 2, 1), "opponent_win_rate": (win(game, other), 1)}
                amounts |= {"ahead": ahead, "level": level, "behind": not (ahead or level)}
            yield own, {"player": game.players[own], "opponent": game.players[other]}, amounts


def history(game):
    scores = game.match.state.totals(game.rules.seats)
    for seat, place in enumerate(places(game)):
        if game.players[seat]:
            row = {"game_id": game.id, "player": game.players[seat], "place": None if game.rules.cooperative else place}
            yield seat, row, {"seat": seat, "score": scores[seat], "win": win(game, seat)}
