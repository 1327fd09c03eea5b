"""A real browser."""

import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def tab(browser):
    """A tab that fails its test on any message, dialog or request for more than the page."""
    tab, complaints = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda what: complaints.append(str(what)))
    tab.on("request", lambda ask: ask.is_navigation_request() or complaints.append(ask.url))
    yield tab
    tab.close()
    assert [what for what in complaints if not what.startswith(("data:", "blob:"))] == []


@pytest.fixture
def show(tab, page_of_kind):
    """Open the page of a kind of result."""
    return lambda kind: tab.goto(page_of_kind(kind).as_uri())
