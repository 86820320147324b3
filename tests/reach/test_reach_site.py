import gzip
import itertools
import json
import random
import threading

from protego import Protego

from support.box import SANITIZED
from support.web import reply


def linking(*targets, head=""):
    return reply(
        f"{head}<p>{'A page of some length. ' * 20}</p>" + "".join(f'<a href="{to}">x</a>' for to in targets)
    )


def robots(text, **headers):
    return reply(text, content_type="text/plain", **headers)


def test_a_crawl_follows_links_feeds_and_sitemaps_once_each(web, other, reach):
    feed = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    web.routes = {
        "/robots.txt": robots(f"User-agent: *\nDisallow: /closed\nSitemap: {web.url}/index.xml"),
        "/": linking(
            "/a",
            "/a#part",
            "./a",
            "/closed",
            "/moved",
            "/logo.png",
            other.url,
            '/no" rel="nofollow',
            head=feed,
        ),
        "/a": linking("/", "/b"),
        "/b": linking("/too-deep"),
        "/moved": reply("", 301, location="/a"),
        "/feed": reply("<rss><channel><item><link>/post</link></item></channel></rss>"),
        "/post": linking("/hidden", head='<meta name="robots" content="noindex, nofollow">'),
        "/index.xml": reply("<sitemapindex><sitemap><loc>/map.gz</loc></sitemap></sitemapindex>"),
        "/map.gz": reply(gzip.compress(f"<urlset><url><loc>{web.url}/listed</loc></url></urlset>".encode())),
        "/listed": linking(),
    }
    result = reach("site", web.url, "--depth", 2)
    assert sorted(web.paths) == sorted(web.routes.keys() - {"/robots.txt"}) and not other.requests
    pages = {page["url"].removeprefix(web.url): page for page in result["pages"]}
    assert pages.keys() == {"/", "/a", "/b", "/feed", "/post", "/listed"} and len(pages["/b"]["text"]) > 400
    assert "Disallow: /closed" in result["skipped"][0]["reason"]


def test_the_budget_and_pages_to_a_file(box, web, reach):
    web.routes["/"] = lambda handler: linking(*(f"{handler.path}?{n}" for n in range(3)))
    result = reach("site", web.url, "--depth", 9, "--pages", 5, "--out", "pages.jsonl")
    lines = (box.project / "pages.jsonl").read_text().splitlines()
    assert len({json.loads(line)["url"] for line in lines}) == len(web.paths) == 5
    assert result["unvisited_count"] == 11 and "budget" in result["stopped"][0]
    assert "File exists" in reach("site", web.url, "--out", "pages.jsonl", status=2)


def test_hosts_are_read_at_the_same_time(web, other, reach):
    both = threading.Barrier(2, timeout=15)

    def meet(_):
        both.wait()
        return linking()

    web.routes["/"] = other.routes["/"] = meet
    assert [page["status"] for page in reach("site", web.url, other.url, "--allow-private")["pages"]] == [
        200,
        200,
    ]


def test_crawl_delay_holds_across_calls(web, reach):
    web.routes = {
        "/robots.txt": robots("User-agent: telos\nCrawl-delay: 0.3"),
        "/": linking("/a"),
        "/a": linking(),
    }
    reach("site", web.url)
    reach("fetch", web.url + "/?again")
    gaps = [later.at - earlier.at for earlier, later in itertools.pairwise(web.requests)]
    assert len(gaps) == 3 and min(gaps) >= 0.29


def test_a_long_crawl_delay_is_reported(web, reach):
    web.routes["/robots.txt"] = robots("User-agent: *\nCrawl-delay: 3600")
    assert "Crawl-delay" in reach("site", web.url, status=1) and not web.paths


def test_an_unavailable_robots_file_forbids_everything(web, reach):
    web.routes = {"/robots.txt": robots("User-agent: *\nAllow: /", status=500), "/": linking()}
    assert "forbids everything" in reach("fetch", web.url, status=1) and not web.paths


def test_a_start_that_loops_is_an_error(web, reach):
    web.routes["/"] = reply("", 302, location="/")
    assert "redirects" in reach("site", web.url, status=2) and web.paths == ["/"]


def test_a_bot_check_ends_the_crawl(web, reach):
    web.routes = {"/": linking("/a", "/b"), "/a": reply("", 403, cf_mitigated="challenge")}
    assert "bot check" in reach("site", web.url)["stopped"][0] and web.paths == ["/", "/a"]


def test_robots_rules_agree_with_protego(web, reach):
    rng = random.Random(9309)

    def path(pieces):
        return "/" + "".join(rng.choices(pieces, k=rng.randint(1, 4)))

    plain, forbidden = ["a", "b", "A", "x/", ".c", "?q=1", "%C3%A9"], 0
    for _ in range(4 if SANITIZED else 20):
        lines = []
        for agent in rng.choices(["*", "*", "Telos", "otherbot"], k=3):
            lines.append(f"User-agent: {agent}")
            for _ in range(rng.randint(2, 8)):
                rule = path([*plain[:3], *plain, "*", "*", "é"]) + rng.choice(["", "", "$"])
                lines.append(
                    f"{rng.choice(['Allow', 'Disallow', 'disallow'])}: {rule}{rng.choice(['', ' # why'])}"
                )
        text = rng.choice(["\n", "\r\n"]).join(lines)
        paths = {found for _ in range(30) if (found := path(plain)).count("?") < 2}
        web.routes, web.requests = {"/robots.txt": robots(text, cache_control="no-store")}, []
        reach("site", *(web.url + each for each in paths), "--pages", 99, status=None)
        allowed = {each for each in paths if Protego.parse(text).can_fetch(web.url + each, "telos")}
        assert set(web.paths) == allowed, text
        forbidden += len(paths - allowed)
    assert forbidden > 3
