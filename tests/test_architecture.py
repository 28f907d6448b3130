import ast
import re

from files import ROOT

PACKAGE = ROOT / "pipeline" / "numfill"
FLOORS = [
    {"text", "errors", "progress", "shipped", "child_process", "__init__"},
    {"corpora", "report", "recipe"},
    {"llm", "grounding"},
    {"stages", "qnli"},
    {"runs"},
    {"filler"},
    {"cli"},
    {"__main__"},
]
FLOOR_OF = {room: floor for floor, rooms in enumerate(FLOORS) for room in rooms}


def test_imports_run_downwards():
    uses = {
        (path.relative_to(PACKAGE).with_suffix("").parts[0], node.module.split(".")[1])
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("numfill.")
    }
    not_downwards = {(a, b) for a, b in uses if a != b and FLOOR_OF[b] >= FLOOR_OF[a]}
    assert not_downwards == {("report", "corpora")}


def test_every_pitfall_names_a_test_that_exists():
    named = set(
        re.findall(r"`(test_\w+)`", (ROOT / "docs/pitfalls.md").read_text(encoding="utf-8"))
    )
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    assert named
    assert named <= set(re.findall(r"def (test_\w+)", source))
