import lasio
import numpy as np
from playwright.sync_api import expect

from tests.browser.checks import assert_accessible, settle


def train_in_the_browser(page, server, demo):
    experiment = {
        "project_id": demo["id"],
        "name": "Electrofacies",
        "inputs": [{"value": name} for name in ("GR", "RHOB", "NPHI", "RDEP")],
        "train": [{"dataset_id": demo["datasets"][well, "Logs"]} for well in ("SYN-01", "SYN-02")],
        "algorithm": {"kind": "som_clustering", "n_clusters": 4},
    }
    page.goto(f"/experiments/{server.http.post('/experiments', json=experiment).json()['id']}/run")
    page.get_by_role("button", name="Run Now").click()
    page.get_by_role("link", name="Workbench").click()
    expect(page.get_by_role("img", name="Dendrogram")).to_be_visible()
    expect(page.get_by_label("Name of cluster")).to_have_count(4)


def test_from_training_through_merging_to_an_exported_facies_curve(page, server, demo):
    train_in_the_browser(page, server, demo)
    names = page.get_by_label("Name of cluster")
    page.locator("node-tree canvas").click(position={"x": 50, "y": 2})
    expect(names).to_have_count(1)
    page.get_by_role("spinbutton", name="Clusters").fill("6")
    page.keyboard.press("Enter")
    expect(names).to_have_count(6)
    page.get_by_label("Curve to order by").select_option("GR")
    page.get_by_role("button", name="Order").click()
    settle(page)

    page.get_by_label("Merge Cluster 5").check()
    page.get_by_label("Merge Cluster 6").check()
    page.get_by_role("button", name="Merge the ticked clusters").click()
    expect(names).to_have_count(5)
    names.last.fill("Mudstone")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_label("Colour of cluster 5").fill("#336655")
    settle(page)
    page.reload()
    expect(names.last).to_have_value("Mudstone")
    assert_accessible(page)

    page.get_by_role("button", name="Save as new version").click()
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("v2")
    page.get_by_role("button", name="Apply to wells").click()
    page.get_by_role("checkbox", name="SYN-03").check()
    page.get_by_role("dialog").get_by_role("button", name="Apply").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="as LAS").click()

    text = download.value.path().read_text(encoding="utf-8")
    assert "Mudstone" in text
    assert "5=#336655" in text
    las = lasio.read(text)
    assert set(las["CLUSTER_P"][~np.isnan(las["CLUSTER_P"])]) == {1, 2, 3, 4, 5}
    gamma = [np.nanmean(las["GR"][las["CLUSTER_P"] == code]) for code in range(1, 6)]
    assert np.argmax(gamma) == 4


def test_nodes_selected_by_keyboard_are_highlighted_and_moved(page, server, demo):
    train_in_the_browser(page, server, demo)
    page.get_by_role("button", name="Logs").click()
    expect(page.locator("wl-log .title")).to_have_text("Logs")
    expect(page.locator("wl-chart .canvas canvas").first).to_be_visible()
    next_highlight = page.locator("wl-log").get_by_role("button", name="Next")
    expect(next_highlight).to_be_hidden()
    page.evaluate("document.querySelector('wl-chart').highlight = (rows) => (window.lit = rows)")

    page.locator("#map canvas").focus()
    for key in ("Space", "ArrowDown", "ArrowRight", "Space"):
        page.keyboard.press(key)
    workbench = page.url.split("?")[0].removeprefix(server.url)
    hits = server.http.get(f"{workbench}/map").json()["hits"]
    points = server.http.get(f"{workbench}/cross-plot").json()["nodes"]
    expect(page.locator("#selection")).to_have_text(f"2 nodes, {hits[0] + hits[11]:,} samples")
    expect(next_highlight).to_be_visible()
    assert page.evaluate("window.lit") == [at for at, node in enumerate(points) if node in (0, 11)]
    assert_accessible(page)

    page.get_by_role("button", name="Move").click()
    settle(page)
    assert server.http.get(workbench).json()["clusters"][4]["nodes"] == [0, 11]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()
    for view in ("Planes", "Statistics", "Facies"):
        page.get_by_role("button", name=view).click()
        expect(page.locator(f"#{view.lower()}")).to_be_visible()
        assert_accessible(page)
