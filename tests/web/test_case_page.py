"""A case in the browser: two tabs, a gallery that changes under it, a restart, and the keyboard alone."""

import re

from playwright.sync_api import expect

from gaitprint.api.enroll import enroll
from gaitprint.api.people import forget
from gaitprint.simulation import side_walk
from tests.web.scenes import open_case, press, step, write_side_by_side


def compare_with(page, name):
    step(page, "Candidates")
    page.get_by_label("Compare with").select_option(label=name)
    press(page, "Compare")


def verdict(page):
    return page.locator(".evidence h2").last


def test_a_page_that_is_out_of_date_is_refused_and_refreshed(page, serve, dozen, two_walkers):
    page.goto(serve(dozen))
    open_case(page, two_walkers)
    page.get_by_role("button", name="Track 2").click()
    compare_with(page, "p02")
    expect(verdict(page)).to_have_text("Likelihood ratio for p02")
    other = page.context.new_page()
    other.goto(page.url)
    expect(verdict(other)).to_have_text("Likelihood ratio for p02")

    # The first tab hears nothing until it next asks for something.
    page.route("**/api/state*", lambda route: route.abort())
    compare_with(other, "p01")
    expect(verdict(other)).to_have_text("Likelihood ratio for p01")
    with page.expect_response(re.compile("/report")) as answer:
        press(page, "Save the report")
    assert "result" not in answer.value.json()
    page.unroute("**/api/state*")
    expect(page.get_by_text("Nothing was done, as the case was changed elsewhere")).to_be_visible()
    expect(verdict(page)).to_have_text("Likelihood ratio for p01")
    other.close()

    for change in lambda: enroll(dozen, "p13", side_walk(13)), lambda: forget(dozen, "p13"):
        compare_with(page, "Everyone enrolled")
        expect(page.get_by_role("heading", name="Decision")).to_be_visible()
        change()
        expect(page.get_by_text("The gallery has changed")).to_be_visible()
        expect(page.get_by_role("button", name="Save the report")).to_be_hidden()

    page.goto(f"{serve(dozen).replace('?token=', '')}/#case/1")
    step(page, "Walker")
    expect(page.get_by_alt_text("A frame's silhouettes")).not_to_have_js_property("naturalWidth", 0)
    page.get_by_label("Give two.mkv again").set_input_files(two_walkers)
    expect(page.get_by_alt_text("A frame of the clip")).not_to_have_js_property("naturalWidth", 0)
    step(page, "Notes and history")
    expect(page.get_by_role("cell", name="The gallery was searched")).to_have_count(2)


def test_notes_from_another_tab_are_not_replaced_unasked(page, serve, tmp_path, two_walkers):
    page.goto(serve(tmp_path / "new.gait"))
    open_case(page, two_walkers)
    expect(page.get_by_role("tab", name="Notes and history")).to_be_visible()
    other = page.context.new_page()
    other.goto(page.url)
    for tab, text in (page, "mine"), (other, "theirs"):
        step(tab, "Notes and history")
        tab.get_by_role("textbox", name="Notes").fill(text)
    press(other, "Save the notes")
    edits = page.get_by_role("cell", name="The title or the notes were edited")
    page.bring_to_front()
    expect(edits).to_have_count(1)
    expect(page.get_by_text("changed in another tab")).to_be_visible()
    expect(other.get_by_text("changed in another tab")).to_be_hidden()
    press(page, "Save the notes")
    expect(page.get_by_role("dialog")).to_contain_text("theirs")
    press(page, "Replace them")
    expect(edits).to_have_count(2)
    other.close()


def test_tracks_that_overlap_have_lanes_of_their_own_and_are_not_one_person(page, serve, tmp_path):
    page.goto(serve(tmp_path / "new.gait"))
    open_case(page, write_side_by_side(tmp_path / "both.mkv"))
    expect(page.locator(".lane")).to_have_count(2)
    upper, lower = (lane.bounding_box() for lane in page.locator(".lane").all())
    assert upper["y"] + upper["height"] <= lower["y"]
    page.get_by_role("button", name="Track 1").click()
    expect(page.get_by_label("Who is in track 1")).to_have_value("walker")
    page.get_by_label("Who is in track 2").select_option("walker")
    expect(page.get_by_role("alert")).to_contain_text("only one can be the walker")
    expect(page.get_by_label("Who is in track 2")).to_have_value("")


def test_the_main_path_by_keyboard_alone(page, serve, dozen, two_walkers, tmp_path):
    def reach(target):
        expect(target).to_be_attached()
        for _ in range(60):
            if target.evaluate("(element) => element === document.activeElement"):
                return
            page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {target}")

    def use(role, name, key="Enter"):
        reach(page.get_by_role(role, name=re.compile(name)))
        page.keyboard.press(key)

    def choose(label):
        reach(page.get_by_label(label, exact=True))
        with page.expect_file_chooser() as chooser:
            page.keyboard.press("Space")
        chooser.value.set_files(two_walkers)

    # Choosers are caught only some time after the first listener is added, and a key press doesn't wait for that.
    page.on("filechooser", lambda chooser: None)
    page.goto(serve(dozen))
    use("button", "Enrol a person")
    page.keyboard.type("Ann")
    choose("Footage")
    use("button", "^Enrol$")
    use("checkbox", "Track 1", "Space")
    use("button", "Enrol these")
    expect(page.get_by_text("13 people")).to_be_visible()
    use("link", "New case")
    choose("Choose or drop a clip")
    use("button", "Open the case")
    use("button", "Track 2")
    expect(page.get_by_role("button", name="Track 2", pressed=True)).to_be_focused()
    use("tab", "Camera")
    use("button", "Add a point")
    expect(page.get_by_label("Pixel column of point 1")).to_be_focused()
    use("tab", "Candidates")
    use("button", "^Compare$")
    expect(verdict(page)).to_have_text("Likelihood ratio for p02")
    expect(page.get_by_role("button", name="Compare", exact=True)).to_be_focused()
    with page.expect_download() as download:
        use("button", "Save the report")
    download.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    sizes = re.findall(rb"/MediaBox \[0 0 (\d+)[.\d]* (\d+)", page.pdf(prefer_css_page_size=True))
    assert sizes and all(abs(int(width) - 595) <= 1 and abs(int(height) - 842) <= 1 for width, height in sizes)


def test_the_camera_step_says_that_it_starts_from_an_estimate(page, serve, tmp_path, two_walkers):
    page.goto(serve(tmp_path / "new.gait"))
    open_case(page, two_walkers)
    step(page, "Camera")
    expect(page.get_by_text("no track is marked as the walker")).to_be_visible()
    step(page, "Walker")
    page.get_by_role("button", name="Track 1").click()
    expect(page.get_by_role("button", name="Track 1")).to_have_attribute("aria-pressed", "true")
    step(page, "Camera")
    expect(page.get_by_text("This is an estimate from the walker")).to_be_visible()
    tilt = page.get_by_label("Tilt down")
    estimated = tilt.input_value()
    tilt.press("ArrowUp")
    press(page, "Back to the estimate")
    expect(tilt).to_have_value(estimated)
    expect(page.get_by_text("changed in another tab")).to_be_hidden()
