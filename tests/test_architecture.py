import ast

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
