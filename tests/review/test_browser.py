"""The main jobs of a reviewer, in Chromium, with `swkeys review` and a worker running."""

import re

import pytest
from playwright.sync_api import expect

from tests.ingest import helpers as h
from tests.review import desk
from tests.support.commands import run_swkeys, swkeys_process
from tests.support.waiting import wait_until

PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True}


@pytest.fixture(scope="module")
def name(module_cluster, module_index):
    desk.create(module_cluster, module_index)
    run_swkeys("setup", module_index, "--target", "brief", "--top", 2, cluster=module_cluster)
    h.backfill(module_cluster, module_index)
    return module_index


@pytest.fixture(scope="module")
def link(module_cluster, name, start_module_worker):
    start_module_worker("--concurrency", 1)
    with swkeys_process("review", name, "--port", 0, cluster=module_cluster) as server:
        yield wait_until(lambda: re.search(r"Serving on (\S+)\n", server.log), "the page")[1]


@pytest.fixture
def visit(browser, link):
    """Opens a section. The test fails on a script error or an alert."""
    faults, pages = [], []

    def open_page(section, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.goto(link)
        page.get_by_role("navigation").get_by_role("link", name=section).click()
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def test_the_queue_by_keyboard(visit, module_cluster, name):
    page = visit("Queue")
    assert "token" not in page.url
    shown, tags = page.locator(".reading-pane .hint bdi"), page.locator(".verdicts bdi")
    id_, first = shown.inner_text(), tags.first.inner_text()
    page.keyboard.type(f"1a{desk.MARKUP}\n\n")
    expect(shown).not_to_have_text(id_)
    wait_until(lambda: desk.MARKUP in desk.terms(module_cluster, name, id_), "the added tag")
    assert first not in desk.terms(module_cluster, name, id_)

    h.put(module_cluster, name, {id_: desk.ticket(id_.split("-")[0], int(id_.split("-")[1]))})
    h.wait_for_tag(module_cluster, name, id_, desk.MARKUP)
    page.keyboard.press("u")
    expect(shown).to_have_text(id_)
    expect(tags.last).to_have_text(desk.MARKUP)
    assert first in desk.terms(module_cluster, name, id_)


def test_a_slow_undo_leaves_the_reviewer_in_another_section(visit):
    page, held = visit("Queue"), []
    page.route("**/api/undo", lambda route: held.append(route))
    shown = page.locator(".reading-pane .hint bdi")
    id_ = shown.inner_text()
    page.keyboard.type("1\n")
    expect(shown).not_to_have_text(id_)
    with page.expect_request("**/api/undo"):
        page.keyboard.press("u")
    page.get_by_role("link", name="Tags", exact=True).click()
    expect(page.locator(".facet-tags")).to_be_visible()
    with page.expect_request_finished(lambda request: request.url.endswith("/undo")):
        held[0].continue_()
    page.get_by_role("searchbox").fill("gard", timeout=5000)
    expect(page.get_by_role("button", name="Rename printer", exact=True)).to_have_count(0)
    assert "#tags" in page.url
    page.get_by_role("link", name="Queue", exact=True).click()
    expect(shown).to_have_text(id_)


def test_correcting_one_document_on_a_phone(visit, module_cluster, name):
    page = visit("Documents", **PHONE)
    page.get_by_role("searchbox").fill("printer-3")
    hit = page.locator(".hit").first
    expect(hit.locator("h2 a")).to_have_attribute("href", re.compile("id=printer-3&"))
    hit.get_by_role("button", name="Remove printer", exact=True).tap()
    expect(page.locator(".message")).to_contain_text("Removed “printer”")
    hit.get_by_role("combobox").fill("gar")
    hit.get_by_role("option").first.tap()
    expect(page.locator(".message")).to_contain_text("Added “garden”")
    assert {"garden", "printer"} & {*desk.terms(module_cluster, name, "printer-3")} == {"garden"}
    for section, ready in (
        ("Queue", ".desk"),
        ("Tags", ".facet-tags"),
        ("Learning", ".panel"),
        ("History", ".events"),
    ):
        page.get_by_role("link", name=section, exact=True).tap()
        expect(page.locator(ready).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_renaming_a_tag_and_undoing_it(visit, module_cluster, name):
    page, gardens = visit("Tags"), desk.holders(module_cluster, name, "garden")
    page.get_by_role("searchbox").fill("gard")
    page.get_by_role("button", name="Rename garden", exact=True).click()
    expect(page.locator(".touched")).to_have_text(f"This touches {len(gardens)} documents.")
    page.keyboard.type("garden work\n\n")
    expect(page.get_by_role("link", name=f"{len(gardens)} documents with garden work")).to_be_visible()
    page.get_by_role("link", name="History").click()
    page.locator(".events li").first.get_by_role("button", name="Undo").click()
    wait_until(lambda: desk.holders(module_cluster, name, "garden") == gardens, "the former name")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export", exact=True).click()
    assert "swkeys_decisions" in download.value.path().read_text()


def test_learning_shows_its_effect_and_can_go_back(visit, module_cluster, name):
    page = visit("Documents")
    page.get_by_role("searchbox").fill("invoice")
    expect(page.locator(".hit")).to_have_count(15)
    for place in range(6):
        page.locator(".hit").nth(place).get_by_role("combobox").press_sequentially("accounts team\n")
    expect(page.locator(".tag.decided", has_text="accounts team")).to_have_count(6)
    page.get_by_role("link", name="Learning").click()
    page.get_by_role("button", name="Learn from the decisions").click()
    expect(page.locator(".shifts li", has_text="accounts team")).to_be_visible()

    def holders():
        return len(desk.holders(module_cluster, name, "accounts team"))

    assert holders() == 6
    page.get_by_role("button", name="Apply").click()
    wait_until(lambda: holders() == 15, "the worker to retag")
    page.get_by_role("button", name="Stop using corrections").click()
    wait_until(lambda: holders() == 6, "the worker to go back")


def test_choosing_another_tag_field(visit, module_cluster, name):
    page = visit("Documents")
    with page.expect_navigation():
        page.get_by_label("Tag field").select_option("brief")
    hit = page.locator(".hit").first
    expect(hit.locator(".tag")).to_have_count(2)
    hit.get_by_role("combobox").press_sequentially("short list\n")
    expect(page.locator(".message")).to_contain_text("Added “short list”")
    sources = [each["_source"] for each in h.hits(module_cluster, name).values()]
    assert [sum("short list" in s[field]["terms"] for s in sources) for field in ("swkeys", "brief")] == [
        0,
        1,
    ]


def test_without_the_token_it_shows_nothing(browser, link):
    address, _, token = link.partition("#token=")
    with browser.new_page() as page:
        page.goto(f"{address}#tags")
        page.get_by_label("Token").fill(token)
        assert "invoice" not in page.content()
        page.keyboard.press("Enter")
        expect(page.locator(".facet-tags")).to_contain_text("invoice")
