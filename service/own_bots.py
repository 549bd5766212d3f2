"""An analyst's own bot, named `module:function`. Only commands load one: the server never does."""

import builtins
import random
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import redirect_stdout
from functools import cache, partial
from hashlib import sha256
from importlib import import_module, util
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import msgspec

from domain import strict_json
from domain.match.bots import BOTS, next_bot_move
from domain.match.events import codec_for
from domain.match.match import Match
from domain.match.moves import Move
from domain.match.parts.bots import RandomSource
from domain.match.viewer import Viewer
from domain.match.views import Player, legal_moves, to_act, view
from domain.opening import is_own_bot
from domain.refusal import Refusal

T = TypeVar("T")
Bot = Callable[[dict[str, Any]], Any]


class BotFile(NamedTuple):
    path: str
    source: bytes


_sent: dict[str, BotFile] = {}  # on a cluster's worker: the files of the task that is running
_one_task = threading.Lock()  # a worker may have several threads, which would share those and `random`


def _failed(bot: str, cause: str) -> Refusal:
    return Refusal("unknown_bot", f"The bot `{bot}` {cause}")


def find_bot(text: str) -> str:
    """The bot's name as a game records it. A module is looked for in the current folder first."""
    text = text.strip()
    if text.lower() in BOTS:
        return text.lower()
    module, _, function = text.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).absolute().parent, Path(module).stem
    name = f"{module}:{function}"
    if not is_own_bot(name):
        raise _failed(text[:80], f"is not known. Choose from {', '.join(BOTS)}, or name your own as module:function.")
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))  # worker processes start with this path
    _load(name)
    return name


def are_quick(bots: Iterable[str]) -> bool:
    """Whether they are all known to move without a search, so that a task can hold several games."""
    return set(bots) <= {"greedy", "random"}


def source_digest(bot: str) -> str:
    """Changes when the bot's file is edited."""
    return sha256((_sent.get(bot) or _file_of(bot)).source).hexdigest()


def sending_files(bots: Iterable[str]) -> Callable[..., Any] | None:
    """What a cluster runs each task through, so that it plays the bots' files as they are here and now."""
    files = {bot: _file_of(bot) for bot in bots if bot not in BOTS}
    return partial(_with_files, files) if files else None


def _with_files(files: Mapping[str, BotFile], task: Callable[[], T]) -> T:
    with _one_task:
        _sent.update(files)
        try:
            return task()
        finally:
            _sent.clear()


@cache
def _file_of(bot: str) -> BotFile:
    _load(bot)
    path = getattr(sys.modules[bot.partition(":")[0]], "__file__", None)
    return BotFile(path or "", Path(path).read_bytes() if path else b"")


@cache
def _bots_random() -> ModuleType:
    """A second `random`, for files that are sent to a cluster: a worker's own threads draw from the first."""
    spec = util.find_spec("random")
    assert spec is not None
    assert spec.loader is not None
    module = util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _import_for_a_bot(name: str, scope: Any = None, local: Any = None, names: Any = (), level: int = 0) -> ModuleType:
    return _bots_random() if name == "random" and not level else __import__(name, scope, local, names, level)


@cache
def _run_file(name: str, file: BotFile) -> ModuleType:
    """Under a name of its own, since a worker outlives an edit, and serves many analysts."""
    module = ModuleType(f"{name}_{sha256(file.source).hexdigest()[:16]}")
    module.__file__ = file.path
    module.__package__ = name if Path(file.path).stem == "__init__" else name.rpartition(".")[0]
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import_for_a_bot}
    sys.modules[module.__name__] = module
    exec(compile(file.source, file.path, "exec"), vars(module))
    return module


def _load(bot: str) -> Bot:
    return _load_from(bot, _sent.get(bot))


@cache
def _load_from(bot: str, sent: BotFile | None) -> Bot:
    module_name, _, function_name = bot.partition(":")
    try:
        with redirect_stdout(sys.stderr):
            module = _run_file(module_name, sent) if sent and sent.path.endswith(".py") else import_module(module_name)
    except (Exception, SystemExit) as error:
        where = " on a worker of the cluster, which is sent only the bot's own file" if sent else ""
        raise _failed(bot, f"cannot be imported{where}: {type(error).__name__}: {error}") from None
    function: Bot | None = getattr(module, function_name, None)
    if not callable(function):
        raise _failed(bot, f"was not found: {getattr(module, '__file__', module_name)} has no such function.")
    return function


def bot_identity(bot: str, seat: int) -> tuple[str, str]:
    """The id and the name of the player that a bot stands for."""
    return f"{bot}-bot-{seat}", f"{bot if is_own_bot(bot) else bot.capitalize()} bot {seat}"


def make_bot_move(match: Match, bots: Sequence[str], rng: RandomSource, make: Callable[[int, Move], object]) -> None:
    """Has the next bot choose, in a game of bots alone that is not over, and calls `make` with its seat and move."""
    chosen = next_bot_move(match, bots, rng) if all(bot in BOTS for bot in bots) else _next_move(match, bots, rng)
    assert chosen is not None, "a game in play waits for some seat"
    seat, move = chosen
    try:
        make(seat, move)
    except Refusal as refusal:
        if bots[seat] in BOTS:
            raise
        raise _failed(
            bots[seat], f"made a move that was refused: {msgspec.json.encode(move).decode()}. {refusal.detail}"
        ) from None


def _next_move(match: Match, bots: Sequence[str], rng: RandomSource) -> tuple[int, Move] | None:
    awaited, seats = to_act(match), range(len(bots))
    others = [seat for seat in seats if seat not in awaited] if match.rules.out_of_turn else []
    for seat in others + awaited:
        if bots[seat] in BOTS:
            if chosen := next_bot_move(match, [bots[each] if each == seat else None for each in seats], rng):
                return chosen
        elif legal_moves(match, seat) and (move := _ask(match, bots, seat, rng, may_pass=seat in others)):
            return seat, move
    return None


def _ask(match: Match, bots: Sequence[str], seat: int, rng: RandomSource, *, may_pass: bool) -> Move | None:
    bot, function = bots[seat], _load(bots[seat])
    players = [Player(*bot_identity(name, each), name) for each, name in enumerate(bots)]
    seen = msgspec.json.decode(msgspec.json.encode(view(match, Viewer(seat), players, {})))
    seed = rng.random()  # so that a bot which uses `random` plays the same games from the same seed
    random.seed(seed)
    if _sent:
        _bots_random().seed(seed)
    try:
        with redirect_stdout(sys.stderr):  # the command's own answer is on standard output
            answer = function(seen)
    except (Exception, SystemExit) as error:
        trace = traceback.format_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        raise _failed(bot, f"failed as seat {seat}, at version {match.version}:\n{''.join(trace)}") from None
    if answer is None and may_pass:
        return None
    try:
        move: Move = strict_json.convert({"move": answer}, codec_for(type(match.rules)).posted).move
    except strict_json.Malformed as error:
        cause = f"returned {answer!r:.200}, which is no move: {error} Return one of the view's `legal_moves`."
        raise _failed(bot, cause) from None
    return move
