"""Sorting, choosing a set, and zooming."""

import pytest
from playwright.sync_api import expect

from tests.report.browser.using import column, downloaded, figure
from tests.report.reading import AWKWARD, AWKWARD_SETS


def test_a_table_sorts_as_numbers_and_as_text(tab, show):
    show("ranking")
    table = figure(tab, "The best 100")
    genes = column(table, "Gene")

    def sorted_by(heading):
        table.locator("th").get_by_text(heading, exact=True).click()
        return column(table, heading)

    degrees = list(map(int, sorted_by("Partners")))
    assert degrees == sorted(degrees)
    assert degrees[-1] >= 10
    assert list(map(int, sorted_by("Partners"))) == degrees[::-1]
    plain = [gene for gene in sorted_by("Gene") if gene not in AWKWARD]
    assert plain == sorted(plain)
    sorted_by("Rank")
    assert column(table, "Gene") == genes


def test_the_set_is_in_every_title_and_survives_a_reload_and_back(tab, show, ranking):
    best = ranking.table(top=100).groupby("set")["gene"].agg(list)

    def is_on_show(name):
        expect(tab.locator("h2 .set")).to_have_text(f" · {name}")
        assert all(title.endswith(name) for title in tab.locator(".view h3").all_text_contents())
        assert tab.locator("#set option:checked").text_content() == name
        assert tab.title().startswith(name)
        assert column(figure(tab, "The best 100"), "Gene") == best[name]
        assert best[name][0] in tab.locator(".view svg text").all_text_contents()

    show("ranking")
    is_on_show(AWKWARD_SETS[0])
    figure(tab, "Overview").get_by_role("link", name=AWKWARD_SETS[1]).click()
    is_on_show(AWKWARD_SETS[1])
    tab.select_option("#set", label=AWKWARD_SETS[2])
    tab.get_by_role("link", name="Checks on the method").click()
    assert figure(tab, "Do hubs come first?").is_visible()
    tab.reload()
    is_on_show(AWKWARD_SETS[2])
    for name in AWKWARD_SETS[1::-1]:
        tab.go_back()
        is_on_show(name)
    tab.select_option("#set", label="fifth")
    file = downloaded(figure(tab, "The best 100"), "CSV")
    assert file.suggested_filename == "The_best_100_candidates_fifth.csv"


def test_a_row_lights_its_gene_in_the_picture(tab, show):
    show("ranking")
    table, picture = figure(tab, "The best 100"), figure(tab, "Why they came first")
    table.locator("tbody tr").first.hover()
    lit = picture.locator("g.lit text").all_text_contents()
    assert column(table, "Gene")[0] in lit
    assert len(lit) < picture.locator("g text").count()


def test_a_network_zooms_pans_and_fits_again(tab, show):
    show("posterior")
    picture = figure(tab, "The significant edges")
    svg, node = picture.locator("svg").first, picture.locator("g").first
    svg.scroll_into_view_if_needed()
    before, whole = node.bounding_box(), svg.get_attribute("viewBox")
    x, y = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
    tab.mouse.dblclick(x, y)
    zoomed = node.bounding_box()
    assert zoomed["width"] == pytest.approx(1.5 * before["width"], rel=0.02)
    assert zoomed["x"] + zoomed["width"] / 2 == pytest.approx(x, abs=2)
    tab.mouse.down()
    tab.mouse.move(x + 30, y - 20)
    tab.mouse.up()
    moved = node.bounding_box()
    assert (moved["x"] - zoomed["x"], moved["y"] - zoomed["y"]) == pytest.approx((30, -20), abs=1)
    picture.get_by_role("button", name="Fit").click()
    assert svg.get_attribute("viewBox") == whole
