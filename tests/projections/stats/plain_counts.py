"""Each statistic counted the slow, plain way, from the events and the table as it stood. No SQL, no running sums.

Each function yields, for one game, `(seat or None, the row's dimensions, amounts)`. An amount is a number to add up,
or a pair that makes a ratio.
"""

from collections import Counter, defaultdict, namedtuple
from math import comb
from statistics import mean

from domain.immunity.facts import ImmunityGained, ImmunityLost, Played, RoundBegan, TurnEnded, Wasted
from domain.match.facts import Drawn, Procedure, Rolled, RoundScored, TurnBegan
from domain.match.match import rewinds, void_versions
from domain.match.step import Step

Dealt = namedtuple("Dealt", "fact pile early seen put_back")


def story(game):
    """Each fact that stands, with its event and the state just before it."""
    void, step = void_versions(game.events), Step(game.rules, game.rules.blank(), 0)
    for event in game.events:
        for fact in event.facts:
            if event.version not in void and not isinstance(fact, Procedure):
                yield event, fact, step.state
                step.emit(fact)


def win(game, seat):
    winners = game.match.state.winners
    return 0 if seat not in winners else 1 if game.rules.cooperative else 1 / len(winners)


def size(game):
    return {"player_count": game.rules.seats}


def moves(game):
    void = void_versions(game.events)
    entered = [event for event in game.events if event.type == "move"]
    return [event for event in entered if event.version not in void], entered


def deals(game):
    """Each list of draws that arrived together, with the pile as it was before each and whether it was early."""
    found, turns, moment = defaultdict(list), Counter(), 0
    for event, fact, state in story(game):
        moment += isinstance(fact, TurnBegan | Rolled)
        if isinstance(fact, TurnBegan):
            turns[fact.seat] += 1
        elif isinstance(fact, RoundScored):
            turns.clear()
        elif isinstance(fact, Drawn):
            moment += fact.to == "battlefield"
            pile, put_back = state.piles[fact.pile], game.rules.set_aside_in_opening() if fact.opening else ()
            alike = [card for card in pile.cards() if (card in put_back) == (fact.card in put_back)]
            seen = (event.version, fact.pile, fact.card) in getattr(game, "seen_before", ())
            key = event.version, moment, fact.pile, fact.card in put_back, fact.opening or -1 - fact.seat
            found[key].append(Dealt(fact, alike, turns[fact.seat] <= 5, seen, fact.card in put_back))
    return found.values()


def hands(game, group=lambda card: card):
    """In a game that the server dealt, for each hand and group: its first draw, the count, its mean and variance."""
    redrawn = {"JOKER"} if game.rules.name == "immunity" else set()
    for deal in deals(game):
        for seat in {each.fact.seat for each in deal}:
            own = [each for each in deal if each.fact.seat == seat]
            if any(each.seen for each in own):
                continue
            pile = [card for card in deal[0].pile if card not in redrawn]
            kept = [each.fact for each in own if each.fact.card not in redrawn]
            if jokers := len(deal[0].pile) - len(pile):
                # How many jokers come before the last plain card that is needed, by counting their places.
                size, met = len(deal[0].pile), len(own) - len(kept)
                ways = [comb(len(kept) - 1 + j, j) * comb(size - len(kept) - j, jokers - j) for j in range(jokers + 1)]
                usual = sum(j * count for j, count in enumerate(ways)) / sum(ways)
                spread = sum((j - usual) ** 2 * count for j, count in enumerate(ways)) / sum(ways)
                for name, copies in Counter(map(group, deal[0].pile)).items():
                    hit, p = name == group("JOKER"), copies / size
                    yield own[0], name, hit * met, hit * usual + p * (met - usual), (hit - p) ** 2 * spread
            for place in dict.fromkeys(fact.to for fact in kept):
                cards = [fact.card for fact in kept if fact.to == place]
                n, size, drawn = len(cards), len(pile), Counter(map(group, cards))
                for name, copies in Counter(map(group, pile)).items():
                    p = copies / size
                    yield own[0], name, drawn[name], n * p, n * p * (1 - p) * (size - n) / max(size - 1, 1)
                for card in cards:
                    pile.remove(card)


