from urllib.parse import urlsplit

from support.control import grant


def test_the_browser_verbs_refuse_the_dashboard(box, serve):
    url = serve("ui", "--port", "0")["url"]
    grant(box, "T3", "browser.*", "--origins", f"http://{urlsplit(url).netloc}", "--unattended")
    answers = [
        box.json("native-control", "browser", *words, status=None)
        for words in (["navigate", url], ["snapshot"], ["click", "a"], ["close"])
    ]
    assert [answer.get("reason") for answer in answers[1:3]] == ["PROTECTED_TARGET"] * 2
