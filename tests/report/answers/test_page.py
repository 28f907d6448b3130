"""The page of `check` and `predict`, in a real browser."""

from pathlib import Path

from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from support.files import save

MARKUP = "</p><script>document.title = 'ran'</script><img src=x>"
NEWS = f"Bus 14 stopped. {MARKUP} A fire hurt 14 people. He was jailed for six months."


def test_flagged_headlines_come_first_and_the_filters_work(numfill, browser):
    headlines = ["Fire Hurts 14 People", "<i>Fire</i> " + "x" * 99, "Man Jailed for 6 Years"]
    file = save("rows.json", [{"news": NEWS, "headline": each} for each in headlines])
    numfill("check", file, "--ranker-only", "--fix", "--output", "page.html")
    browser.get(Path("page.html").resolve().as_uri())

    def texts(selector):
        return [each.text for each in browser.find_elements(By.CSS_SELECTOR, selector)]

    def shown(**choices):
        for name, value in choices.items():
            Select(browser.find_element(By.NAME, name)).select_by_value(value)
        return texts("article:not([hidden]) h2 small")

    assert texts("h1") == ["1 of 3 headlines flagged"]
    assert shown() == ["row 2", "row 0", "row 1"]
    assert texts("h2 .flagged") + texts("h2 .passed") == ["6", "14"]
    assert texts(".evidence") == ["six", "14"]
    assert texts("blockquote")[1].endswith("A fire hurt 14 people.")
    assert texts(".fix") == ["Fixed: Man Jailed for 6 Months"]
    browser.find_element(By.TAG_NAME, "summary").click()
    assert texts(".article") == [NEWS]
    assert (browser.title, texts("img, i"), browser.get_log("browser")) == ("numfill check", [], [])
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360

    assert shown(state="passed") == ["row 0", "row 1"]
    assert shown(label="unit") == []
    assert shown(state="") == ["row 2"]
    shown(label="")
    browser.find_element(By.NAME, "words").send_keys("HURTS")
    assert (shown(), texts("output")) == (["row 0"], ["1 shown"])


def test_a_guessed_answer_is_marked_as_doubtful(numfill, browser):
    options = ["--news", "A man died.", "--headline", "Crash Kills ___", "--ranker-only"]
    Path("page.html").write_text(numfill("predict", *options, "--format", "html").out, "utf-8")
    browser.get(Path("page.html").resolve().as_uri())
    assert browser.find_element(By.TAG_NAME, "h1").text == "1 of 1 headline doubtful"
    assert browser.find_element(By.CSS_SELECTOR, "h2 .flagged").text.isdecimal()
