import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from claimdesk.domain import Claim, Report, Role
from claimdesk.services.indexing import store_reports
from claimdesk.services.results import result_of
from claimdesk.storage.tables.intake import batches
from tests.desk.world import add_claims, dossier, set_policy, set_similar
from tests.standin import drain

PHONE = {"width": 360, "height": 740}
MARKUP = '<img src=x onerror="alert(1)"></textarea>'
SPAN = f"The tunnel 🚇 <b>flooded</b> {MARKUP}."
AWKWARD = Report(
    "tunnel",
    f"🌊👩‍👩‍👧 Again.\r\n\r\n{SPAN}\r\n🌧 Again.\r\nPumps ran\r\nall night. {'w' * 1000}",
    MARKUP,
)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_two_moderators_from_the_queue_to_a_published_verdict(desk, keys, page_as):
    set_policy(desk, second_sign_off=True)
    ana, ben = page_as(Role.MODERATOR, "ana"), page_as(Role.MODERATOR, "ben")
    ana.goto("/review?q=bridge")
    press(ana, "n")
    ana.wait_for_url(f"**/review/{keys['bridge']}?q=bridge")
    ben.goto(f"/review/{keys['bridge']}")
    expect(ben.get_by_text("ana has this claim open")).to_be_visible()

    press(ben, "3", "e", "Control+a")
    ben.keyboard.type("One lane shut [1].")
    press(ben, "Tab")
    ben.keyboard.type("I drove past.")
    press(ben, "Escape", "m")
    ben.keyboard.type("Ask the port.")
    press(ben, "Control+Enter")
    expect(ben.locator("#history")).to_contain_text("Ask the port.")
    expect(ben.locator("#note")).to_be_empty()

    press(ana, "a")
    expect(ana.get_by_text("Nothing more here needs you")).to_be_visible()
    ben.get_by_role("button", name="Override and next").click()
    expect(ben.get_by_role("alert")).to_contain_text("ana decided “Refuted” meanwhile")
    expect(ben.locator("#explanation")).to_have_value("One lane shut [1].")
    expect(ben.locator("#reason")).to_have_value("I drove past.")
    expect(ben.get_by_role("radio", name="Mixed")).to_be_checked()

    ben.get_by_role("button", name="Save", exact=True).click()
    ben.get_by_role("button", name="Ask for a sign-off").click()
    expect(ben.get_by_text("Waiting for another moderator")).to_be_visible()
    press(ana, "n")
    ana.wait_for_url(f"**/review/{keys['bridge']}?q=bridge")
    press(ana, "p", "Enter")
    ana.get_by_role("link", name="Published: see its page").click()
    expect(ana.locator(".verdict h2")).to_have_text("Mixed")
    ana.locator(".citation").click()
    expect(ana.locator(":target")).to_contain_text("did not close")


def test_spans_by_keyboard_and_mouse_land_in_the_right_place(desk, page_as):
    store_reports(desk, [AWKWARD])
    key = add_claims(desk, Claim(f"The tunnel flooded {MARKUP}", "tunnel"))["tunnel"]
    page = page_as(Role.MODERATOR)
    page.goto(f"/review/{key}")
    page.locator("#explanation").fill("Half written")
    press(page, "Escape", "j", "x")
    expect(page.locator(".rejected #span-1")).to_be_focused()
    press(page, "x")
    expect(page.locator(".rejected")).to_have_count(0)
    press(page, "r")
    expect(page.locator("#report-text")).to_be_focused()
    assert page.locator("#report-text").text_content() == AWKWARD.text
    assert page.locator("#report-text mark").text_content() == SPAN

    press(page, *["ArrowDown"] * 20, "ArrowUp", "Shift+ArrowDown", "Enter", "Enter")
    expect(page.locator("#span-2")).to_contain_text("Added by a person")

    # The second "Again", which only its offset tells from the first.
    box = page.locator("#report-text").evaluate(
        """(box) => {
          const node = box.querySelector("mark").nextSibling, word = new Range();
          word.setStart(node, node.data.indexOf("Again"));
          word.setEnd(node, word.startOffset + 5);
          box.scrollTop = 0;
          box.scrollIntoView();
          return word.getBoundingClientRect().toJSON();
        }"""
    )
    page.mouse.dblclick(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator("#quote")).to_have_value("Again")
    page.get_by_role("button", name="Add as against").click()
    expect(page.get_by_label("Evidence against").locator("mark")).to_have_text("Again")

    _, stepped, clicked = dossier(desk, key).exhibits
    assert stepped.text == AWKWARD.text[stepped.start : stepped.end]
    assert stepped.text.startswith("Pumps ran\r\nall night.")
    assert clicked.start == AWKWARD.text.rindex("Again")
    expect(page.locator("#explanation")).to_have_value("Half written")


