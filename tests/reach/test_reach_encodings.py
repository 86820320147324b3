import json
import re

import pytest

from support.box import ROOT
from support.web import reply

RUSSIAN = "Паром отходит от пристани на рассвете, и в тихую погоду переправа занимает около трёх часов."
JAPANESE = "フェリーは夜明けに港を出発します。穏やかな天気なら、島まではおよそ三時間かかります。"
CHINESE = "渡轮在黎明时分离开港口，天气好的时候，到岛上大约需要三个小时。冬天最好提前预订一个房间。"  # noqa: RUF001
KOREAN = "여객선은 새벽에 항구를 떠나며, 날씨가 좋으면 섬까지 세 시간 정도 걸립니다."
FRENCH = (
    "Le bac quitte le port à l'aube, et la traversée dure près de trois heures en été. C'est déjà très tôt."
)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", RUSSIAN),
        ("koi8-r", RUSSIAN),
        ("cp932", JAPANESE),
        ("euc-jp", JAPANESE),
        ("iso-2022-jp", JAPANESE),
        ("gbk", CHINESE),
        ("euc-kr", KOREAN),
        ("cp1252", FRENCH),
        ("utf-8", RUSSIAN),
    ],
)
def test_an_undeclared_encoding_is_guessed(extract, encoding, text):
    script = "<script>" + "var a = 1;\n" * 9000 + "</script>"
    assert extract(f"<html><meta charset=unheard-of>{script}<p>{text}".encode(encoding))["text"] == text
    assert extract(text.encode(encoding))["text"] == text
    assert extract(f"<rss><channel><title>{text}</title></channel></rss>".encode(encoding))["title"] == text


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ("<meta charset=' X-CP1251 '>", "cp1251", "да"),
        ("<meta charset=none><meta charset=csKOI8R>", "koi8-r", "да"),
        ("<body><meta charset=x-mac-ukrainian>", "mac-cyrillic", "да"),
        ("<meta http-equiv=content-type content=\"charset;charset = 'ms932'\">", "cp932", "①"),
        ('<?xml version="1.0" encoding="koi8-r"?><meta charset=cp1251>', "cp1251", "да"),
        ('<?xml version="1.0" encoding="koi8-r"?><html>', "koi8-r", "да"),
        ("<meta charset=unicode>", "utf-8", "да"),
        ("<meta charset=iso88591>", "cp1252", "“x”"),
        # These converters hold the last letter back.
        ("<meta charset=windows-1255>", "cp1255", "שלום"),
        ("<meta charset=windows-1258>", "cp1258", "đi xe"),
    ],
)
def test_labels_mean_what_they_do_in_a_browser(box, declaration, encoding, text):
    (box.project / "a.html").write_bytes(f"{declaration}<p>{text}".encode(encoding))
    assert box.json("reach", "extract", "a.html")["text"] == text


def test_every_label_decodes_as_in_node(box, extract):
    table = (
        (ROOT / "src/formats/html/labels.c").read_text().partition("encodings[] = {")[2].partition("};")[0]
    )
    rows = ["".join(re.findall(r'"([^"]*)"', row)[1:]).split() for row in table.split("},")[:-1]]
    script = """console.log(JSON.stringify(JSON.parse(process.argv[1]).map((labels) => labels.map((label) => {
        try { return new TextDecoder(label).decode(Uint8Array.of(0xc4, 0xe1)); } catch { return null; } }))))"""
    decoded = json.loads(box.run(["node", "-e", script, json.dumps(rows)]).stdout)
    assert len(rows) > 30
    for labels, texts in zip(rows, decoded, strict=True):
        assert len(set(texts) - {None}) <= 1, labels
        if texts[0] and "\ufffd" not in texts[0] and not any("utf" in label for label in labels):
            assert extract(f"<meta charset={labels[0]}><p>".encode() + b"\xc4\xe1")["text"] == texts[0], (
                labels[0]
            )


def test_a_header_decides_only_if_its_label_is_known(web, reach):
    body = "<meta charset=koi8-r><p>да"
    web.routes = {
        "/known": reply(body.encode("cp1251"), content_type='text/html;charset="x-cp1251"'),
        "/unknown": reply(body.encode("koi8-r"), content_type="text/html; charset=none"),
        "/wide": reply(body.encode("utf-16-be"), content_type="text/html; charset=utf-16be"),
    }
    assert [reach("fetch", web.url + path)["text"] for path in list(web.routes)] == ["да"] * 3


def test_broken_utf16_loses_only_the_broken_character(extract):
    assert (
        extract(b"\xff\xfe" + "a😀\ud800b".encode("utf-16-le", "surrogatepass") + b"c")["text"]
        == "a😀\ufffdb\ufffd"
    )
