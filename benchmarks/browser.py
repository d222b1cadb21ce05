"""A signed-in page in headless Chromium."""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, sync_playwright

from tests.browser.conftest import OFFLINE, chromium
from tests.servers import Server


@contextmanager
def page_of(server: Server) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=OFFLINE)
        page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})
        page.set_default_timeout(600_000)
        page.goto(f"/projects?token={server.token}")
        yield page
