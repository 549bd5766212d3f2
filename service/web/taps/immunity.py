from domain.immunity.moves import Play, Waste
from domain.match.moves import Move
from service.web.taps.way import Scene, Way, plain_way


def way(move: Move, scene: Scene) -> Way:
    match move:
        case Play():
            owner = "your" if move.target == scene.seat else f"{scene.names[move.target]}'s"
            top = scene.title(scene.table.seats[move.target].camps[move.camp].top).partition(" ")[2]
            lying = {None: "", True: " sideways", False: " upright"}[move.sideways]
            camp = f"camp:{move.target}:{move.camp}", f"{owner} {top}"
            return Way(f"Play {scene.title(move.card)}{lying} on {camp[1]}", [scene.card(move.source, move.card), camp])
        case Waste():
            return Way(f"Waste {scene.title(move.card)}", [scene.card("water", move.card), ("waste", "Your waste")])
    return plain_way(move, scene)
