"""Open every page of the built site in Chromium, from loopback."""

import os
import re
import shutil
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
SITE = Path(os.environ.get("FHSVM_SITE", ROOT / "_build" / "html"))
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [TOC["root"], *(page["file"] for part in TOC["parts"] for page in part["chapters"])]
PHONE = {"width": 390, "height": 844}

UNFOLD = """() => {
  document.querySelectorAll('article details').forEach(fold => fold.open = true);
  document.querySelectorAll('.toggle-hidden').forEach(e => e.classList.remove('toggle-hidden'));
}"""
# MathJax reports a syntax error in an merror, but sets an unknown command as red text.
BAD_MATHS = """() => [...document.querySelectorAll('article .math')]
  .filter(e => !e.querySelector('mjx-container') || e.querySelector('mjx-merror, [style*=red]'))
  .map(e => e.textContent)"""
PROSE = """() => {
  const article = document.querySelector('article').cloneNode(true);
  article.querySelectorAll('pre, code, script, style, .math, table').forEach(e => e.remove());
  return article.textContent;
}"""
RAW_MARKUP = r"\$[^$\n]*[\\_^][^$\n]*\$|\$\$|\\[a-z]{2,}|:::|\{(eq|ref|numref|cite:.|prf:ref)\}"


def need(condition, message):
    if not condition:
        (pytest.fail if os.environ.get("FHSVM_REQUIRE_BROWSER") else pytest.skip)(message)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def origin():
    need((SITE / "index.html").exists(), "the site is not built: run `make book`")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    need(program, "the browser test needs Chromium (on Debian: apt-get install chromium)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


def visit(browser, origin, address):
    """Load a page at a phone's width. A request that would leave loopback is noted and stopped."""
    page = browser.new_page(viewport=PHONE)
    page.set_default_timeout(120_000)
    seen = SimpleNamespace(page=page, outside=[], errors=[], loaded=[])

    def stop(route):
        seen.outside.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(origin), stop)
    page.on("pageerror", lambda error: seen.errors.append(str(error)))
    page.on("console", lambda m: m.type == "error" and seen.errors.append((m.text, m.location)))
    page.on("response", lambda response: seen.loaded.append(response.url.removeprefix(origin)))
    page.goto(origin + address)
    page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
    page.evaluate(UNFOLD)
    page.evaluate("async () => { await document.fonts.ready; }")
    return seen


@pytest.fixture(scope="module", params=PAGES)
def seen(request, browser, origin):
    seen = visit(browser, origin, f"{request.param}.html")
    seen.file = SITE / f"{request.param}.html"
    yield seen
    seen.page.close()


@cache
def anchors(file):
    return {tag["id"] for tag in BeautifulSoup(file.read_text(), "html.parser").select("[id]")}


def test_no_outside_request_and_no_error(seen):
    assert seen.outside == []
    assert seen.errors == []


def test_all_maths_and_markup_is_rendered(seen):
    assert seen.page.evaluate(BAD_MATHS) == []
    assert [found[0] for found in re.finditer(RAW_MARKUP, seen.page.evaluate(PROSE))] == []


def test_no_link_within_the_site_is_broken(seen, origin):
    broken = []
    for link in set(seen.page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)")):
        if link.startswith(origin):
            parts = urlsplit(link)
            file, anchor = SITE / unquote(parts.path[1:]), unquote(parts.fragment)
            if not file.is_file() or (anchor and anchor not in anchors(file)):
                broken.append(link)
    assert broken == []


def test_every_figure_loads_and_has_alt_text(seen):
    script = "images => images.map(image => [image.alt, image.naturalWidth])"
    for alt, width in seen.page.eval_on_selector_all("article img", script):
        assert width > 0, alt
        assert len(alt.split()) >= 4, alt  # Sphinx falls back on the file's name


def test_the_page_does_not_scroll_sideways_on_a_phone(seen):
    assert seen.page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_page_weighs_under_3_mb(seen):
    """Its HTML and pictures; the theme and MathJax are fetched once for the whole site."""
    own = {urlsplit(url).path for url in seen.loaded if not url.startswith(("_static/", "data:"))}
    assert sum((SITE / unquote(path)).stat().st_size for path in own) < 3e6


def test_each_slider_changes_its_picture_from_the_keyboard(seen):
    for slider in seen.page.locator(".fh-slider").all():
        handle, image = slider.get_by_role("slider"), slider.locator("img")
        assert handle.get_attribute("aria-label")
        pictures, words = set(), []
        for key in ["Home", *["ArrowRight"] * int(handle.get_attribute("max"))]:
            handle.press(key)
            image.evaluate("image => image.decode()")
            pictures.add(image.get_attribute("src"))
            words.append(slider.locator("output").text_content())
        assert len(pictures) > 1
        assert len(set(words)) == len(words)


def test_an_appendix_numbers_its_figures_by_its_letter(origin):
    page = BeautifulSoup((SITE / "chapters/appendix/fast-grid.html").read_text(), "html.parser")
    assert page.select_one("article h1 .section-number").text.strip() == "D."
    assert page.select_one("article h2 .section-number").text.strip() == "D.1."
    assert page.select_one("figure .caption-number").text.strip() == "Figure D.1"


def test_the_book_has_at_least_six_sliders(origin):
    pages = [(SITE / f"{page}.html").read_text() for page in PAGES]
    assert sum(page.count('class="fh-slider"') for page in pages) >= 6


def test_search_finds_the_chapter_on_the_dual(browser, origin):
    seen = visit(browser, origin, f"{TOC['root']}.html")
    seen.page.keyboard.press("Control+k")
    seen.page.keyboard.type("Lagrangian")
    seen.page.keyboard.press("Enter")
    seen.page.wait_for_url("**/search.html*")
    result = seen.page.locator("#search-results a[href*='03-dual']").first
    expect(result).to_be_visible(timeout=60_000)
    assert (seen.outside, seen.errors) == ([], [])
