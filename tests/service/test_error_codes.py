"""Read from the source: every code that is raised is declared, and every template is given its values."""

import ast
import re
from functools import cache
from string import Formatter

from service.http.openapi.error_codes import error_codes
from tests.support.server import ROOT

# Each exception that becomes an error answer, and the position of `code` among its arguments.
RAISERS = {"Problem": 1, "Refusal": 0, "Malformed": 0, "PastCap": 0}
# Each call that takes a template and then its values, and the position of the template.
TEMPLATES = {"Refusal": 1, "Malformed": 1, "message": 0, "bad_field": 1, "field_message": 1, "invalid_field": 1}


@cache
def sources():
    packages = ("domain", "projections", "service", "tablelog")
    paths = [path for package in packages for path in (ROOT / package).rglob("*.py")]
    paths = [path for path in paths if path.parent.name != "game_template"]  # another package's, once it is copied
    texts = {path.relative_to(ROOT): path.read_text() for path in paths}
    names = "|".join(RAISERS | TEMPLATES)
    return [(path, ast.parse(text)) for path, text in texts.items() if re.search(rf"({names})\(", text)]


def calls(tree, names):
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", None)) in names:
            yield node, node.args[names[name]]


def texts(value, index=0):
    if isinstance(value, ast.IfExp):
        return texts(value.body, index) | texts(value.orelse, index)
    if isinstance(value, ast.Tuple):
        return texts(value.elts[index], index)
    return {value.value} if isinstance(value, ast.Constant) and isinstance(value.value, str) else set()


def codes_in(tree):
    """The texts that are passed as a raiser's code, or put in a variable that is."""
    variables = {"code", *(ast.unparse(code) for _, code in calls(tree, RAISERS))}
    found = {text for _, code in calls(tree, RAISERS) for text in texts(code)}
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef) and node.name in RAISERS:
            found |= {text for _, code in calls(node, {"cls": RAISERS[node.name]}) for text in texts(code)}
        elif isinstance(node, ast.Assign):
            for index, each in enumerate(getattr(node.targets[0], "elts", node.targets[:1])):
                found |= texts(node.value, index) if ast.unparse(each) in variables else set()
    return found


def wrong_templates(tree):
    """A template is a literal in the call, or the last one that was assigned to the variable in the call."""
    assigned = [node for node in ast.walk(tree) if isinstance(node, ast.Assign)]
    for call, template in calls(tree, TEMPLATES):
        if isinstance(template, ast.Name):
            earlier = [n for n in assigned if ast.unparse(n.targets[0]) == template.id and n.lineno < call.lineno]
            template = max(earlier, key=lambda node: node.lineno).value if earlier else template
        given = {each.arg for each in call.keywords}
        if None in given:
            continue
        wanted = {name.lower() for text in texts(template) for _, name, _, _ in Formatter().parse(text) if name}
        if (given and isinstance(template, ast.JoinedStr)) or {name for name in wanted if name.isidentifier()} - given:
            yield call.lineno


def test_the_codes_that_are_raised_are_declared():
    """Add a line to service/http/openapi/error_codes.txt, or a game's own code to its `refusal_codes`."""
    raised = {code for _, tree in sources() for code in codes_in(tree)}
    assert len(raised) > 150
    assert raised - error_codes() == set()


def test_every_code_is_raised_in_a_way_that_can_be_checked():
    """A code is a literal, a variable named `code`, a constant of the same file, or another error's `code`."""
    assert [
        f"{path}:{call.lineno}"
        for path, tree in sources()
        for call, code in calls(tree, RAISERS)
        if not texts(code)
        and not any(
            isinstance(line, ast.Assign) and ast.unparse(line.targets[0]) == ast.unparse(code) for line in tree.body
        )
        and not re.fullmatch(r"(.+\.)?code|HTTPStatus.*\.name\.lower\(\)", ast.unparse(code))
    ] == []


def test_every_template_has_its_values_and_holds_no_text_from_outside():
    assert [f"{path}:{line}" for path, tree in sources() for line in wrong_templates(tree)] == []


def test_the_readers_find_what_they_look_for():
    source = 'code, why = ("a", "x") if y else ("b", "z")\nRefusal("c", "d")\nProblem(409, "e", "f")'
    assert codes_in(ast.parse(source)) == {"a", "b", "c", "e"}
    source = 'message("{Seat}", seat=1)\nwhy = "{card}"\nRefusal("a", why, seat=1)\nmessage(f"{typed} {{n}}", n=1)'
    assert sorted(wrong_templates(ast.parse(source))) == [3, 4]
