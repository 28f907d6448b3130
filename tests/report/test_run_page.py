"""A run's report page, in a real browser."""

import re
from pathlib import Path

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from numfill.storage.digests import file_digest
from support.files import RUN, SAMPLE, headline, load, manifest, save


@pytest.mark.slow
def test_the_page_and_its_filters_on_a_phone(numfill, quick, browser):
    markup = "</p><script>document.title = 'ran'</script><img src=x> It sold 31.1 " + "tons" * 40
    rows = [*load(SAMPLE / "eval.json"), headline(0, news=markup, **{"masked headline": "<i>____"})]
    data = [f"data.eval={save('eval.json', rows)}", "data.test=", "discover.enabled=false"]
    private = "infer.endpoint.base_url=http://me:hunter2@127.0.0.1:1"
    watched = ["postprocess.mode=none", "train.eval_steps=2"]
    printed = numfill("evaluate", *quick, *data, private, *watched).out
    page = Path(printed.split("report: ")[1].strip())
    browser.get(page.resolve().as_uri())

    def find(selector):
        return browser.find_elements(By.CSS_SELECTOR, selector)

    def style(element, name):
        return browser.execute_script(f"return getComputedStyle(arguments[0]).{name}", element)

    def shown(**choices):
        for name, value in choices.items():
            Select(browser.find_element(By.NAME, name)).select_by_value(value)
        return len(find("#mistakes > details:not([hidden])"))

    metrics = load(RUN / "evaluate/metrics.json")
    assert find("h1")[0].text == f"{metrics['accuracy']:.3f} accuracy"
    assert re.fullmatch(r"Run demo, scored on \d{4}-\d\d-\d\d", find("#run")[0].text)
    assert [caption.text for caption in find("figcaption")][-1] == "Validation accuracy"
    assert len(find("figure svg")) == 4
    _, slices, operators = (
        [cell.text for cell in table.find_elements(By.CSS_SELECTOR, "td:first-child")]
        for table in find("table.scores")
    )
    assert ("copy" in slices, "Copy()" in slices, "Copy()" in operators) == (True, False, True)
    for scheme in ("dark", "light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        label_colour = style(find("svg text")[0], "fill")
        assert label_colour == style(find("h1")[0], "color")
        assert label_colour == {"dark": "rgb(255, 255, 255)", "light": "rgb(0, 0, 0)"}[scheme]
    assert shown() == metrics["total"] - metrics["correct"]
    copies = metrics["by_operator"]["Copy"]
    assert 0 < shown(operator="Copy") == copies["total"] - copies["correct"]
    assert 0 < shown(kind="no number") < shown(operator="") < shown(kind="")
    assert find("output")[0].text == f"{shown()} shown"

    shown(kind="")
    find("#mistakes summary")[-1].click()
    assert find(".article")[-1].text == markup
    assert [mark.text for mark in find("#mistakes > :last-child .article .true")] == ["31.1"]
    assert browser.title == "numfill report: demo"
    assert (find("img, i"), browser.get_log("browser")) == ([], [])
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360

    text = page.read_text()
    assert file_digest(Path("eval.json")) in text
    assert f"torch {manifest('train')['versions']['torch']}" in text
    assert "hunter2" not in text
    Path("again.yaml").write_text(find("#recipe")[0].get_attribute("textContent"))
    assert numfill("evaluate", "again.yaml").ran == ["evaluate"]


def test_a_run_with_nothing_to_score_still_has_a_report(numfill, quick):
    numfill("evaluate", *quick, "data.eval=", "data.train=", "train.enabled=false")
    assert "No rows to score" in (RUN / "evaluate/report.html").read_text()
