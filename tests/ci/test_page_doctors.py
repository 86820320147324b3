import random

import pytest

from support.web import Web, reply

HEAD = '<!doctype html><html lang="en"><title>T</title><meta name="viewport" content="width=device-width">\n'
LONG = "word " * 60

# For each rule: a body that fails it, and a near one that does not.
RULES = {
    "de46e4": ('<p lang="dutch">x', '<p lang="nl-BE">x'),
    "b4f0c3": (
        '<meta name=viewport content="maximum-scale = 1">',
        '<meta name=viewport content="maximum-scale=5">',
    ),
    "bc659a": ("<meta http-equiv=refresh content=9>", '<meta http-equiv=refresh content="0;url=a">'),
    "bisz58": ("<meta http-equiv=refresh content=99999>", "<meta http-equiv=refresh content=x>"),
    "23a2a8": ("<img src=a>", "<style>p>.x{display:none}</style><p><img class=x src=a>"),
    "59796f": ("<input type=IMAGE>", "<input type=image alt=Go>"),
    "7d6734": ("<svg role=img></svg>", "<svg role=img><title>Dot</title></svg>"),
    "8fc3b6": ("<object data=a.png></object>", "<object data=a.png title=A></object>"),
    "97a4e1": (
        "<button><i hidden>Go</i></button>",
        "<button aria-labelledby=a></button><i id=a hidden>Go</i>",
    ),
    "c487ae": ("<a href=a>&nbsp;</a>", "<a href=a><img alt=Home></a>"),
    "e086e5": ("<label>A</label><input>", "<label>A <input></label>"),
    "m6b1q3": ("<p role=menu><b role=menuitem></b>", "<p role=menu><b role=menuitem>A</b>"),
    "2t702h": ("<details><summary></summary></details>", "<details><summary>A</summary></details>"),
    "ffd0e9": ("<h2></h2>", "<h2 title=A></h2>"),
    "cae760": ("<iframe></iframe>", "<iframe title=A></iframe>"),
    "2ee8b8": ("<button aria-label=Send>Post</button>", '<button aria-label="été now">Été!</button>'),
    "674b10": ("<p role=buton>", '<p role="buton note">'),
    "5f99a7": ("<p aria-lable=a>", "<p aria-live=off>"),
    "6a7281": ("<p aria-busy=yes>", "<p aria-busy=TRUE>"),
    "4e8ab6": ("<p role=switch>A", "<input type=checkbox role=switch>"),
    "5c01ea": ("<p aria-checked=true>", "<button aria-pressed=true>"),
    "kb1m8s": ("<span aria-label=A>", "<nav aria-label=A>"),
    "ff89c9": ("<p role=tab>A", "<div role=tablist aria-owns=t></div><p id=t role=tab>A"),
    "bc4a75": ("<ul><p>A</ul>", "<ul><li>A</ul>"),
    "46ca7f": ('<img alt="" tabindex=0>', '<img alt="">'),
    "307n5z": ("<p role=button><a href=a>A</a>", "<p role=button><a>A</a>"),
    "6cfa84": ("<p aria-hidden=true><input>", "<p aria-hidden=true><input disabled>"),
    "73f2c2": ("<input autocomplete=mail>", '<input autocomplete="billing work email">'),
    "a25f45": ("<table><td headers=h>A</table>", "<table><th id=h>H<td headers=h>A</table>"),
    "d0f69e": ("<table><th>A<th>B<tr><td>1</table>", "<table><th>A<th>B<tr><td colspan=2>1</table>"),
    "24afc2": ('<p style="letter-spacing:1px!important">A', '<p style="letter-spacing:1px">A'),
    "9e45ec": ('<p style="word-spacing:0!important">A', '<p style="word-spacing:.2em!important">A'),
    "78fd32": (f'<p style="line-height:1!important">{LONG}', '<p style="line-height:1!important">A'),
    "b33eff": tuple(
        f"<style>@media (orientation:portrait){{body{{rotate:{turn}}}}}</style>" for turn in ("90deg", "2deg")
    ),
    "afw4f7": tuple(
        f"<style>:root{{--c:#999}}#a{{color:var(--c)}}p{{color:#000{rank}}}</style><p id=a>Text"
        for rank in ("", "!important")
    ),
    "09o5cg": ('<p style="color:#666">Text', '<h1 style="color:#666">Text</h1>'),
    "akn7bn": ('<iframe tabindex=-1 srcdoc="<input>"></iframe>', '<iframe tabindex=-1 srcdoc="A"></iframe>'),
}


