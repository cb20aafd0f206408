"""Runs the files of docs/how-to/instantsearch.md, with the packages that it names."""

import re
import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from swkeys.cli.local.process import free_port
from tests.search.library import create, served, tagged

MANUAL = Path(__file__).parents[2] / "docs/how-to/instantsearch.md"


def test_the_how_to_has_a_facet_a_boost_and_related_documents(browser, cluster, index, tmp_path):
    assert shutil.which("npm"), "This test needs Node.js 18 or later, with npm."
    documents = {
        "1": tagged("Roof one", "Solar panels.", {"solar panel": 0.1, "subsidy": 0.5}),
        "2": tagged("Roof two", "Solar panels.", {"solar panel": 0.9}),
        "3": tagged("Grants", "Money for homes.", {"subsidy": 0.9}),
    }
    create(cluster, index, documents)
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", MANUAL.read_text(), re.DOTALL))
    install = [*blocks["sh"].splitlines()[0].split(), "--no-package-lock", "--ignore-scripts", "--no-audit"]
    subprocess.run([*install, "--prefix", tmp_path], check=True, capture_output=True)

    port = free_port()
    with served(cluster, allowed_origins=[f"http://localhost:{port}"]) as site:
        own = {
            "3000": str(port),
            "http://localhost:9200": cluster.settings.url,
            "http://127.0.0.1:8000": site,
        }
        own['"articles"'] = f'"{index}"'
        for name, language in (("server.mjs", "js"), ("index.html", "html")):
            (tmp_path / name).write_text(re.sub("|".join(own), lambda found: own[found[0]], blocks[language]))
        server = subprocess.Popen(["node", "server.mjs"], cwd=tmp_path, stdout=subprocess.PIPE, text=True)
        try:
            assert server.stdout.readline() == "Listening\n"
            with browser.new_page() as page:
                page.goto(f"http://localhost:{port}/")
                expect(page.locator("#keywords label")).to_have_text(["solar panel2", "subsidy2"])
                page.locator("#box input").fill("solar panels")
                expect(page.locator("#hits h2")).to_have_text(["Roof two", "Roof one"])
                page.get_by_role("checkbox", name="subsidy").click()
                expect(page.locator("#hits h2")).to_have_text(["Roof one"])
                page.get_by_role("button", name="Related").click()
                expect(page.locator("#related li")).to_have_text(["Grants", "Roof two"])
        finally:
            server.kill()
            server.communicate()
