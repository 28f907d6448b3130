import re

import pytest

from support.files import ROOT


def test_every_pitfall_names_a_test_that_exists():
    named = set(
        re.findall(r"`(test_\w+)`", (ROOT / "docs/pitfalls.md").read_text(encoding="utf-8"))
    )
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    assert named
    assert named <= set(re.findall(r"def (test_\w+)", source))


PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_source_file_that_a_page_names_exists(page):
    text = page.read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    sources = [
        path.as_posix()
        for folder in ("pipeline", "tests", "benchmarks")
        for path in (ROOT / folder).rglob("*.py")
    ]
    for name in set(re.findall(r"`([a-z_/0-9]+\.py)`", text)) - {"stages/doubts.py"}:
        assert any(source.endswith(f"/{name}") for source in sources), name
