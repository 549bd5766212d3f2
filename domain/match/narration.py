"""Each event as sentences that a player can read. They are made on reading, so names can be erased."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from domain.match import commands, facts
from domain.match.control import ControlCommand
from domain.match.events import Event
from domain.match.facts import Drawn, Fact
from domain.match.moves import UNNAMED
from domain.match.option_words import options_in_words
from domain.match.parts.wording import WordingPart
from domain.message import listed as listed

_LEAVING = {"resigned": "resigned", "removed": "was removed from the game", "forfeited": "forfeited the game"}


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if abs(number) == 1 else f"{number} {noun}s"


def with_score(name: str, score: object) -> str:
    """A word keeps the two apart where the name ends in a number: "Greedy bot 1 scored 16"."""
    return f"{name} scored {score}" if name[-1:].isdecimal() else f"{name} {score}"


def narrate(rules: WordingPart[Any], event: Event, names: Sequence[str]) -> str:
    """`event` is what the reader may see of it."""
    opening = event.move.sentence(event.seat, names, rules.title) if isinstance(event.move, ControlCommand) else None
    sentences = [opening] if opening else []
    for phrase in _phrases(rules, event, names):
        if phrase[0] in ",:" and sentences:
            sentences[-1] += phrase
        else:
            sentences.append(phrase)
    if not sentences:
        sentences.append("The game went on" if event.seat is None else f"{names[event.seat]} moved")
    return " ".join(f"{sentence}." for sentence in sentences)


def _phrases(rules: WordingPart[Any], event: Event, names: Sequence[str]) -> Iterator[str]:
    worded = [(fact, rules.phrase(fact, names)) for fact in event.facts]
    spoken = [(fact, phrase) for fact, phrase in worded if phrase != ""]
    for drawer, run in groupby(spoken, key=_drawer):
        if drawer is not None:
            cards = [fact.card for fact, _ in run if isinstance(fact, Drawn)]
            titles = [rules.card_title(card) for card in cards if card != UNNAMED]
            if UNNAMED in cards:
                titles.append(counted(cards.count(UNNAMED), "hidden card"))
            yield f"{names[drawer]} drew {listed(titles)}"
            continue
        for fact, phrase in run:
            if said := phrase or _play_phrase(rules, event, fact, names) or _procedure_phrase(event, fact, names):
                yield said


def _drawer(worded: tuple[Fact, str | None]) -> int | None:
    fact, phrase = worded
    return fact.seat if phrase is None and isinstance(fact, Drawn) else None


def _play_phrase(rules: WordingPart[Any], event: Event, fact: Fact, names: Sequence[str]) -> str | None:
    match fact:
        case facts.Rolled():
            return f"{names[fact.seat]} rolled {fact.value}"
        case facts.Reseeded() if rules.setup.dealing == "server":
            return "The finished game's shuffle was public, so the cards not yet drawn were shuffled afresh"
        case facts.TurnBegan():
            return f"It is {names[fact.seat]}'s turn"
        case facts.RoundScored():
            scores = ", ".join(map(with_score, names, fact.scores))
            return f"Round {fact.round} was scored: {scores}"
        case facts.ScoreAdjusted():
            return f"The referee adjusted {names[fact.seat]}'s score by {fact.points:+}"
        case facts.SeatLeft():
            return f"{names[fact.seat]} {_LEAVING[fact.how]}"
        case facts.Waived():
            return f"The referee allowed {rules.waivable.get(fact.code, 'a play against the rules')}"
        case facts.TimeCalled():
            return "The referee called time"
        case facts.ResultEntered() | facts.Finished() if rules.setup.bye:
            return f"{names[0]} had a bye" if isinstance(fact, facts.ResultEntered) else None
        case facts.ResultEntered():
            amended = isinstance(event.move, commands.AmendResult)
            return ("The referee set the result" if amended else "Only the result was entered") + _result(fact, names)
        case facts.Voided():
            return "The referee declared the game void"
        case facts.Finished(winners=()):
            return "The game is lost"
        case facts.Finished():
            return f"{listed([names[seat] for seat in fact.winners])} won the game"
        case facts.Abandoned(cause="referee"):
            return "The referee abandoned the game"
        case facts.Abandoned():
            return f"The game reached its cap of {rules.max_turns} turns and was abandoned"
    return None


def _result(fact: facts.ResultEntered, names: Sequence[str]) -> str:
    scores = fact.exact_scores or fact.scores or [None] * len(names)
    notes = {seat: f"place {place}" for seat, place in enumerate(fact.places)}
    notes |= dict.fromkeys(fact.unfinished, "did not finish") | dict.fromkeys(fact.disqualified, "disqualified")
    told = [
        (name if score is None else with_score(name, score)) + (f" ({notes[seat]})" if seat in notes else "")
        for seat, (name, score) in enumerate(zip(names, scores, strict=True))
    ]
    return f": {', '.join(told)}" if fact.scores or notes else ""


def _procedure_phrase(event: Event, fact: Fact, names: Sequence[str]) -> str | None:
    match fact:
        case facts.Undone():
            who = "The referee" if event.seat is None else "The players"
            why = " to correct an entry" if isinstance(event.move, commands.Correct) else ""
            restored = f" and restoring {counted(len(fact.restores), 'event')}" if fact.restores else ""
            voided = counted(len(fact.voids), "event")
            return f"{who} took the game back to version {fact.to_version}{why}, undoing {voided}{restored}"
        case facts.Proposed():
            who = "The referee" if fact.seat is None else names[fact.seat]
            return f"{who} proposed {motion_in_words(fact.motion, names)}"
        case facts.Voted():
            return f"{names[fact.seat]} voted {'for' if fact.accept else 'against'} proposal {fact.proposal}"
        case facts.ProposalClosed() if isinstance(event.move, commands.Withdraw):
            return f"The referee withdrew proposal {fact.proposal}"
        case facts.ProposalClosed():
            return f"Proposal {fact.proposal} {'lapsed' if fact.outcome == 'lapsed' else 'was ' + fact.outcome}"
        case facts.Paused():
            return "The referee paused the game"
        case facts.Resumed():
            return "The referee resumed the game"
        case facts.Ruled():
            return f"The referee gave a ruling on version {fact.about_version}"
        case facts.TokenReplaced():
            holder = names[int(fact.holder[5:])] if fact.holder.startswith("seat:") else f"the {fact.holder}"
            return f"The token of {holder} was replaced"
        case facts.PlayerErased():
            return f"The name and texts of the player in seat {fact.seat} were erased"
    return None


def motion_in_words(motion: commands.Motion, names: Sequence[str]) -> str:
    if isinstance(motion, commands.ProposeUndo):
        return f"going back to version {motion.to_version}"
    if isinstance(motion, commands.ProposeRemoval):
        return f"removing {names[motion.target]} from the game"
    if isinstance(motion, commands.ProposeForfeit):
        return f"a forfeit by {listed([names[seat] for seat in motion.targets])}"
    return f"house rules: {options_in_words(dict(sorted(motion.changes.items())))}"
