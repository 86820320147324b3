import gzip
import json
import random

import pytest

from support.box import SANITIZED
from support.pages import PROSE, SENTENCES, page


def test_an_article_loses_its_menus_and_keeps_its_metadata(extract):
    head = (
        '<meta name="author" content="The desk"><link rel="alternate" type="application/rss+xml" href="/f">'
    )
    html = page(f"<article><h1>Island ferry</h1>{PROSE}</article>", head)
    result = extract(html, "--url", "https://news.test/a/b")
    assert result["text"] == "\n\n".join(["# Island ferry", *SENTENCES])
    assert (result["title"], result["author"], result["mode"]) == ("Island ferry", "The desk", "main")
    assert result["feeds"] == ["https://news.test/f"] and result["untrusted"]
    assert extract(html, "--url", "https://news.test/a/b") == result
    whole = extract(html, "--whole", "--format", "text")
    assert whole["mode"] == "whole" and "Careers" in whole["text"] and "Copyright" in whole["text"]


def test_every_post_of_a_forum_is_kept(extract):
    posts = "".join(
        f'<div class="post comment"><a class="user" href="/u/{n}">user{n}</a><div class="body">{text}</div></div>'
        for n, text in enumerate(SENTENCES)
    )
    text = extract(page(f"<h1>Island ferry</h1>{posts}"))["text"]
    assert all(sentence in text for sentence in SENTENCES) and "Careers" not in text


def test_a_long_manual_keeps_its_terse_passages(extract):
    section = """<h2>Topic {0}</h2><p>{1} It is part {0}.</p><pre>tool --part {0}</pre>
        <dl><dt>-x{0}</dt><dt>--no-x{0}</dt><dd>Off{0}</dd></dl><div><div><span>Added in v{0}.</span></div></div>"""
    sections = "".join(section.format(n, " ".join(SENTENCES[:6])) for n in range(15))
    html = f"<nav><a href=/>Careers</a></nav><h1>tool</h1>{sections}{PROSE}<footer>Copyright</footer>"
    text = extract(html, "--max-chars=0")["text"]
    assert [n for n in range(15) if f"Off{n}" not in text or f"Added in v{n}." not in text] == []
    assert "Careers" not in text and "Copyright" not in text


def test_documentation_keeps_its_code_tables_and_headings(extract):
    parts = "<h2>Booking</h2><p>Call it so:</p><pre>book(2)</pre><h2>Fares</h2><table><tr><th>Who<th>Fare<tr><td>Adult<td>12</table>"
    text = extract(
        page(
            f"<h1>Island ferry</h1>{PROSE}{parts}<p>Fares are in the local currency, and include the harbour tax.</p>"
        )
    )["text"]
    assert "## Booking\n\nCall it so:\n\n```\nbook(2)\n```\n\n## Fares" in text and "| Adult | 12 |" in text


def test_samples_in_one_pre_do_not_run_together(extract):
    html = '<pre><code class="language-js">a();</code><code class="language-ts">b();</code></pre>'
    assert extract(html)["text"] == "```js\na();\nb();\n```"
    assert extract("<pre><code>a</code><code>();</code></pre>")["text"] == "```\na();\n```"


def test_streamed_text_in_hidden_elements_is_kept(extract):
    html = page("<p>Loading</p>").replace(
        "</body>", f'<div hidden id="S:0"><h1>Island ferry</h1>{PROSE}</div>'
    )
    assert all(sentence in extract(html)["text"] for sentence in SENTENCES)


def test_a_product_that_exists_only_as_data(extract):
    data = json.dumps({"@type": "Product", "description": SENTENCES[0]})
    result = extract(f'<script type="application/ld+json">{data}</script><div id="app"></div>')
    assert (result["mode"], result["text"]) == ("data", SENTENCES[0])


def test_a_small_page_loses_only_its_furniture(extract):
    text = extract(page('<h1>Files</h1><ul><li><a href="https://a.test/">a.txt</a></ul><p>OK'))["text"]
    assert text == "# Files\n\n- [a.txt](https://a.test/)\n\nOK"


