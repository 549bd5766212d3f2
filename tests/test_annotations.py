"""From Python 3.14 a class's annotations are evaluated late, and then see the class's own fields and methods."""

import ast
import importlib
import typing

import msgspec

from tests.support.server import ROOT

SOURCES = [path for package in ("domain", "projections", "service") for path in sorted((ROOT / package).rglob("*.py"))]


def shadowed(source):
    """Fields whose annotation uses a name that their class also defines, as `keys: list[keys.KeyInfo]` does."""
    for owner in ast.walk(ast.parse(source)):
        if isinstance(owner, ast.ClassDef):
            fields = [each for each in owner.body if isinstance(each, ast.AnnAssign)]
            own = {ast.unparse(field.target) for field in fields}
            own |= {each.name for each in owner.body if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)}
            for field in fields:
                if own & {node.id for node in ast.walk(field.annotation) if isinstance(node, ast.Name)}:
                    yield f"{owner.name}.{ast.unparse(field.target)}"


def test_no_annotation_uses_a_name_that_its_class_defines():
    assert list(shadowed("class KeyList:\n    keys: list[keys.KeyInfo]")) == ["KeyList.keys"]
    assert [(path.name, field) for path in SOURCES for field in shadowed(path.read_text())] == []


def test_every_module_imports_and_every_structs_annotations_resolve():
    structs = set()
    for path in SOURCES:
        if path.stem != "__main__":
            module = importlib.import_module(
                ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
            )
            found = (each for each in vars(module).values() if isinstance(each, msgspec.StructMeta))
            structs.update(each for each in found if each.__module__ == module.__name__)
    assert len(structs) > 300
    for struct in structs:
        assert set(struct.__struct_fields__) <= typing.get_type_hints(struct).keys()
