import gzip
import json
import time

import pytest

from support.limits import GIB, KIB, MIB, both_sides, capped, release_only
from support.web import Web, reply

pytestmark = release_only
slow = pytest.mark.slow


@pytest.fixture
def web(box):
    with Web() as web:
        settings = {"delay_ms": 0, "private_hosts": [web.host], "bases": {"wikipedia": web.url}}
        box.write({".config/telos/policy.yml": json.dumps({"reach": settings})}, box.home)
        yield web


@pytest.fixture
def fetch(box, web):
    def run(route, path="/page"):
        web.routes[path] = route
        return capped(box, "reach", "fetch", web.url + path, "--fresh")

    return run


def after(seconds, answer):
    return lambda _: time.sleep(seconds) or answer


@pytest.mark.parametrize(
    ("limit", "content", "refusal"),
    [
        (50 * MIB, lambda size: b"a" * size, "50 MiB"),
        (50 * MIB, lambda size: gzip.compress(b"a" * size, 1), "unpacks to more than 50 MiB"),
        (32 * MIB, lambda size: b"<p>a".ljust(size), "larger than 32 MiB"),
        (5000, lambda depth: b"<div>" * depth, "more than 5000 deep"),
        (256, lambda depth: b"<rss>" * depth + b"</rss>" * depth, "more than 256 deep"),
        (2_000_000, lambda count: b"<rss>" + b"<a/>" * (count - 1) + b"</rss>", "2000000 nodes"),
    ],
    ids=["file", "gzip", "html", "html depth", "xml depth", "xml nodes"],
)
def test_a_saved_file(box, limit, content, refusal):
    def attempt(size):
        box.write({"saved": content(size)})
        return capped(box, "reach", "extract", "saved")

    both_sides(limit, attempt, refusal)


@pytest.mark.parametrize(
    ("start", "link", "end"),
    [
        ("<body>", "<p><a href=x>a</a>", ""),
        ("<rss><channel>", "<item><link>x</link></item>", "</channel></rss>"),
        ("<urlset>", "<url><loc>x</loc></url>", "</urlset>"),
    ],
    ids=["page", "feed", "sitemap"],
)
def test_links_that_are_made_absolute(box, start, link, end):
    base = "https://a.test/".ljust(8 * KIB - 1, "a") + "/"
    for count in (4096, 4097):
        box.write({"saved": start + link * count + end})
        text = capped(box, "reach", "extract", "saved", "--url", base, "--whole", "--max-chars", "0")["text"]
        assert text.count(base) == 4096


def test_a_long_xml_base_is_not_read_again_for_every_item(box):
    items = "<item><link>x</link></item>" * 50_000
    box.write({"saved": f"<rss xml:base='https://a.test/{'a' * 100_000}/'><channel>{items}</channel></rss>"})
    assert capped(box, "reach", "extract", "saved")["kind"] == "rss"


def test_copies_of_a_long_link_count_towards_memory(box):
    box.write({"a.html": f"<p><a href=/{'a' * 100_000}>" + "<p>x" * 100_000})
    assert "too tangled" in capped(box, "reach", "extract", "a.html", memory=2 * GIB)


def tangled(paragraphs):
    """Each paragraph opens every unclosed element again."""
    return "<p>" + "".join(f"<font id={n}>" for n in range(1000)) + "<p>x" * paragraphs


@pytest.mark.parametrize(
    ("content", "within", "past"),
    [
        (tangled, 100, 10_000),
        pytest.param(lambda count: "<div>" * 5000 + "<hr>" * count, 1000, 5_000_000, marks=slow),
    ],
    ids=["memory", "time"],
)
def test_the_cost_of_parsing(box, content, within, past):
    box.write({"within.html": content(within), "past.html": content(past)})
    assert capped(box, "reach", "extract", "within.html")["kind"] == "html"
    assert "too tangled" in capped(box, "reach", "extract", "past.html", memory=2 * GIB)


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_a_body(fetch, encoding):
    def attempt(size):
        body = gzip.compress(b"a" * size, 1) if encoding == "gzip" else b"a" * size
        return fetch(reply(body, content_type="text/plain", content_encoding=encoding))

    both_sides(20 * MIB, attempt, "limit of 20 MiB")


def test_the_body_of_an_error_is_cut(fetch):
    assert [fetch(reply("a" * size, 404))["fetches"][-1]["bytes"] for size in (MIB, MIB + 1)] == [MIB, MIB]


def test_headers(fetch):
    def attempt(size):
        head = b"HTTP/1.1 200 OK\r\n" + (b"a: ".ljust(KIB - 2, b"b") + b"\r\n") * 255 + b"c: "
        return fetch(
            lambda handler: handler.wfile.write(head.ljust(size - 4, b"d") + b"\r\n\r\nText") and None
        )

    both_sides(256 * KIB, attempt, "headers are longer than 256 KiB")


