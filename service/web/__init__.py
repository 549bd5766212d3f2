"""The web console: pages rendered on the server, over the same use cases as the API.

| To add | Use |
|---|---|
| A page | A typed handler in `pages/`, its router in `pages/__init__.py`, and its link in `navigation.py` |
| A page of a game | `session: Session`, and `await session.render(...)` with a template that extends `game.html` |
| A form | `data-command` on it, and `actions.py`: one send for a double tap, a notice, a preview, a refusal beside it |
| A command on a game | Its body in `http/control_bodies.py`, which names its action, its preview and its form |
| An input for a player's name | `known_players` to match it, and `namesakes.py` to ask if it fits several |
| Plain words for a refusal | `messages.py` |
"""