def test_no_other_program_is_needed(box):
    result = box.json("reach", "extract", "-", stdin=page(PROSE), env={"PATH": "/nonexistent"})
    assert SENTENCES[0] in result["text"]


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<base href="/docs/"><a href="../a b(1)">x</a>', "[x](https://site.test/a%20b%281%29)"),
        (
            '<a href="javascript:go()">x</a> <img alt="A map" src="m.png">',
            "x ![A map](https://site.test/p/m.png)",
        ),
        ("<p>Run <code>ls *</code> now, <b>twice </b>over</p>", "Run `ls *` now, **twice** over"),
        (
            '<pre><code class="language-py">if a:\n    b("```")\n\nc</code></pre>',
            '````py\nif a:\n    b("```")\n\nc\n````',
        ),
        (
            '<ol start="9"><li>a<ul><li>b</ul><li><p>c</p><pre> d</pre></ol>',
            "9. a\n   - b\n10. c\n\n    ```\n     d\n    ```",
        ),
        ("<blockquote><p>a<p>b<br>c</blockquote>d", "> a\n>\n> b  \n> c\n\nd"),
        (
            "<table><tr><th colspan=2>H<tr><td rowspan=2>a|b<td><ul><li>x<li>y</ul><tr><td>z</table>",
            "| H |  |\n| --- | --- |\n| a\\|b | - x<br>- y |\n|  | z |",
        ),
        (
            "<p># no &lt;b&gt; [x](y) *z* snake_case<p>1. one",
            "\\# no \\<b> \\[x\\](y) \\*z\\* snake_case\n\n1\\. one",
        ),
        ('<h2>Use<a href="#use">¶</a></h2><p>a\x1b[2Jb', "## Use\n\na\ufffd\\[2Jb"),
        ("<noscript><iframe src=x></noscript><iframe/>after", "after"),
        ("<script><!-- <script> </script> x </script><svg><text>no</text></svg>yes", "yes"),
    ],
)
def test_markdown(extract, html, markdown):
    assert extract(f"<body>{html}", "--whole", "--url", "https://site.test/p/q")["text"] == markdown


@pytest.mark.parametrize(
    ("html", "obstacle"),
    [
        ('<div id="root"></div><script src="app.js"></script>', "script"),
        ("<noscript>Please enable JavaScript.</noscript><script>go()</script>", "script"),
        ('<form><label>Name</label><input type="password"></form>', "login"),
        ("<title>Just a moment...</title><p>Verify you are human</p>", "bot_check"),
        ('<meta http-equiv="refresh" content="0; url=/new">', "redirect"),
        ("<html><body></body></html>", "blank"),
        ("<p>Short, but all there is.</p>", None),
    ],
)
def test_an_empty_result_says_why(extract, html, obstacle):
    result = extract(html)
    assert result.get("obstacle") == obstacle and ("advice" in result) == bool(obstacle)


def test_long_text_is_read_on_by_offset(extract):
    text, offset = "".join(f"línea {n} 漢字\n" for n in range(4000)), 0
    assert len(extract(text)["text"]) <= 20000
    parts = []
    while offset is not None:
        result = extract(text, "--offset", offset, "--max-chars", 25000)
        parts.append(result["text"])
        offset = result.get("next_offset")
    assert len(parts) == 3 and "".join(parts) == text == extract(text, "--max-chars", 0)["text"]
    assert "past the end" in extract(text, "--offset", len(text) + 1, status=2)


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ('<meta charset="ISO-8859-1">', "cp1252", "café “x”"),
        ("<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'>", "cp932", "日本語"),
        ("<meta charset=koi8-r>", "koi8-r", "привет"),
        ('<meta charset="latin1">', "utf-8-sig", "café"),
        ("", "utf-16", "café"),
    ],
)
def test_declared_encodings(extract, declaration, encoding, text):
    assert extract(f"<html>{declaration}\r\n<p>{text}".encode(encoding))["text"] == text


def test_limits_and_what_is_not_text(extract):
    assert "nests elements" in extract("<div>" * 100000, status=2)
    assert extract("<div>" * 2000 + "deep")["text"] == "deep"
    assert "unpacks to more" in extract(gzip.compress(bytes(60 << 20), 1), status=2)
    assert "damaged" in extract(gzip.compress(b"<p>" * 999)[:-12], status=2)
    assert "not text" in extract(b"\x89PNG\r\n\x1a\n\0\0", status=2)
    assert extract('{"a": [1]}')["data"] == {"a": [1]}


def test_pdf(box, extract):
    pdf = b"""%PDF-1.1
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj 2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 99]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj
4 0 obj<</Length 36>>stream
BT /F 12 Tf 9 50 Td (Timetable)Tj ET
endstream endobj
trailer<</Root 1 0 R>>"""
    assert extract(pdf)["text"] == "Timetable"
    assert (
        "poppler"
        in box.telos("reach", "extract", "-", stdin=pdf, env={"PATH": "/nonexistent"}, status=2).stderr
    )


def test_seeded_tag_soup_loses_no_word(extract):
    rng = random.Random(7)
    names = "div p a b em li ul ol table tr td th pre code h2 blockquote span br main".split()  # noqa: SIM905
    for _ in range(8 if SANITIZED else 30):
        tags = (f"<{rng.choice(['', '', '/'])}{rng.choice(names)} href=x> w{n}w " for n in range(200))
        html = "<body>" + "".join(tags)
        text = extract(html, "--whole", "--max-chars", 0)["text"]
        assert [n for n in range(200) if f"w{n}w" not in text] == [], html
        assert extract(html)["text"]


