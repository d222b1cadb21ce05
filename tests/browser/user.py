"""What a user does in the three tabs, in the user's words."""

import re

from playwright.sync_api import expect

from tests.browser.checks import settle


class User:
    def __init__(self, page):
        self.page = page

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def select(self, label, choice):
        self.page.get_by_label(label).select_option(label=choice)
        settle(self.page)

    def follow(self, name):
        settle(self.page)
        with self.page.expect_navigation():
            self.page.get_by_role("link", name=name).first.click()

    open_tab = follow

    def open_step(self, name):
        self.follow(re.compile(f"^{name}\\s*\\d"))

    def start_project(self, name):
        self.page.goto("/projects")
        self.page.get_by_label("Name of the new project").fill(name)
        for button in ("New project", "New experiment"):
            with self.page.expect_navigation():
                self.press(button)

    def new_experiment(self):
        self.follow("Experiment")
        with self.page.expect_navigation():
            self.press("New")

    def save(self, name):
        self.press("Save")
        self.page.get_by_label("Name", exact=True).fill(name)
        self.page.keyboard.press("Enter")
        expect(self.page.locator("h1")).to_have_text(name)

    def run_tool(self, button="Make curves"):
        """What the tool says that each well got."""
        with self.page.expect_navigation():
            self.press(button)
        outcome = self.page.locator("#outcome")
        expect(outcome).to_contain_text("done")
        return outcome.inner_text()

    def import_files(self, paths):
        self.press("Import")
        self.page.wait_for_selector("file-import:defined")
        self.page.get_by_label("Well files", exact=True).set_input_files(paths)
        expect(self.page.locator("file-import output")).to_contain_text(f"{len(paths)} of")
        expect(self.page.locator("file-import output")).to_contain_text("imported")
        self.press("Done")

    def choose_target(self, name):
        self.open_tab("Data Selection")
        self.page.get_by_role("button", name=re.compile("^(Choose|Change) target")).click()
        self.page.locator(".offers").get_by_title(name, exact=True).click()
        expect(self.page.locator("#dialog")).to_be_hidden()

    def add_inputs(self, *names):
        self.press("Add inputs")
        for name in names:
            self.page.locator(".offers").get_by_title(name, exact=True).click()
        self.press("Done")
        expect(self.page.locator("#dialog")).to_be_hidden()

    def list_wells(self, which):
        self.press(which)
        expect(self.page.get_by_role("button", name=which, pressed=True)).to_be_visible()

    def add_wells(self, step, *names):
        """With no names, all the wells that the tree lists."""
        for name in names:
            self.page.get_by_role("checkbox", name=name, exact=True).check()
        if not names:
            self.page.locator("#all-wells").check()
        self.press(f"Add the ticked to {step}")
        settle(self.page)

    def choose_algorithm(self, kind):
        self.open_tab("Model Selection")
        self.press(kind.rsplit("_")[-1].title())
        self.page.locator(f"#{kind}").click()
        expect(self.page.locator(f"#form-{kind}")).to_be_visible()

    def run_all(self):
        self.open_tab("Training & Prediction")
        self.press("Run All")
        settle(self.page)
        expect(self.page.locator("#progress")).to_have_count(0)

    def headline(self):
        return float(self.page.locator(".score-measure.leading strong").inner_text().rstrip("%"))

    def download(self, well):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=re.compile(f"^Download {well} .*as LAS")).click()
        return download.value.path()