def rules_of(result):
    return {finding["rule"] for finding in result["findings"]}


def test_each_rule_tells_a_fault_from_its_near_miss(box):
    pages = {act: [HEAD + body for body in bodies] for act, bodies in RULES.items()}
    pages |= {
        "2779a5": ["<title> </title>", HEAD],
        "b5c3f8": ["<p>", HEAD],
        "bf051a": ["<html lang=eng>", "<html lang=haw>"],
    }
    box.write(
        {f"{act}-{number}.html": page for act, pair in pages.items() for number, page in enumerate(pair)}
    )
    findings = box.json("accessibility-doctor", ".", "--level", "AAA", status=1)["findings"]
    assert {f["file"] for f in findings if f.get("act") == f["file"][:6]} == {
        f"{act}-0.html" for act in pages
    }


def test_linked_style_levels_and_what_cannot_be_told(box):
    box.write(
        {
            "a.html": HEAD + "<link rel=stylesheet href=/css/a.css?v=1>\n<p>Pale",
            "css/a.css": '@import "b.css";',
            "css/b.css": "p{color:silver}",
        }
    )
    (finding,) = box.json("accessibility-doctor", "--html", "a.html", status=1)["findings"]
    assert (finding["act"], finding["line"]) == ("afw4f7", 3) and finding["fix"]
    box.telos("accessibility-doctor", "a.html", "--level", "A")
    box.write({"css/b.css": "p{color:silver;background:url(a.png)}"})
    assert "afw4f7" in str(box.json("accessibility-doctor", "a.html")["cannot_tell"])


def test_signals_are_warnings_where_they_apply(box):
    style = "<style>a{outline:none}nav{animation:spin 1s;width:900px}</style>"
    body = (
        "<nav>"
        + "<a href=a>Link</a>" * 6
        + "</nav><nav></nav><h1>H</h1><canvas></canvas><form><button aria-controls=a>Go"
    )
    box.write({"a.html": HEAD + style + body, "plain.html": HEAD + "<p>Text"})
    expected = (
        "skip_link main_landmark navigation_label focus_visible_style reduced_motion_media responsive_media"
    )
    assert rules_of(box.json("accessibility-doctor", "a.html")) == {
        *expected.split(),
        "canvas_accessible_name",
        "button_type",
        "interactive_state",
    }
    assert box.json("accessibility-doctor", "plain.html")["findings"] == []


@pytest.mark.parametrize("doctor", ["accessibility-doctor", "performance-doctor"])
def test_any_mix_of_markup_and_style_is_read(box, doctor):
    pick = random.Random(1)
    bits = [
        *"{}()[]:;,>+~*\"'\\#. ",
        "/*",
        "@media ",
        "@import ",
        "var(--a)",
        "--a:",
        "color:",
        "url(",
        ":not(",
        ":nth-child(",
        "p",
        "font:",
        "rgb(",
    ]
    bodies = [body for pair in RULES.values() for body in pair]
    for number in range(150):
        style = "".join(pick.choices(bits, k=40))
        box.write(
            {
                f"{number}.html": f"<style>{style}</style><style>p{{{style}}}</style>"
                + "".join(pick.choices(bodies, k=6))
            }
        )
    assert "in 150 pages" in box.json(doctor, ".", status=1)["reason"]


def test_performance_counts_assets_and_takes_budgets(box):
    page = HEAD + '<script defer src=a.js></script><a href="https://example.com/">Out</a>'
    box.write({"a.html": page, "a.js": "let a = 1;\n" * 5000})
    result = box.json("performance-doctor", "a.html")
    assert result["findings"] == [] and result["pages"][0]["total_bytes"] == len(page) + 55000
    assert result["pages"][0]["compressed_bytes"] < 600
    assert rules_of(box.json("performance-doctor", "a.html", "--max-scripts", 0, status=1)) == {
        "script_count_budget"
    }


