"""How many of a bot's mistakes are flagged again when the whole search is repeated on other made-up deals."""

from domain.match.events import tag_of
from domain.match.review.judge import Judge
from domain.match.review.report import MISTAKE, MISTAKES
from tests.benchmarks.review.judging import TABLES, judged, play
from tests.benchmarks.review.skill import report
from tests.benchmarks.review.strength import wilson

GAMES = {  # in which every seat has that bot
    "immunity": {"greedy": 20, "expert": 20},
    "domination": {"greedy": 60, "expert": 60},
    "immunowars": {"greedy": 20, "expert": 30},
    "immunomon": {"greedy": 20, "expert": 20},
}


def verdicts(name, seed, share):
    for bot, games in GAMES[name].items():
        flagged = again = made_later = repeats = 0
        skills = []
        for number in range(round(share * games)):
            rules, decisions = play(name, [bot] * TABLES[name][0], 10_000 * seed + number)
            events = judged(rules, decisions)
            skills.append([each.skill for each in events if each.seat == number % rules.seats])
            repeats += sum(each.counted_at is not None for each in events)
            for decision, event in zip(decisions, events, strict=True):
                if event.judgement in MISTAKES:
                    flagged += 1
                    again += Judge(rules, seed=1).verdict(*decision).loss >= MISTAKE
                    made_later += event.best in decision.made[1:] and tag_of(type(event.best)) != "end_turn"
        found = f"flagged again {again}, {wilson(again, flagged)}" if flagged else "no mistake"
        print(f"{name}, {len(skills)} games of {bot}: {found}; better move made later {made_later}; repeats {repeats}")
        report(name, bot, bot, skills)