def card_impact(game, baseline, trait="card", timed=False):
    rules = game.rules

    def group(card):
        return card if trait == "card" else rules.card_traits(card)[trait]

    sums = defaultdict(Counter)
    for first, name, drawn, expected, variance in hands(game, group):
        fact = first.fact
        if fact.to in rules.gaining_draws and not first.put_back:
            each = sums[fact.seat, name, ("early" if first.early else "late") if timed else None]
            each.update(lift=(drawn - expected) * (win(game, fact.seat) - baseline), variance=variance, draws=drawn)
            each.update(opening=drawn * fact.opening, later=drawn * (not fact.opening))
    played = {
        (event.seat, group(event.move.card))
        for event in moves(game)[0]
        if event.move.__struct_config__.tag in rules.playing_moves
    }
    for (seat, name, timing), each in sums.items():
        amounts = {"impact": (each["lift"], each["variance"]), "draws": each["draws"]}
        held = {"opening": each["opening"], "drawn": each["later"], "in_hand": each["draws"]}
        for when, was in (held | {"not_seen": not each["draws"], "played": (seat, name) in played}).items():
            amounts |= {f"win_rate_{when}": (bool(was) * win(game, seat), bool(was)), f"seats_{when}": bool(was)}
        yield seat, {trait: name} | ({"timing": timing} if timed else {}), amounts


def seat_advantage(game):
    for seat in range(game.rules.seats):
        yield seat, size(game) | {"seat": seat}, {"win_rate": (win(game, seat), 1), "wins": win(game, seat)}


def turn_order(game):
    first = next((fact.seat for _, fact, _ in story(game) if isinstance(fact, TurnBegan)), None)
    for place in range(0 if first is None else game.rules.seats):
        seat = (first + place) % game.rules.seats
        yield seat, size(game) | {"turn_order": place}, {"win_rate": (win(game, seat), 1), "wins": win(game, seat)}


def game_length(game):
    facts = Counter(type(fact) for _, fact, _ in story(game))
    lengths = {"mean_turns": facts[TurnBegan], "mean_moves": len(moves(game)[0]), "mean_rounds": facts[RoundScored]}
    yield None, size(game), {name: (length, 1) for name, length in lengths.items()}


def score_spread(game):
    state = game.match.state
    scores = sorted(score for seat, score in enumerate(game.rules.standing(state)) if seat not in state.left)
    if len(scores) > 1:
        gaps = {"spread": scores[-1] - scores[0], "margin": scores[-1] - scores[-2], "mean_score": mean(scores)}
        yield None, size(game), {name: (gap, 1) for name, gap in gaps.items()}


