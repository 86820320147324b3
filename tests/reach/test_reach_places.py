"""Going to one place of a page: fragments, `find`, links within the page, and the pages of a PDF."""

import pytest

from support.mcp import Mcp
from support.pages import PROSE, page
from support.web import reply

URL = "https://a.test/docs/ferry"
MANUAL = page(f"""<h1>Île ferry</h1>{PROSE}<p><a href="#fares">Fares</a> and <a href="{URL}#old">more</a> for you</p>
    <section id="fares"><h2>Fares</h2><p>Children ride for
    <b>half</b> the <a href="/price-list">usual</a> fare.</p></section>
    <p><a name="old"></a></p><h2>Old boats<span><a id="sold" href="#sold">#</a></span></h2><p>They are sold <span id="mid">each</span> spring.</p>
    <ul><li>One<li id="café">Two</ul><table><tr><th>Who<th>Fare<tr><td>Adult<td>12<tr><td><a id="dog">Dog</a><td>3</table>
    <pre>first()\n\n<span id="L3">third(argv[0])</span></pre><h2 id="user-content-end">End</h2><p>ÜBER all.</p>""")


@pytest.mark.parametrize(
    ("fragment", "start"),
    [
        ("fares", "## Fares"),
        ("fares:~:text=half", "## Fares"),
        ("old", "## Old boats"),
        ("sold", "## Old boats"),
        ("mid", "They are sold"),
        ("caf%C3%A9", "- Two"),
        ("dog", "| Dog | 3 |"),
        ("L3", "third("),
        ("end", "## End"),
    ],
)
def test_a_fragment_starts_there(extract, fragment, start):
    result = extract(MANUAL, "--url", f"{URL}#{fragment}")
    assert result["text"].startswith(start)
    assert extract(MANUAL, "--url", URL)["text"][result["offset"] :] == result["text"]


def test_a_fragment_that_is_missing_or_outside_the_main_content(extract):
    missing = extract(MANUAL, "--url", f"{URL}#nowhere")
    assert missing["text"].startswith("# Île") and "no such #fragment" in missing["note"]
    footer = extract(MANUAL.replace("<footer>", '<footer id="legal">'), "--url", f"{URL}#legal")
    assert footer["text"].startswith("Copyright") and footer["mode"] == "whole"
    assert extract(MANUAL, "--url", f"{URL}#fares", "--offset", 0)["text"].startswith("# Île")


def test_a_fragment_in_plain_text(extract):
    text = "one\ntwo\n## Set it up\nfour\n"
    assert extract(text, "--url", f"{URL}#L2-L3")["text"] == text[4:]
    assert extract(text, "--url", f"{URL}#set-it-up")["text"] == text[8:]


def test_a_fragment_outlives_a_redirect_and_is_not_sent(web, reach):
    web.routes = {
        "/old": reply("", 301, location="/docs/new"),
        "/moved": reply("", 301, location="/docs/new#old"),
        "/docs/new": reply(MANUAL, content_type="text/html"),
    }
    assert reach("fetch", f"{web.url}/old#fares")["text"].startswith("## Fares")
    assert reach("fetch", f"{web.url}/moved#fares")["text"].startswith("## Old boats")
    assert not any("#" in path for path in web.paths)


def test_links_within_the_page_stay_short(extract):
    assert (
        "[Fares](#fares) and [more](#old)" in extract(MANUAL, "--url", f"{URL}#fares", "--offset", 0)["text"]
    )
    elsewhere = '<base href="/docs/"><a href="#a">x</a> <a href="fer#b">y</a>'
    assert (
        extract(elsewhere, "--url", URL)["text"]
        == "[x](https://a.test/docs/#a) [y](https://a.test/docs/fer#b)"
    )


@pytest.mark.parametrize(
    ("wanted", "heading", "passage"),
    [
        ("FOR half the usual fare", "## Fares", "Children ride"),
        ("old boats", "## Old boats", "They are sold"),
        ("argv[0]", "## Old boats", "```\nfirst()\n\nthird"),
        ("über", "## End", "ÜBER all."),
    ],
)
def test_find_gives_the_passages_with_some_text(extract, wanted, heading, passage):
    result = extract(MANUAL, "--url", URL, "--find", wanted)
    offset = extract(MANUAL, "--url", URL)["text"].index(passage)
    assert result["matches"] == 1 and result["text"].startswith(f"[offset {offset}] {heading}\n{passage}")


def test_find_says_when_nothing_has_the_text(extract):
    for wanted in ("price-list", "Careers"):
        result = extract(MANUAL, "--url", URL, "--find", wanted)
        assert (result["matches"], result["text"]) == (0, "") and "`whole`" in result["note"]
    assert extract(MANUAL, "--find", "Careers", "--whole")["matches"] == 1
    assert "at most" in extract(MANUAL, "--find", "x" * 501, status=2)


def test_find_reads_on_and_sees_words_across_lines(extract):
    text, offset, shown = "".join(f"línea {n} has a wrapped\nphrase.\n" for n in range(300)), 0, ""
    while offset is not None:
        result = extract(text, "--find", "Wrapped phrase", "--max-chars", 4000, "--offset", offset)
        assert len(result["text"]) <= 4000
        shown, offset = shown + result["text"], result.get("next_offset")
    assert [shown.count(f"línea {n} ") for n in range(300)] == [1] * 300


def test_find_over_mcp(box, web, policy):
    policy(private_hosts=[web.host])
    web.routes["/docs/a"] = reply(MANUAL, content_type="text/html")
    with Mcp(box) as mcp:
        text = mcp.call("telos_reach_fetch", url=f"{web.url}/docs/a", find="sold each")["content"][0]["text"]
    assert "They are sold" in text and "Children" not in text


def pdf(*pages):
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for text in pages:
        stream = f"BT /F 12 Tf 9 50 Td ({text})Tj ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 99]/Contents {len(objects) + 2} 0 R{font}>>"
        )
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream ")
    body = "".join(f"{n} 0 obj{entry}endobj\n" for n, entry in enumerate(objects, 1))
    return f"%PDF-1.1\n{body}trailer<</Root 1 0 R>>".encode()


def test_a_pdf_has_page_marks(extract):
    document = pdf("Timetable", "", "Fares")
    result = extract(document)
    assert (result["text"], result["page_count"]) == (
        "[Page 1]\n\nTimetable\n\n[Page 2]\n\n[Page 3]\n\nFares",
        3,
    )
    assert extract(document, "--url", f"{URL}.pdf#zoom=50&page=3")["text"] == "[Page 3]\n\nFares"
    assert extract(document, "--find", "fares")["text"].endswith("[Page 3]\nFares")
    assert extract(pdf("", ""))["obstacle"] == "blank"