def test_a_new_run_arrives_in_place(desk, keys, page_as):
    page = page_as(Role.MODERATOR)
    page.goto(f"/review/{keys['comet']}")
    press(page, "l")
    page.keyboard.type("Astronomers spotted two comets.")
    press(page, "Control+Enter")
    expect(page.locator("#suggestion")).to_contain_text("Queued")
    drain(desk)
    expect(page.locator("#suggestion h2")).to_have_text("Supported", timeout=15_000)
    expect(page.get_by_role("radio", name="Supported")).to_be_checked()


def test_bulk_actions_from_the_keyboard(desk, keys, page_as):
    page = page_as(Role.MODERATOR)
    page.goto("/review")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "j", "x", "j", "j", "x")
    expect(page.locator("#count")).to_have_text("2 selected")
    page.get_by_role("button", name="Accept").press("Enter")
    expect(page.get_by_role("status")).to_have_text("Accepted 2 claims.")
    assert [name for name in keys if result_of(desk, name)["review"]] == ["ferry", "school"]
    press(page, "/")
    page.keyboard.type("harbour\n")
    page.wait_for_url("**/review?q=harbour")


@pytest.mark.parametrize(
    "look", [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}], ids=str
)
def test_every_page_is_accessible_and_keeps_awkward_text_harmless(
    desk, app, keys, ana, page_as, cli, tmp_path, look
):
    store_reports(desk, [AWKWARD])
    text = f"جسر الميناء مغلق tunnel flooded {'w' * 1000} {MARKUP}"
    awkward = add_claims(
        desk, Claim(text, "awkward", speaker=MARKUP), Claim(text, "twin", speaker=MARKUP)
    )
    key = awkward["awkward"]
    set_similar(desk, keys["school"], [key, keys["ferry"]])
    ana.do(keys["school"], "mark", number=1)
    ana.do(key, "note", note=text)
    ana.do(key, "tag", tag="<i>" + "w" * 37)
    ana.decide(key, "Refuted", text, text)
    ana.do(key, "publish")
    (tmp_path / "claims.csv").write_text(f"claim\n{'w' * 1000}\n{'w' * 2001}\n")
    cli("claims", "import", tmp_path / "claims.csv")
    with desk.database.read() as connection:
        batch = connection.execute(batches.select()).one()
    paths = [
        rule.rule
        for rule in app.url_map.iter_rules()
        if "GET" in rule.methods and not rule.arguments
        if not re.search(
            r"^/api/v1/(?!docs)|/file$|\.zip$|^/(healthz|metrics|review/next)$", rule.rule
        )
    ]
    paths += ["/review?state=all&sort=newest", "/claims/awkward", "/reports/tunnel", "/missing"]
    paths += [f"/review/{keys['school']}", f"/review/{key}?report=tunnel"]
    paths += [f"/batches/{batch.id}", "/influence/awkward"]
    paths.append(f"/verdicts/{dossier(desk, key).review.slug}")

    page, problems = page_as(**look), []
    page.on("pageerror", lambda error: problems.append((page.url, error.message)))
    for path in paths:
        page.goto(path)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            problems.append((path, "wider than the screen"))
        if page.locator("img[src=x], main b, main i").count():
            problems.append((path, "ran a user's markup"))
        problems += [
            (path, violation["id"], violation["nodes"][0]["html"][:200])
            for violation in Axe().run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
        ]
    assert problems == []
    assert page.locator("h1").evaluate("h1 => getComputedStyle(h1).direction") == "rtl"