def comebacks(game):
    standings = [game.rules.standing(state) for _, fact, state in story(game) if isinstance(fact, TurnBegan)]
    if winners := game.match.state.winners:
        if game.rules.cooperative:
            lowest = min(map(sum, standings)) / sum(standings[0])
            behind, deep = lowest <= 1 / 2, lowest <= 1 / 4
        else:
            halfway = standings[len(standings) // 2]
            behind = all(halfway[seat] < max(halfway) for seat in winners)
            deep = behind and all(halfway[seat] == min(halfway) for seat in winners)
        yield None, size(game), {"comeback_rate": (behind, 1), "deep_comeback_rate": (deep, 1), "comebacks": behind}


def disputes(game):
    standing, entered = moves(game)
    undos, types = sum(map(rewinds, game.events)), Counter(event.type for event in game.events)
    amounts = {
        "dispute_rate": (bool(undos or types["ruling"] or types["adjustment"] or types["propose_undo"]), 1),
        "undo_rate": (bool(undos), 1),
        "undone_move_rate": (len(entered) - len(standing), len(entered)),
        "undos": undos,
        "rulings": types["ruling"],
        "adjustments": types["adjustment"],
        "proposals": types["propose_undo"],
    }
    yield None, {}, amounts


def _seated(game, state):
    return game.rules.seated(state)


def immunity_rate(game):
    ever = set()
    for _, fact, state in story(game):
        if isinstance(fact, RoundBegan):
            ever = set()
            yield from ((seat, {}, {"seat_rounds": 1}) for seat in _seated(game, state))
        elif isinstance(fact, ImmunityGained) and fact.seat not in ever:
            ever.add(fact.seat)
            yield fact.seat, {}, {"immune_seat_rounds": 1}
        elif isinstance(fact, TurnEnded):
            for seat in _seated(game, state):
                immune = all(camp.sideways for camp in state.areas[seat].camps)
                yield seat, {}, {"rate": (immune, 1), "seat_turns": 1, "immune_seat_turns": immune}


def immunity_rate_by_turn(game):
    turns = Counter()
    for _, fact, state in story(game):
        if isinstance(fact, TurnBegan):
            turns[state.round, fact.seat] += 1
        elif isinstance(fact, TurnEnded):
            for seat in _seated(game, state):
                amounts = {"rate": (state.areas[seat].immune, 1), "seat_turns": 1}
                yield seat, {"turn": turns[state.round, fact.seat]}, amounts


def immunity_changes(game):
    causes = {
        "gained": ["opponent_card", "opponent_joker", "own_joker"],
        "lost": ["own_card", "own_joker", "opponent_joker"],
    }
    for event, fact, state in story(game):
        if isinstance(fact, RoundBegan):
            for seat in _seated(game, state):
                for change in causes:
                    for cause in causes[change]:
                        yield seat, {"change": change, "cause": cause}, {"per_round": (0, 1)}
        elif isinstance(fact, ImmunityGained | ImmunityLost):
            change = "gained" if isinstance(fact, ImmunityGained) else "lost"
            why = ("own_" if event.seat == fact.seat else "opponent_") + (
                "joker" if event.move.card == "JOKER" else "card"
            )
            assert why in causes[change]
            for cause in causes[change]:
                hit = cause == why
                yield (
                    fact.seat,
                    {"change": change, "cause": cause},
                    {"share": (hit, 1), "per_round": (hit, 0), "times": hit},
                )


def immunity_duration(game):
    spells, running = [], {}
    for _, fact, state in story(game):
        if isinstance(fact, ImmunityGained):
            running[fact.seat] = {"seat": fact.seat, "turns": 0, "unbroken": True}
            spells.append(running[fact.seat])
        elif isinstance(fact, ImmunityLost):
            running.pop(fact.seat)["unbroken"] = False
        elif isinstance(fact, RoundScored):
            running = {}
        elif isinstance(fact, TurnEnded):
            for seat, spell in running.items():
                spell["turns"] += seat not in state.left
    for spell in spells:
        amounts = {"mean_turns": (spell["turns"], 1), "unbroken_rate": (spell["unbroken"], 1), "spells": 1}
        yield spell["seat"], size(game), amounts


def immunity_wins(game):
    immune = defaultdict(list)
    for seat, _, amounts in immunity_rate(game):
        if "rate" in amounts:
            immune[seat].append(amounts["immune_seat_turns"])
    for seat, turns in immune.items():
        band = max(low for low in (0, 20, 40, 60, 80) if 100 * sum(turns) >= low * len(turns))
        yield seat, size(game) | {"time_immune": f"{band}-{band + 20}%"}, {"win_rate": (win(game, seat), 1), "seats": 1}


def _wastes(game):
    """Each seat's waste at the end of each round, or as the seat left."""
    for _, fact, state in story(game):
        if isinstance(fact, RoundScored):
            yield from ((seat, state.areas[seat].waste[:]) for seat in _seated(game, state))
        elif type(fact).__name__ == "SeatLeft":
            yield fact.seat, state.areas[fact.seat].waste[:]


def waste(game):
    for seat, cards in _wastes(game):
        yield seat, size(game), {"mean_left": (len(cards), 1), "mean_wasted": (0, 1), "recovery_rate": (0, len(cards))}
    for _, fact, _ in story(game):
        if isinstance(fact, Wasted):
            yield fact.seat, size(game), {"mean_wasted": (1, 0), "wasted": 1}
        elif isinstance(fact, Played) and fact.source == "waste":
            yield fact.seat, size(game), {"recovery_rate": (1, 1), "recovered": 1}


def jokers(game):
    fates = [(seat, "unplayed") for seat, cards in _wastes(game) for card in cards if card == "JOKER"]
    for event in moves(game)[0]:
        if getattr(event.move, "card", None) == "JOKER":
            whose = "own" if event.move.target == event.seat else "opponent"
            fates.append((event.seat, f"{whose}_{'sideways' if event.move.sideways else 'straight'}"))
    for seat, fate in fates:
        for use in ("own_sideways", "own_straight", "opponent_sideways", "opponent_straight", "unplayed"):
            yield seat, {"use": use}, {"share": (use == fate, 1), "times": use == fate}


def targets(game, between_players=False):
    for event in moves(game)[0]:
        for target in range(game.rules.seats) if hasattr(event.move, "target") else ():
            pair = {"opponent": game.players[target]} if between_players else {"seat": event.seat, "target": target}
            hit = target == event.move.target
            yield event.seat, size(game) | pair, {"share": (hit, 1), "cards": hit}


def added_up(games, count, by_player=False):
    """For each row, as its sorted dimensions, the value of each column."""
    tops, bottoms = defaultdict(Counter), defaultdict(Counter)
    for game in games:
        for seat, dimensions, amounts in count(game):
            dimensions = dimensions | ({"player": game.players[seat]} if by_player else {})
            row = tuple(sorted((dimensions | {"simulated": any(game.rules.setup.bots)}).items()))
            for name, amount in amounts.items():
                tops[row][name] += amount[0] if isinstance(amount, tuple) else amount
                if isinstance(amount, tuple):
                    bottoms[row][name] += amount[1]
    return {
        row: {
            name: top if name not in bottoms[row] else top / bottoms[row][name] if bottoms[row][name] > 1e-9 else None
            for name, top in columns.items()
        }
        for row, columns in tops.items()
    }
