import re

from tests.support.server import ROOT


def test_every_test_that_the_page_on_faults_names_exists():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "docs/reference/faults.md").read_text()))
    written = {name for file in ROOT.glob("tests/**/test_*.py") for name in re.findall(r"def (\w+)", file.read_text())}
    assert named
    assert named - written == set()
