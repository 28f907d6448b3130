"""The served page, in a real browser at a phone's width."""

import base64
from pathlib import Path

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from support.stories import PARAGRAPHS, pdf_file, word_file


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        """It waits until one is shown."""
        wait = WebDriverWait(self.browser, 60, 0.02)
        return wait.until(lambda _: next(iter(self.shown(selector)), None))

    def shown(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].filter(e => e.offsetParent)"
        return self.browser.execute_script(script, selector)

    def texts(self, selector):
        return [each.text for each in self.shown(selector)]

    def value(self, name):
        return self.find(f"[name={name}]").get_property("value")

    def ask(self, news, headline):
        # The driver cannot type an emoji.
        self.browser.execute_script(
            "arguments[0].value = arguments[1]", self.find("[name=news]"), news
        )
        self.find("[name=headline]").clear()
        self.find("[name=headline]").send_keys(headline, Keys.ENTER)

    def press(self, *keys):
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)


@pytest.fixture
def page(browser, server):
    browser.get(f"http://127.0.0.1:{server.port}")
    return Page(browser)


def test_the_example_is_checked_and_fixed_by_keyboard(page):
    page.find("[name=example]").send_keys(Keys.ENTER)
    assert page.find("#result h2").text == "✗ 1 of 2 numbers flagged"
    assert page.texts(".story .evidence") == ["six"]
    assert "not months" in page.find("[data-finding]").text
    page.press(Keys.TAB, Keys.ENTER)
    assert page.texts("[aria-pressed=true]") == page.texts(".story .evidence") == ["14"]
    page.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    assert page.find("#result h2").text == "✓ All 2 numbers are supported"
    assert page.value("headline") == "Ferry Fire Hurts 14, Shuts Route for 6 Weeks"
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= 360


def test_a_blank_is_filled_with_its_alternatives(page):
    page.ask(" ".join(PARAGRAPHS), "Repairs to Cost £____K")
    answers = {page.find(".headline button").text, *page.texts(".others button")}
    assert len(answers) == 3 and {"48.7", "49"} < answers
    assert page.texts(".story .evidence") == ["48,700"]
    page.find("[name=headline]").send_keys("!")
    assert page.texts("#result *") == []


def test_users_text_stays_text(page):
    markup = "<img src=x onerror=\"document.title='ran'\"></div><script>alert(1)</script>"
    news, headline = f"🔥🔥 {markup} A fire hurt 14 people.", f'Fire "Hurts" 41 {markup}'
    page.ask(news, headline)
    assert page.find(".story").text == news
    assert (page.texts(".story .evidence"), page.texts(".headline")) == (["14"], [headline])
    assert page.find(".fix button").get_attribute("data-headline") == headline.replace("41", "14")
    assert (page.browser.title, page.shown("img")) == ("numfill", [])


def test_an_error_keeps_the_text(page):
    page.ask("N/A", "Fire Hurts 41")
    assert page.find("#error").text.startswith("Error: the article is just 'N/A'")
    Path("scan.pdf").write_bytes(pdf_file([]))
    page.find("[name=file]").send_keys(str(Path("scan.pdf").resolve()))
    assert "scanned" in page.find("#error").text
    assert (page.value("news"), page.value("headline")) == ("N/A", "Fire Hurts 41")


def test_a_dropped_file_becomes_the_story(page):
    script = """
        const dataTransfer = new DataTransfer();
        const bytes = Uint8Array.from(atob(arguments[0]), (each) => each.charCodeAt(0));
        dataTransfer.items.add(new File([bytes], "story.docx"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        document.querySelector("[name=headline]").dispatchEvent(new Event("input"));
        return document.querySelector("#status:has(progress)").textContent;
    """
    meanwhile = page.browser.execute_script(script, base64.b64encode(word_file()).decode())
    assert "Reading the file" in meanwhile
    assert page.find("#status:not(:has(progress))").text == "Read story.docx."
    assert page.value("news") == "\n\n".join(PARAGRAPHS)
