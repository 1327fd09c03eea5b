"""The pages, in a real browser."""

import os
import shutil

import pytest

from tests.report.reading import AWKWARD, AWKWARD_SETS, KINDS

WIDTHS = {"laptop": 1280, "phone": 375}
# Each figure's fault, if it has one: nothing in it, text outside it, or text on other text.
FAULTS = """() => [...document.querySelectorAll("figure")].flatMap((figure) => {
  const title = figure.querySelector("h3").textContent;
  const svg = [...figure.querySelectorAll("svg")].find((one) => one.checkVisibility());
  if (!svg) return figure.querySelector("tbody tr") ? [] : [`${title}: empty`];
  const frame = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")]
    .map((t) => [t.textContent, t.getBoundingClientRect()]);
  const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
  return texts.length < 3 ? [`${title}: empty`] : texts.flatMap(([text, box], at) => [
    ...(shared(box, frame, "left", "right") < box.width - 2 ? [`${title}: ${text} is cut`] : []),
    ...texts.slice(0, at)
      .filter(([, other]) => shared(box, other, "left", "right") > 1)
      .filter(([, other]) => shared(box, other, "top", "bottom") > 2)
      .map(([other]) => `${title}: ${text} on ${other}`),
  ]);
})"""


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def tab(browser):
    """A tab that fails its test on any message, dialog or request for more than the page."""
    tab, complaints = browser.new_page(), []
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda what: complaints.append(str(what)))
    tab.on("request", lambda ask: ask.is_navigation_request() or complaints.append(ask.url))
    yield tab
    tab.close()
    assert [what for what in complaints if not what.startswith("data:")] == []


def column(tab, number):
    return tab.locator(f"#view tbody tr:not([hidden]) td:nth-child({number})").all_text_contents()


@pytest.mark.parametrize("kind", KINDS)
def test_pages_are_legible_at_both_widths(tab, pages, kind):
    tab.goto(pages[kind].as_uri())
    for width in WIDTHS.values():
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.locator("figure svg").count() >= 4
        assert tab.evaluate(FAULTS) == []
        assert tab.evaluate("document.documentElement.scrollWidth") <= width


def test_a_table_sorts_as_numbers_and_as_text(tab, pages):
    tab.goto(pages["ranking"].as_uri())
    genes = column(tab, 2)
    tab.click("#view th:has-text('Degree')")
    degrees = list(map(int, column(tab, 4)))
    assert degrees == sorted(degrees)
    assert degrees[-1] >= 10
    tab.click("#view th:has-text('Degree')")
    assert list(map(int, column(tab, 4))) == degrees[::-1]
    tab.click("#view th:has-text('Gene')")
    plain = [gene for gene in column(tab, 2) if gene not in AWKWARD]
    assert plain == sorted(plain)
    tab.click("#view th:has-text('Rank')")
    assert column(tab, 2) == genes


def test_a_table_filters(tab, pages):
    tab.goto(pages["ranking"].as_uri())
    genes = column(tab, 2)
    tab.fill("#view input", genes[50].lower())
    assert column(tab, 2) == [genes[50]]
    assert tab.text_content("#view output") == "1 of 100 rows"
    tab.fill("#view input", "")
    assert column(tab, 2) == genes


def test_sets_switch_from_the_picker_and_from_the_overview(tab, pages, ranking):
    best = ranking.table(top=100).groupby("set")["gene"].agg(list)
    tab.goto(pages["ranking"].as_uri())
    assert tab.locator("#set option").all_text_contents() == ranking.labels.sets.tolist()
    for name in [*ranking.labels.sets[1:], ranking.labels.sets[0]]:
        tab.select_option("#set", label=name)
        assert column(tab, 2) == best[name]
        assert best[name][0] in tab.locator("#view svg >> nth=0 >> text").all_text_contents()
        assert tab.evaluate(FAULTS) == []
    tab.click("#section-1 th:has-text('Best score')")
    tab.get_by_role("button", name=AWKWARD_SETS[1]).click()
    assert column(tab, 2) == best[AWKWARD_SETS[1]]
    assert tab.locator("#set option:checked").text_content() == AWKWARD_SETS[1]


def test_a_row_lights_its_gene_in_both_pictures(tab, pages):
    tab.goto(pages["ranking"].as_uri())
    tab.hover("#view tbody tr >> nth=0")
    for picture in tab.locator("#view svg").all():
        lit = picture.locator("g.lit text").all_text_contents()
        assert column(tab, 2)[0] in lit
        assert len(lit) < picture.locator("g text").count()
