"""The manual covers every command and option, stays short, and has no broken link."""

import re
from pathlib import Path

import pytest

from swkeys.cli.main import main
from swkeys.keywords.core.registry import METHODS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]


def reference(name):
    return (ROOT / f"docs/reference/{name}.md").read_text("utf-8")


def section(page, heading):
    found = re.search(rf"^#+ {heading}.*?(?=^#|\Z)", page, re.DOTALL | re.MULTILINE)
    assert found, f"The reference has no heading {heading}"
    return found[0]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Yields the file and the anchor of each relative link."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", text))


def flags_of(name):
    options = main.get_command(None, name).params
    return {flag for option in options for flag in (*option.opts, *option.secondary_opts) if flag[0] == "-"}


@pytest.mark.parametrize("name", main.list_commands(None))
def test_the_reference_has_the_command_and_its_options(name):
    commands = reference("commands")
    own = " ".join(section(commands, f"`swkeys {name}[ `]").split())
    texts = [own, commands.partition("\n## ")[0], reference("connecting")]
    if "tagging options" in own:
        texts.append(reference("options"))
    if "server options" in own:
        texts.append(section(commands, "Server options"))
    assert flags_of(name) - flags_in(" ".join(texts)) == set()


def test_the_reference_has_no_option_that_is_gone():
    existing = {"--help", "--version"}.union(*map(flags_of, main.list_commands(None)))
    assert flags_in(" ".join(map(reference, ("commands", "options", "connecting")))) - existing == set()


def test_the_reference_has_every_method():
    assert [method for method in METHODS if f"`{method}`" not in reference("options")] == []


def test_the_python_examples_run(capsys):
    exec("\n".join(re.findall(r"```python\n(.*?)```", reference("python"), re.DOTALL)), {})
    assert "solar panel" in capsys.readouterr().out


def test_every_link_resolves():
    broken = [
        (page.name, path.name, anchor)
        for page in PAGES
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert {page.resolve() for page in PAGES[1:]} - {path for path, _ in links(PAGES[0])} == set()


def test_the_manual_is_short():
    pages = [page for page in PAGES if page.parent.name in ("how-to", "reference")]
    assert 0 < sum(len(page.read_text("utf-8").split()) for page in pages) <= 14_000
