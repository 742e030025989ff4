"""What the pages link to or name exists."""

import re

import pytest

from .docs_blocks import ROOT

PAGES = sorted(page for where in ("", "docs/", "examples/", "tests/*/") for page in ROOT.glob(f"{where}*.md"))
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def words_in(pattern, *globs):
    return {
        word for glob in globs for path in ROOT.glob(glob) for word in re.findall(pattern, path.read_text())
    }


@each_page
def test_links(page):
    links = re.findall(r"\]\((?!https:)(.*?)\)", prose_of(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name}" not in readme] == []


@each_page
def test_paths(page):
    folders = "bench|cli|cmake|docs|examples|include|python|scripts|share|src|tests"
    paths = re.findall(rf"`((?:{folders})/[\w./]*)`", prose_of(page))
    assert [path for path in paths if not any((base / path).exists() for base in (ROOT, page.parent))] == []


def test_c_names():
    """Those in the pages about the project's own code may be internal."""
    name = r"\b(?:wm|WM)_\w+"
    internal = {"architecture", "building", "compatibility", "testing"}
    pages = [f"docs/{page.name}" for page in ROOT.glob("docs/*.md") if page.stem not in internal]
    assert words_in(name, "README.md", *pages) - words_in(name, "include/warpmatch/*.h") == set()


def test_options():
    """Every option is described, and none that is gone."""
    option = r"(?<![\w-])--[a-z][\w-]*\w(?![\w-])"
    offered = words_in(option, "tests/promises/lists/commands.txt") | {"--version"}
    described = words_in(option, "docs/command-line.md")
    assert described - offered == {"--paf-no-hit"}  # minimap2's
    twins = r"--(a|b|queries|signal|right|outline)-"
    assert {flag for flag in offered - described if not re.match(twins, flag)} == set()