def test_performance_faults(box):
    head = "<script src=//cdn.test/a.js></script><style>@font-face{src:url(f.woff2)}</style>"
    box.write({"a.html": HEAD + head + "<canvas onclick=f()></canvas><video autoplay></video>"})
    expected = "head_blocking_script_absent external_scripts_absent external_hosts_allowed font_display_swap asset_missing"
    assert rules_of(box.json("performance-doctor", "a.html", status=1)) == {
        *expected.split(),
        "canvas_dimensions",
        "media_dimensions",
        "autoplay_absent",
        "inline_handlers_absent",
    }


def test_a_url_with_its_stylesheet(box):
    with Web() as web:
        web.routes = {
            "/": reply(HEAD + "<link rel=stylesheet href=a.css><p>Pale"),
            "/a.css": reply("p{color:#ccc}"),
        }
        assert "not on the public internet" in box.telos("accessibility-doctor", web.url, status=1).stderr
        assert rules_of(box.json("accessibility-doctor", web.url, "--allow-private", status=1)) == {
            "contrast"
        }


def test_an_allowed_host_is_named_in_any_case(box):
    box.write({"a.html": HEAD + '<script defer src="https://cdn.example.test/a.js"></script>'})
    assert box.json("performance-doctor", "a.html", "--allow-host", "CDN.Example.test")["findings"] == []


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_finding_has_its_line_and_column(box, newline):
    page = HEAD + "<script>\nif (a < b && c) d()\n</script><!--\n-->\n<p\ntitle=x>caf\xe9 &amp; <img src=a>"
    box.write({"a.html": page.replace("\n", newline)})
    (finding,) = box.json("accessibility-doctor", "a.html", status=1)["findings"]
    assert (finding["line"], finding["column"]) == (7, 20)


@pytest.mark.parametrize("selector", ["main [data-a] > b + img", "#m i ~ .x", ":is(main) img.x[src]"])
def test_a_selector_reaches_past_siblings_to_ancestors(box, selector):
    body = "<main id=m><p data-a><i></i><b></b><img class='y x' src=a></main>"
    box.write({"a.html": HEAD + f"<style>{selector} {{display: none}}</style>{body}"})
    assert box.json("accessibility-doctor", "a.html")["findings"] == []


def test_an_unclosed_title_in_a_drawing_hides_nothing(box):
    box.write({"a.html": HEAD + "<svg><title>Dot</svg><img src=a>"})
    assert box.json("accessibility-doctor", "a.html", status=1)["findings"][0]["rule"] == "image_name"


def test_a_hidden_input_needs_no_name_whatever_the_css_says(box):
    style = "<style>input { display: block !important }</style>"
    box.write(
        {"a.html": f"<html lang=en><title>A</title>{style}<input type=HIDDEN role=textbox>\n<input hidden>"}
    )
    found = box.json("accessibility-doctor", "--html", "a.html", status=1)["findings"]
    assert [(f["rule"], f["line"]) for f in found if f["severity"] == "error"] == [
        ("form_controls_labeled", 2)
    ]


def test_what_is_right_once_built_or_served_is_no_error(box):
    page = """<script src=/prefix/app.js defer></script><script src="{{ url }}" defer></script>
        <script src=linked.js blocking=render></script><body><img src=a.png height=20>
        <p hidden><img src=a.png></p><img src=a.png style=position:absolute>
        <img src=/img/gone.png width=1 height=1>"""
    box.write(
        {"site/a.html": page, "site/a.png": "", "site/img/b.png": "", "site/part.html": "{% extends 'a' %}"}
    )
    (box.project / "site/linked.js").symlink_to("../other-package/a.js")
    found = box.json("performance-doctor", "--html", "site", status=1)["findings"]
    assert [f["message"] for f in found if f["severity"] == "error"] == ["/img/gone.png does not exist"]
    assert box.json("accessibility-doctor", "--html", "site/part.html", status=2)["verdict"] == "UNVERIFIABLE"