def test_redirects(fetch, web):
    web.routes |= {f"/{n}": reply("", 302, location=f"/{n - 1}") for n in range(1, 7)} | {
        "/0": reply("<p>End")
    }
    both_sides(5, lambda count: fetch(web.routes[f"/{count}"], f"/{count}"), "more than 5 times")


def test_an_address(fetch, web):
    both_sides(16 * KIB, lambda size: fetch(reply("<p>a"), "/".ljust(size - len(web.url), "a")), "16 KiB")


def test_a_query(box, web):
    web.routes["/w/api.php"] = reply({"query": {"search": []}})
    both_sides(4 * KIB, lambda size: capped(box, "reach", "api", "wikipedia", "search", "a" * size), "4 KiB")


def test_robots_txt_is_cut(box, fetch, web):
    def attempt(size):
        box.sh("rm -rf ~/.cache")
        web.routes["/robots.txt"] = reply("User-agent: *\n#".ljust(size - 12) + "\nDisallow: /")
        return fetch(reply("<p>a"))

    assert "robots.txt forbids" in attempt(512 * KIB)
    assert attempt(512 * KIB + 1)["text"] == "a"


@pytest.fixture
def crawl(box, web):
    def run(*options):
        web.requests.clear()
        return capped(box, "reach", "site", web.url, "--fresh", *options, timeout=120)

    web.routes |= {"/": reply("<p>a"), "/robots.txt": reply(f"Sitemap: {web.url}/map")}
    return run


def listing(root, entry, paths):
    return f"<{root}>{''.join(f'<{entry}><loc>{path}</loc></{entry}>' for path in paths)}</{root}>"


def test_a_sitemap(crawl, web):
    def attempt(size):
        web.routes["/map"] = reply(listing("urlset", "url", ["/"]).ljust(size))
        return crawl()

    both_sides(50 * MIB, attempt, "limit of 50 MiB")


def test_the_number_of_sitemaps(crawl, web):
    for count in (50, 51):
        web.routes["/map"] = reply(listing("sitemapindex", "sitemap", (f"/map{n}" for n in range(count - 1))))
        crawl()
        assert sum(path.startswith("/map") for path in web.paths) == 50


def test_the_addresses_that_a_crawl_keeps(crawl, web):
    """A forbidden address costs none of the budget, so the crawl comes to each one that it kept."""
    web.routes["/robots.txt"] = reply("User-agent: *\nDisallow: /p")
    for count, left in ((1040, 0), (1041, 1)):
        web.routes["/"] = reply("".join(f"<a href=/p{n}>a</a>" for n in range(count - 1)))
        result = crawl("--pages", "2")
        assert (result["skipped_count"], result["unvisited_count"]) == (1039, left)


@pytest.mark.parametrize(
    ("options", "within", "past"), [(["--max-seconds", "2"], 0, 3), pytest.param([], 15, 59, marks=slow)]
)
def test_the_time_of_a_crawl(box, crawl, web, options, within, past):
    web.routes |= {"/": reply("<a href=/a>a</a>"), "/a": reply("<p>a")}
    for delay in (within, past):
        box.sh("rm -rf ~/.cache ~/.local/state/telos/reach")
        web.routes["/robots.txt"] = reply(f"User-agent: *\nCrawl-delay: {delay}")
        assert ("the time ran out" in str(crawl("--pages", "2", *options))) == (delay == past)


@slow
def test_the_time_of_a_request(fetch):
    assert fetch(after(18, reply("<p>a")))["text"] == "a"
    assert "did not finish in time" in fetch(after(22, reply("<p>a")))


@slow
def test_the_pause_that_a_host_may_ask_for(box, web):
    def attempt(seconds):
        web.routes["/a"] = [reply("", 429, retry_after=seconds), reply("<p>a")]
        return capped(box, "reach", "fetch", f"{web.url}/a", "--fresh", timeout=120)

    both_sides(60, attempt, "asks for a pause")


@slow
def test_the_pause_that_a_service_may_ask_for(box, web):
    def attempt(seconds):
        web.routes["/w/api.php"] = [reply({}, 429, retry_after=seconds), reply({})]
        return capped(box, "reach", "api", "wikipedia", "search", "a")

    both_sides(20, attempt, "rate limit is reached")


@slow
def test_the_time_for_a_pdf(box):
    def attempt(seconds):
        box.write({"bin/pdftotext": f"#!/bin/sh\nsleep {seconds}; echo Text", "a.pdf": "%PDF-"})
        (box.project / "bin/pdftotext").chmod(0o755)
        return capped(box, "reach", "extract", "a.pdf", env={"PATH": f"{box.project}/bin:{box.env['PATH']}"})

    assert attempt(28)["text"] == "Text" and "takes too long" in attempt(32)
