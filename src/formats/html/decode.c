/* The one user of iconv and uchardet. */
#include "formats/html/decode.h"

#include <errno.h>
#include <iconv.h>
#include <uchardet/uchardet.h>

#include "base/text/utf16.h"
#include "base/text/utf8.h"
#include "formats/html/labels.h"
#include "formats/html/scan.h"

#define PRESCAN_BYTES 1024 /* a <meta> counts this far, even in the body */
#define GUESS_BYTES (64 * KIB)
#define FLUSH_BYTES 16

/* HTML's "algorithm for extracting a character encoding from a meta element", which also suits a header. */
const char *encoding_of_content_type(struct str content_type)
{
    for (struct str rest = content_type; rest.len; rest = str_from(rest, 1)) {
        if (!str_starts_nocase(rest, STR("charset")))
            continue;
        struct str value = str_trim(str_from(rest, strlen("charset")));
        if (!str_skip(&value, STR("=")))
            continue;
        value = str_trim(value);
        if (!str_skip(&value, STR("\"")))
            str_skip(&value, STR("'"));
        size_t len = 0;
        while (len < value.len && !is_space(value.ptr[len]) && !is_one_of(value.ptr[len], ";,\"'"))
            len++;
        return encoding_of_label(str_slice(value, 0, len));
    }
    return NULL;
}

/* A declaration that could be read as ASCII is not in UTF-16, whatever it says. */
static const char *as_declared_within(const char *encoding)
{
    return starts_with(encoding, "UTF-16") ? "UTF-8" : encoding;
}

const char *encoding_of_xml_declaration(struct str bytes)
{
    struct str declaration = str_trim(bytes);
    if (!str_skip(&declaration, STR("<?xml")))
        return NULL;
    return as_declared_within(
        encoding_of_label(scanned_value(&(struct scanned){ .attributes = declaration }, "encoding")));
}

static const char *encoding_of_meta(struct str html)
{
    struct str rest = html;
    bool in_body = false;
    for (struct scanned scanned; scan_tag(&rest, &scanned);) {
        in_body = in_body || scanned.tag == TAG_BODY;
        if (in_body && scanned.whole.ptr - html.ptr > PRESCAN_BYTES)
            break;
        if (scanned.tag != TAG_META)
            continue;
        const char *encoding = encoding_of_label(scanned_value(&scanned, "charset"));
        if (!encoding && str_eq_nocase(scanned_value(&scanned, "http-equiv"), STR("content-type")))
            encoding = encoding_of_content_type(scanned_value(&scanned, "content"));
        if (encoding)
            return as_declared_within(encoding);
    }
    return NULL;
}

/* The guess is made from the first line that is not plain ASCII, which may follow a long script. */
static const char *guess_encoding(struct arena *arena, struct str bytes)
{
    size_t plain = 0;
    while (plain < bytes.len && (unsigned char)bytes.ptr[plain] < 0x80 && bytes.ptr[plain] != '\033')
        plain++;
    while (plain && is_alpha(bytes.ptr[plain - 1]))
        plain--;
    struct str sample = str_slice(bytes, plain, plain + GUESS_BYTES);
    uchardet_t detector = uchardet_new();
    uchardet_handle_data(detector, sample.ptr, sample.len);
    uchardet_data_end(detector);
    struct str name = str_of(str_dup(arena, str_of(uchardet_get_charset(detector))));
    uchardet_delete(detector);
    if (encoding_of_label(name))
        return encoding_of_label(name);
    return name.len ? name.ptr : "WINDOWS-1252";
}

/* A converter holds a letter back until it knows that no accent follows. */
static void flush(iconv_t converter, struct buf *out)
{
    size_t room = FLUSH_BYTES;
    char *to = buf_reserve(out, room);
    iconv(converter, NULL, NULL, &to, &room);
    out->len = (size_t)(to - out->ptr);
}

static struct str convert(struct arena *arena, struct str bytes, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return bytes;
    struct buf out = { arena };
    for (char *in = (char *)bytes.ptr; bytes.len;) {
        size_t room = bytes.len * 2 + FLUSH_BYTES;
        char *to = buf_reserve(&out, room);
        bool bad = iconv(converter, &in, &bytes.len, &to, &room) == (size_t)-1 && errno != E2BIG;
        out.len = (size_t)(to - out.ptr);
        if (bad && bytes.len) {
            flush(converter, &out);
            utf8_add(&out, UTF8_REPLACEMENT);
            in++;
            bytes.len--;
        }
    }
    flush(converter, &out);
    iconv_close(converter);
    return buf_str(&out);
}

struct str text_decode(struct arena *arena, struct str bytes, const char *encoding)
{
    if (str_skip(&bytes, STR("\xef\xbb\xbf")))
        return bytes;
    enum utf16_order order = utf16_skip_mark(&bytes);
    if (!order && starts_with(encoding, "UTF-16"))
        order = equal(encoding, "UTF-16BE") ? UTF16_BIG : UTF16_LITTLE;
    if (order) {
        struct buf out = { arena };
        if (utf16_convert(&out, bytes, order).len)
            utf8_add(&out, UTF8_REPLACEMENT);
        return buf_str(&out);
    }
    /* ISO-2022-JP is all ASCII, and shows itself by its escapes. */
    if (!encoding && (!utf8_valid(bytes) || str_contains(bytes, STR("\033$"))))
        encoding = guess_encoding(arena, bytes);
    return !encoding || equal(encoding, "UTF-8") ? bytes : convert(arena, bytes, encoding);
}

struct str html_decode(struct arena *arena, struct str bytes, const char *content_type)
{
    const char *encoding = encoding_of_content_type(str_of(content_type));
    encoding = encoding ? encoding : encoding_of_meta(bytes);
    return text_decode(arena, bytes, encoding ? encoding : encoding_of_xml_declaration(bytes));
}