RSS = """
<?xml version="1.0" encoding="ISO-8859-1"?><rss xmlns:d="http://purl.org/dc/elements/1.1/"><channel>
<title>Caf&eacute; & bar</title><item><title><![CDATA[Thé & co]]></title><guid>https://a.test/1</guid>
<pubDate>Tue, 3 Jun 03 9:39 EDT</pubDate><description>&lt;b>Bold&lt;/b></description></item>
<item><link>/2</link><d:date>2004-01-01T10:00:00+01:00</d:date></item></channel></rss>"""
ATOM = """<a:feed xmlns:a="http://www.w3.org/2005/Atom" xml:base="https://b.test/x/"><a:entry>
<a:title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">An <b>entry</b></div></a:title>
<a:link rel="edit" href="no"/><a:link href="1"/><a:updated>2005-07-31T12:29:29Z</a:updated></a:entry></a:feed>"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/">
<channel><title>T</title></channel><item><title>a &lt;b&gt; tag</title><link>https://c.test/</link></item></rdf:RDF>"""
JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "items": [{"id": "1", "title": "J", "url": "/j", "date_published": "2020-01-01T00:00:00-07:00"}],
}


@pytest.mark.parametrize(
    ("feed", "items"),
    [
        (
            RSS.encode("latin-1"),
            [
                ("Thé & co", "https://a.test/1", "2003-06-03T13:39:00Z"),
                (None, "https://a.test/2", "2004-01-01T09:00:00Z"),
            ],
        ),
        (ATOM, [("An entry", "https://b.test/x/1", "2005-07-31T12:29:29Z")]),
        (RDF, [("a <b> tag", "https://c.test/", None)]),
        (json.dumps(JSON_FEED), [("J", "https://a.test/j", "2020-01-01T07:00:00Z")]),
    ],
)
def test_feeds(extract, feed, items):
    result = extract(feed, "--url", "https://a.test/feed")
    assert [(item["title"], item["link"], item["date"]) for item in result["items"]] == items
    assert all(link in result["text"] for _, link, _ in items)


def test_sitemaps_and_broken_xml(extract):
    entry = '<url><loc> https://a.test/?a=1&amp;b </loc><i:loc xmlns:i="urn:images">no</i:loc></url>'
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entry}</urlset>'
    assert extract(gzip.compress(sitemap.encode()))["urls"] == ["https://a.test/?a=1&b"]
    assert "broken at line 2" in extract("<rss>\n<channel></rss>", status=2)
    assert "nests more" in extract("<rss>" + "<a>" * 999, status=2)


def test_text_in_two_elements_does_not_join_into_a_tag(extract):
    assert extract("<p>a &lt;<span>script>b</span> &lt; c")["text"] == r"a \<script>b < c"


def test_text_and_attributes_survive_the_parser_whole(extract):
    html = (
        "<body><pre>\r\none\r\n  two &amp three</pre><p>caf\xe9 &copy; \U0001f600 \U00040000 <!-- x -->end"
        "<table>stray<tr><td>cell</table><b><a HREF='/a?b' href=/second>link<p>again</a></b>"
        "<p><a href='/c?d=1&amp;e'>other</a>"
    )
    text = extract(html, "--whole", "--url", "https://a.test/")["text"]
    assert "```\none\n  two & three\n```" in text and "caf\xe9 \xa9 \U0001f600 \U00040000 end" in text
    assert text.index("stray") < text.index("cell") and text.count("(https://a.test/a?b)") == 2
    assert "[other](https://a.test/c?d=1&e)" in text


def test_a_character_reference_cannot_multiply_text(extract):
    assert extract("<body><p>once " + "&#x40000;" * 50, "--whole")["text"] == "once"


def test_a_tag_that_the_parser_ignores_joins_no_words(extract):
    html = "<body><b>one</b> </div><b>two</b><td> <b>three</b> </li> </p>four"
    assert extract(html, "--format", "text")["text"] == "one two three\n\nfour"


def test_a_feed_with_undeclared_prefixes(extract):
    feed = """<rss xmlns:d="http://purl.org/dc/elements/1.1/"><channel><item><itunes:title>No</itunes:title>
        <title x:y="1">Yes</title><dc:date>2004-01-01T10:00:00Z</dc:date><d:creator>Desk</d:creator></item></channel></rss>"""
    (item,) = extract(feed)["items"]
    assert (item["title"], item["date"], item["author"]) == ("Yes", "2004-01-01T10:00:00Z", "Desk")
    assert "broken at line 2" in extract(feed.replace("</item>", ""), status=2)
