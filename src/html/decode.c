#include "html/decode.h"

#include <errno.h>
#include <iconv.h>

#include "base/utf8.h"
#include "html/scan.h"

/* Labels that the WHATWG Encoding Standard gives another meaning than iconv does. */
static const char *const web_labels[][2] = {
    { "UTF-8", "utf-8 utf8 unicode-1-1-utf-8 utf-7" },
    { "WINDOWS-1252", "iso-8859-1 iso8859-1 iso_8859-1 latin1 l1 ascii us-ascii x-user-defined" },
    { "WINDOWS-1254", "iso-8859-9 latin5" },
    { "CP874", "tis-620 iso-8859-11 windows-874" },
    { "ISO-8859-8", "iso-8859-8-i" },
    { "CP932", "shift_jis shift-jis sjis x-sjis ms_kanji windows-31j" },
    { "GB18030", "gb2312 gbk x-gbk chinese" },
    { "CP949", "euc-kr ks_c_5601-1987 korean windows-949" },
    { "BIG5-HKSCS", "big5 x-x-big5" },
    { "UTF-16LE", "utf-16 unicode" },
};

struct str charset_of(struct str content_type)
{
    while (content_type.len && !str_starts_nocase(content_type, STR("charset")))
        content_type = str_from(content_type, 1);
    struct str rest = str_from(content_type, strlen("charset"));
    while (rest.len && is_one_of(*rest.ptr, " =\"'"))
        rest = str_from(rest, 1);
    size_t len = 0;
    while (len < rest.len && !is_one_of(rest.ptr[len], " ;,\"'"))
        len++;
    return str_slice(rest, 0, len);
}

static const char *iconv_name(struct arena *arena, struct str label)
{
    const char *name = str_lower(arena, str_trim(label));
    for (size_t i = 0; i < ARRAY_SIZE(web_labels); i++)
        if (among(name, web_labels[i][1]))
            return web_labels[i][0];
    return *name && !strchr(name, '/') ? name : "UTF-8";
}

struct str text_decode(struct arena *arena, struct str bytes, struct str label)
{
    const char *name = str_skip(&bytes, STR("\xef\xbb\xbf")) ? "UTF-8"
                       : str_skip(&bytes, STR("\xff\xfe"))   ? "UTF-16LE"
                       : str_skip(&bytes, STR("\xfe\xff"))   ? "UTF-16BE"
                                                             : iconv_name(arena, label);
    if (equal(name, "UTF-8"))
        return bytes;
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return bytes;
    struct buf out = { arena };
    for (char *in = (char *)bytes.ptr; bytes.len;) {
        size_t room = bytes.len * 2 + 16;
        char *to = buf_reserve(&out, room);
        bool bad = iconv(converter, &in, &bytes.len, &to, &room) == (size_t)-1 && errno != E2BIG;
        out.len = (size_t)(to - out.ptr);
        if (bad && bytes.len) {
            utf8_add(&out, UTF8_REPLACEMENT);
            in++;
            bytes.len--;
        }
    }
    iconv_close(converter);
    return buf_str(&out);
}

static struct str declared_in_page(struct str html)
{
    for (struct scanned scanned; scan_tag(&html, &scanned) && scanned.tag != TAG_BODY;) {
        if (scanned.tag != TAG_META)
            continue;
        struct str label = scanned_value(&scanned, "charset");
        if (str_eq_nocase(scanned_value(&scanned, "http-equiv"), STR("content-type")))
            label = charset_of(scanned.attributes);
        /* What could be read as ASCII this far is not UTF-16. */
        if (label.len)
            return str_starts_nocase(label, STR("utf-16")) ? STR("utf-8") : label;
    }
    return STR("");
}

struct str html_decode(struct arena *arena, struct str bytes, const char *content_type)
{
    struct str label = charset_of(str_of(content_type));
    return text_decode(arena, bytes, label.len ? label : declared_in_page(bytes));
}
