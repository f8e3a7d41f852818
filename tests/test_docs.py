"""The manual names only what exists, and declares all the Python that it shows."""

import ast
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from foldback_ros.bringup.workspace import activate
from support.interface import api_rows, flags, interface

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = sorted(ROOT.glob("docs/reference/*.md"))
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)
every_page = pytest.mark.parametrize(
    "page", PAGES + REFERENCE, ids=lambda page: str(page.relative_to(ROOT))
)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_every_link_leads_somewhere(page):
    def leads_somewhere(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)(.*?)\)", page.read_text())
    assert links
    assert [link for link in links if not leads_somewhere(link)] == []


def test_the_reference_is_what_the_code_generates(tmp_path):
    command = [sys.executable, "-m", "scripts.reference", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, timeout=120)
    stored, fresh = ({p.name: p.read_text() for p in ps} for ps in (REFERENCE, tmp_path.iterdir()))
    stale = sorted(name for name in stored | fresh if stored.get(name) != fresh.get(name))
    assert not stale, f"run `make reference`, since these pages are out of date: {stale}"


def test_the_reference_has_the_parameters_of_every_node():
    """Each class of settings that a node declares has all its names in the reference."""
    activate()
    page = "".join(
        (ROOT / "docs/reference" / name).read_text() for name in ("ros.md", "settings.md")
    )
    declared = {
        getattr(import_module(".".join(path.with_suffix("").parts[len(ROOT.parts) + 2 :])), name)
        for path in ROOT.glob("src/*/foldback_*/**/*.py")
        for name in re.findall(
            r"(?:self\.settings\(|Adjustable\(self, )([A-Z]\w+)", path.read_text()
        )
    }
    names = {name for settings in declared for name in settings.model_fields}
    assert len(declared) > 6
    assert {name for name in names if not re.search(rf"\| `{name}[`.]", page)} == set()


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_every_flag_that_is_shown_with_a_command_exists():
    text = "\n".join(page.read_text().replace("\\\n", "") for page in PAGES)
    shown = {
        f"flag {command} {flag}"
        for command, rest in re.findall(r"\bfoldback (?!foldback)([a-z-]+) ([^`\n#]*)", text)
        for flag in re.findall(r"(?<!\S)--[a-z-]+", rest)
    }
    assert len(shown) > 40
    assert shown - set(flags()) == set()


def test_every_declared_name_exists():
    activate()
    declared = [(module, name) for module, names in api_rows() for name in names]
    assert len(declared) > 40
    assert [each for each in declared if not hasattr(import_module(each[0]), each[1])] == []


def test_the_docs_and_examples_import_only_the_declared_api():
    blocks = (block for page in PAGES for block in FENCED.findall(page.read_text()))
    programs = [code for language, code in blocks if language == "python"]
    programs += [path.read_text() for path in ROOT.glob("examples/*.py")]
    imported = {
        (node.module, alias.name)
        for program in programs
        for node in ast.walk(ast.parse(program))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("foldback_")
        for alias in node.names
    }
    assert len(imported) > 15
    assert imported - {(module, name) for module, names in api_rows() for name in names} == set()


def test_what_the_last_release_documented_is_still_offered():
    activate()
    documented = (ROOT / "tests/fixtures/released_interface.txt").read_text().splitlines()
    assert set(documented) - interface() == set()
