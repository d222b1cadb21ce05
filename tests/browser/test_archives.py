import pytest
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible
from tests.servers import serve, until


@pytest.fixture
def archive(server, demo, tmp_path):
    path = tmp_path / "demo.wirelearn.zip"
    path.write_bytes(server.http.get(f"/projects/{demo['id']}/archive").content)
    return path


def send(page, path):
    page.get_by_role("button", name="Open an archive").click()
    page.wait_for_selector("archive-upload:defined")
    page.get_by_label("A project's archive").set_input_files(path)
    page.get_by_role("button", name="Open", exact=True).click()


def test_an_archive_opens_as_a_new_project(page, server, demo, archive):
    before = {project["id"] for project in server.http.get("/projects").json()["items"]}
    with page.expect_navigation():
        send(page, archive)
    [copy] = [p for p in server.http.get("/projects").json()["items"] if p["id"] not in before]
    assert copy["wells"] == server.http.get(f"/projects/{demo['id']}").json()["wells"]
    expect(page.get_by_text(copy["name"]).first).to_be_visible()


def test_cancelling_leaves_no_project_behind(page, archive, tmp_path):
    with serve(tmp_path, workers=0) as idle:
        page.goto(f"{idle.url}/projects?token={idle.token}")
        send(page, archive)
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()
        assert_accessible(page)
        page.get_by_role("button", name="Cancel").click()
        until(lambda: idle.http.get("/projects").json()["total"] == 0)
        expect(page.get_by_text("No projects yet")).to_be_visible()
        page.wait_for_load_state("networkidle")
        page.goto("about:blank")
