"""What is kept of manuals and articles."""

import re
from collections import Counter
from pathlib import Path

import pytest

from support.pages import PROSE, SENTENCES, page

DOCS = Path("/usr/share/doc")
POSTGRES = ("postgresql-doc-*/html/{}.html", r'<div class="sect1".*(?=<div class="navfooter")')
PYTHON = ("python3.*/html/library/{}.html", r'<div class="body" role="main">.*(?=<div class="sphinxsidebar")')
GIT = ("git-doc/{}.html", r'<div id="content">.*(?=<div id="footnotes")')


def words(result):
    return Counter(re.findall(r"\w+", result["text"]))


@pytest.mark.parametrize(
    ("package", "name"),
    [
        *[(POSTGRES, name) for name in ("functions-math", "functions-string", "populate")],
        *[(PYTHON, name) for name in ("http.cookies", "mailbox", "unicodedata", "development", "dialog")],
        *[(GIT, name) for name in ("git-checkout", "git-shortlog")],
    ],
)
def test_debians_manuals_lose_nothing_of_their_main_content(extract, package, name):
    pattern, main = package
    html = min(DOCS.glob(pattern.format(name))).read_text()
    flags = ("--format=text", "--max-chars=0")
    wanted = words(extract("<body>" + re.search(main, html, re.S)[0], "--whole", *flags))
    result = extract(html, *flags)
    assert wanted.total() > 100 and not wanted - words(result)
    assert "Show Source" not in result["text"]


@pytest.mark.parametrize(
    ("head", "url"),
    [
        ('<meta name="generator" content="javadoc/ClassWriterImpl">', "https://a.test/List.html"),
        ('<meta name="generator" content="rustdoc">', "https://a.test/struct.Vec.html"),
        ("", "https://a.test/docs/list"),
        ("", "https://a.test/list"),
    ],
)
def test_a_reference_keeps_its_repeated_and_terse_sections(extract, head, url):
    method = """<section id="{0}"><h3>{0}</h3><div class="signature">public <a href="/Int">Int</a> {0}()</div>
        <p>{1} {2}</p><dl class="notes"><dt>Throws:<dd><code><a href="/E">NoSuchElement</a></code><dt>Since:<dd>9</dl></section>"""
    names = ["first", "last", "cookies", "menu", "footer", "share", "size", "clear"]
    methods = "".join(method.format(name, *SENTENCES[:2]) for name in names)
    text = extract(page(f"<h1>List</h1>{PROSE}{methods}", head), "--format=text", "--url", url)["text"]
    assert all(f"public Int {name}()" in text for name in names) and "Careers" not in text
    assert (
        text.count("NoSuchElement")
        == text.count(" ".join(SENTENCES[:2]))
        == text.count("Since:")
        == len(names)
    )


def test_a_news_article_is_its_body(extract):
    around = {
        "caption": "The ferry at the pier on a calm morning in May, as it is seen from the old lighthouse.",
        "teaser": "Why the bridge to the island was never built, and who would have paid for it",
        "author": "The writer has covered the coast for twenty years, and lives in a house on the island.",
        "comment": "I took this ferry last year, and I have to say that it was the best part of the trip.",
    }
    paragraphs = [f"<p>{sentence}</p>" for sentence in SENTENCES]
    paragraphs[2] += f'<figure><img src="a.jpg"><figcaption>{around["caption"]}</figcaption></figure>'
    paragraphs[4] += f'<p>Also read: <a href="/bridge">{around["teaser"]}</a></p><h2>Routes</h2>'
    comments = "".join(f'<div class="comment"><p>{n}. {around["comment"]}</p></div>' for n in range(20))
    html = page(
        f'<article><h1>Island ferry</h1><div class="story">{"".join(paragraphs)}</div>'
        f'<div class="author-bio"><p>{around["author"]}</p></div></article><h2>Comments</h2>{comments}',
        '<meta property="og:type" content="article">',
    )
    result = extract(html, "--format=text")
    assert result["text"] == "\n\n".join([*SENTENCES[:5], "Routes", *SENTENCES[5:]])
    assert result["title"] == "Island ferry"


def test_the_result_says_when_much_was_left_out(box, extract):
    menu = "<nav>" + "".join(f'<li><a href="/{n}">Another page</a>' for n in range(100)) + "</nav>"
    assert 45 <= extract(menu + page(PROSE))["left_out_percent"] <= 50
    assert "left_out_percent" not in extract(page(PROSE)) | extract(menu + page(PROSE), "--whole")
    summary = box.telos("reach", "extract", "-", "--summary", stdin=menu + page(PROSE)).stdout
    assert "% of the page's words" in summary
