#include "base/text/encoding.h"

#include <nettle/base16.h>

#include "base/buf.h"
#include <nettle/base64.h>

void hex_write(char *out, struct str bytes)
{
    base16_encode_update(out, bytes.len, (const uint8_t *)bytes.ptr);
    out[bytes.len * 2] = '\0';
}

char *hex_encode(struct arena *arena, struct str bytes)
{
    char *text = arena_bytes(arena, bytes.len * 2 + 1);
    hex_write(text, bytes);
    return text;
}

bool hex_decode(struct arena *arena, struct str text, struct str *out)
{
    struct base16_decode_ctx decoder;
    base16_decode_init(&decoder);
    size_t len = BASE16_DECODE_LENGTH(text.len);
    uint8_t *bytes = arena_alloc(arena, len + 1, 1);
    if (!base16_decode_update(&decoder, &len, bytes, text.len, text.ptr) || len * 2 != text.len)
        return false;
    *out = (struct str){ (const char *)bytes, len };
    return true;
}

char *base64_encode(struct arena *arena, struct str bytes, enum base64_form form)
{
    struct base64_encode_ctx encoder;
    form == BASE64_URL ? base64url_encode_init(&encoder) : base64_encode_init(&encoder);
    char *text = arena_bytes(arena, BASE64_ENCODE_RAW_LENGTH(bytes.len) + 1);
    size_t len = bytes.len ? base64_encode_update(&encoder, text, bytes.len, (const uint8_t *)bytes.ptr) : 0;
    len += base64_encode_final(&encoder, text + len);
    while (form == BASE64_URL && len && text[len - 1] == '=')
        len--;
    text[len] = '\0';
    return text;
}

bool base64_decode(struct arena *arena, struct str text, enum base64_form form, struct str *out)
{
    struct base64_decode_ctx decoder;
    form == BASE64_URL ? base64url_decode_init(&decoder) : base64_decode_init(&decoder);
    size_t len = BASE64_DECODE_LENGTH(text.len);
    char *bytes = arena_bytes(arena, len + 1);
    if (!base64_decode_update(&decoder, &len, (uint8_t *)bytes, text.len, text.ptr))
        return false;
    bytes[len] = '\0';
    /* The decoder skips white space and spare bits; the length and the last group show both. */
    size_t groups = len / 3;
    struct str last = str_of(base64_encode(arena, (struct str){ bytes + groups * 3, len % 3 }, form));
    if (text.len != groups * 4 + last.len || !str_ends(text, last))
        return false;
    *out = (struct str){ bytes, len };
    return true;
}

char *percent_encode(struct arena *arena, struct str bytes)
{
    struct buf out = { arena };
    for (size_t i = 0; i < bytes.len; i++) {
        if (is_alnum(bytes.ptr[i]) || is_one_of(bytes.ptr[i], "-._~"))
            buf_putc(&out, bytes.ptr[i]);
        else
            buf_printf(&out, "%%%02X", (unsigned char)bytes.ptr[i]);
    }
    return buf_cstr(&out);
}

struct str percent_decode(struct arena *arena, struct str text)
{
    struct buf out = { arena };
    while (text.len) {
        struct str byte;
        bool escaped = *text.ptr == '%' && text.len >= 3 && hex_decode(arena, str_slice(text, 1, 3), &byte);
        buf_add(&out, escaped ? byte : str_slice(text, 0, 1));
        text = str_from(text, escaped ? 3 : 1);
    }
    return buf_str(&out);
}
