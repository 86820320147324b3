#include "tools/control/window.h"

#include "base/text/utf8.h"

#define LONGEST_CHARACTER 4

static size_t escaped_len(char c)
{
    if (is_one_of(c, "\"\\\n\r\t"))
        return 2;
    return (unsigned char)c < ' ' ? strlen("\\u0000") : 1;
}

/* Escapes count, so that the limit holds for the JSON too. */
static size_t fitting_bytes(struct str text, size_t room)
{
    size_t count = 0;
    for (size_t used = 0; count < text.len && used < room; count++)
        used += escaped_len(text.ptr[count]);
    return count;
}

void add_text_window(const struct call *call, struct str text, struct json *output)
{
    size_t offset = (size_t)arg_int(call, "offset"), room = (size_t)arg_int(call, "max_bytes");
    struct str rest = str_from(text, offset);
    struct str part =
        utf8_prefix(rest, MAX(fitting_bytes(rest, room ? room : USUAL_TEXT_BYTES), LONGEST_CHARACTER));
    if (part.len < rest.len) {
        size_t line_end = str_after_last(part, '\n');
        part.len = line_end > part.len / 2 ? line_end : part.len;
        json_set_size(output, "next_offset", offset + part.len);
        json_set_size(output, "total_bytes", text.len);
    }
    json_set_str(output, "text", part);
}
