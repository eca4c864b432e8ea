"""Exported lessons, as a student meets them in headless Chromium."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from desktop import until

# For each lesson and question: "@7" clicks that address, "!Text" presses that choice, and anything else is typed.
ANSWERS = json.loads((Path(__file__).parents[1] / "lesson-answers.json").read_text())
MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!-- %1 %2 & '"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-background-networking", "disable-component-update"):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as chromium:
        yield chromium


class Page:
    def __init__(self, browser, program):
        self.browser = browser
        self.program = program

    def export(self, *arguments):
        command = [self.program.path.with_name("stridescope"), *arguments, "--export", "lesson.html"]
        return subprocess.run(command, cwd=self.program.folder, capture_output=True, text=True, timeout=600)

    def open(self, *arguments, warning=""):
        done = self.export(*arguments)
        assert (done.returncode, done.stderr) == (0, warning)
        self.resize(1280)
        self.browser.get((self.program.folder / "lesson.html").as_uri())

    def session(self, lines, pages):
        session = {"format": "stridescope-session", "version": 1, "lines": lines, "pages": pages}
        (self.program.folder / "own.stridescope").write_text(json.dumps(session))
        return "own.stridescope"

    def resize(self, width, media="screen"):
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media})

    def all(self, selector, within=None):
        """The elements that are on show."""
        script = (
            "return [...(arguments[1] ?? document).querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
        )
        return self.browser.execute_script(script, selector, within)

    def one(self, selector, within=None):
        [found] = self.all(selector, within)
        return found

    def text(self):
        return self.browser.execute_script("return document.body.innerText")

    def give(self, form, answer):
        """Returns the verdict."""
        if answer[0] in "@!":
            [button] = [each for each in self.all("button", form) if each.get_attribute("value") == answer[1:]]
            button.click()
        else:
            field = self.one("input", form)
            field.clear()
            field.send_keys(answer, Keys.ENTER)
        return form.find_element(By.CLASS_NAME, "verdict").text

    def wrong_answer(self, form, right):
        """One that is given in the same way as the right one, if there is such."""
        others = [each.get_attribute("value") for each in self.all("button[value]", form)]
        others = [value for value in others if value != right[1:]]
        return right[0] + others[0] if right[0] in "@!" and others else "-12345"


@pytest.fixture
def page(browser, program):
    yield Page(browser, program)
    # A request or a script that the page's policy blocks would be logged, as an error in our script would.
    assert browser.get_log("browser") == []


@pytest.mark.parametrize("lesson", range(1, len(ANSWERS) + 1))
def test_each_lesson_is_answered_wrongly_and_rightly(page, lesson):
    page.open("--lesson", str(lesson))
    answers = ANSWERS[lesson - 1]
    for width, errs in ((1280, True), (390, False)):
        page.resize(width)
        for form, answer in zip(page.all("form"), answers, strict=True):
            section = form.find_element(By.XPATH, "..")
            if errs:
                assert re.fullmatch("✗ .*Try again.", page.give(form, page.wrong_answer(form, answer)))
            assert not page.all(".answer, figure", section)
            assert page.give(form, answer) == "✓ Right."
            assert page.all(".answer", section)
        count = len(answers)
        assert page.one("#score output").text == f"{count} of {count} right, {0 if errs else count} at the first try."
        assert all(page.all("figure svg, .failure", section) for section in page.all("section:not(#score)"))
        assert page.browser.execute_script("return document.documentElement.scrollWidth") <= width
        page.one("#score button").click()


def test_a_walk_is_stepped_and_played(page):
    view = {"line": 1, "tab": "steps", "step": 1}
    long_walk = {"line": 2, "tab": "steps", "step": 777}
    lines = ["x = arange(100, 160, 10).reshape(2, 3).T", "y = zeros(100, 100)"]
    page.open(page.session(lines, [{"view": view}, {"view": long_walk}]))
    figure, long_figure = page.all("figure")

    def shows(label, equation):
        drawn = page.browser.execute_script("return arguments[0].querySelector('.wide').textContent", figure)
        return page.one("output", figure).text == label and equation in drawn.replace("\n", "")

    assert shows("step 1 of 0…5", "x[0,1] = 130")
    page.one("input", figure).send_keys(Keys.RIGHT)
    until(lambda: shows("step 2 of 0…5", "x[1,0] = 110"))
    page.one("button", figure).click()
    until(lambda: shows("step 5 of 0…5", "x[2,1] = 150") and page.one("button", figure).text == "Play")
    assert page.one("input", long_figure).get_attribute("max") == "63"
    assert page.one("output", long_figure).text == "step 777 of 0…9,999"


def test_guesses_are_judged_as_in_the_window(page):
    def question(line, kind):
        return {"view": {"line": line, "cell": [0, 0]}, "question": {"kind": kind}, "hint": "Think *hard*."}

    lines = ["t = zeros(3, 2).T", "third = (ones(1, 1) / 3).to(float16)", "n = t / 0", "k = full((1, 1), -1024)"]
    kinds = [(1, "shape"), (1, "strides"), (2, "value"), (3, "value"), (4, "value")]
    page.open(page.session(lines, [question(*each) for each in kinds]))
    shape, strides, third, nan, count = page.all("form")
    for form, guesses in (
        (shape, ["(2,3)", "2, 3", "[2, 3]", "2 3"]),
        (third, ["0.3332", "3.333e-1", "0.333"]),
        (nan, ["NaN"]),
        (count, ["−1024", "-1,024"]),
    ):
        for guess in guesses:
            assert page.give(form, guess) == "✓ Right.", guess
            page.one("#score button").click()
    assert page.give(third, "0.3334") == "✗ Not 0.3334. Try again."
    assert "counts bytes" in page.give(strides, "4, 8")
    assert page.give(shape, "two").startswith("Type a number")
    assert page.give(shape, "2, 3") == "✓ Right."

    assert "Think hard." not in page.text()
    page.one("summary", strides).click()
    assert "Think hard." in page.text()
    page.one("#page-2 .solution > summary").click()
    until(lambda: not page.one("input", strides).is_enabled())
    assert page.one("#score output").text == "1 of 5 right, 1 at the first try."


def test_markup_stays_text_and_failures_are_shown(page):
    choices = [{"text": MARKUP, "remark": MARKUP}, {"text": "b" + MARKUP, "right": True}]
    question = {"kind": "choice", "prompt": MARKUP, "explanation": MARKUP, "choices": choices}
    text = (
        f"{MARKUP}\n\n![picture](http://localhost/a.png) [words](http://localhost/)\n\n|a|\n|-|\n|<b>|\n\n    {MARKUP}"
    )
    pages = [
        {"title": MARKUP, "text": text, "hint": MARKUP, "try": MARKUP, "view": {"line": 1}, "question": question},
        {"title": MARKUP, "view": {"line": 1, "tab": "steps", "inspector": True}},
        {"view": {"line": 2}, "question": {"kind": "strides"}},
    ]
    session = page.session(["x = name_axes(ones(2), '</script><b>') # <b>", "y = x + missing"], pages)
    page.open(session, warning="stridescope: The question cannot be asked on page 3. The web page says why.\n")
    form = page.one("form")
    assert MARKUP in page.give(form, "!" + MARKUP)
    assert page.give(form, "!b" + MARKUP) == "✓ Right."
    page.one("#page-2 input").send_keys(Keys.RIGHT)
    until(lambda: page.one("#page-2 output").text == "step 1 of 0…1")
    assert page.browser.title == page.one("h1").text == page.one("#page-2 h2").text == MARKUP
    assert not page.browser.find_elements(By.CSS_SELECTOR, "img, a, b")
    assert len(page.browser.find_elements(By.TAG_NAME, "script")) == 1
    assert "[image] words" in page.text()
    assert "missing" in page.all("#page-3 .failure")[-1].text


def test_markdown_keeps_its_meaning(page):
    text = (
        "_really_\n\n- outer\n  1. inner\n\n> quoted\n\n---\n\n"
        + "|n" * 7
        + "|\n"
        + "|--:" * 7
        + "|\n"
        + "|123456" * 7
        + "|"
    )
    page.open(page.session(["x = zeros(0)"], [{"text": text, "view": {"tab": "steps"}}]))
    page.resize(390)
    assert page.one("em").text == "really"
    assert page.one("blockquote").text == "quoted"
    assert page.all("hr")
    assert page.one("ol li").rect["x"] > page.one("ul li").rect["x"]
    assert [cell.get_attribute("textContent") for cell in page.all("th")] == ["n"] * 7
    assert page.all("td")[0].rect["height"] < 1.5 * page.all("th")[0].rect["height"]
    assert page.all("td")[0].value_of_css_property("text-align") == "right"
    assert "no steps" in page.one(".narrow").get_attribute("textContent")


def test_it_prints_as_a_worksheet(page):
    page.open("--lesson", "3")
    page.give(page.all("form")[0], ANSWERS[2][0])
    page.resize(700, "print")
    assert len(page.all(".prompt")) == len(ANSWERS[2])
    assert page.all(".name")
    assert page.all("figure svg")
    assert not page.all(".answer, .solution figure, .hint, .verdict, .transport, #score")


def test_a_session_without_pages_or_with_too_many_is_refused(page):
    for pages, words in (([], "no pages"), ([{}] * 101, "takes 100")):
        done = page.export(page.session(["x = ones(2)"], pages))
        assert done.returncode == 2
        assert words in done.stderr
        assert not (page.program.folder / "lesson.html").exists()
