#include "base/sha256.h"
#include "formats/json.h"

#include <math.h>

#include "base/text/utf8.h"

#define QUOTED_RUN_BYTES 64

struct writer {
    struct buf *out;
    enum json_form form;
    size_t depth;
};

static bool is_canonical(enum json_form form)
{
    return form >= JSON_CANONICAL;
}

typedef signed char bytes16 __attribute__((vector_size(16)));

/* How many leading bytes stand for themselves in every form. */
static size_t plain_length(struct str text)
{
    size_t at = 0;
    for (bytes16 bytes; at + sizeof bytes <= text.len; at += sizeof bytes) {
        memcpy(&bytes, text.ptr + at, sizeof bytes);
        bytes16 special = (bytes < ' ') | (bytes == '"') | (bytes == '\\') | (bytes == 0x7f);
        uint64_t halves[2];
        memcpy(halves, &special, sizeof halves);
        if (halves[0] | halves[1])
            break;
    }
    for (; at < text.len; at++) {
        unsigned char c = (unsigned char)text.ptr[at];
        if (c < ' ' || c >= 0x7f || c == '"' || c == '\\')
            break;
    }
    return at;
}

static void write_code_point(struct writer *writer, uint32_t point)
{
    static const char specials[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *special = point && point < 0x80 ? strchr(specials, (int)point) : NULL;
    bool ascii_only = writer->form == JSON_CANONICAL_PYTHON;
    /* Some strict parsers refuse a lone surrogate, so only the hashed forms keep one. */
    if (point == UTF8_INVALID || (is_surrogate(point) && !is_canonical(writer->form)))
        point = UTF8_REPLACEMENT;
    if (special)
        buf_add(writer->out, (struct str){ (char[]){ '\\', letters[special - specials] }, 2 });
    else if (ascii_only && point > 0xffff)
        buf_printf(writer->out, "\\u%04x\\u%04x", 0xd7c0 + (point >> 10), 0xdc00 + (point & 0x3ff));
    else if (ascii_only || point < ' ' || is_surrogate(point))
        buf_printf(writer->out, "\\u%04x", point);
    else
        utf8_add(writer->out, point);
}

/* JSON inside a string has a quote every few bytes, so these skip the general way. */
static size_t write_quoted_run(struct buf *out, struct str text)
{
    text = str_slice(text, 0, QUOTED_RUN_BYTES);
    char *start = buf_reserve(out, 2 * text.len), *end = start;
    size_t at = 0;
    for (; at < text.len && text.ptr[at] >= ' ' && text.ptr[at] < 0x7f; at++) {
        *end = '\\';
        end += text.ptr[at] == '"' || text.ptr[at] == '\\';
        *end++ = text.ptr[at];
    }
    out->len += (size_t)(end - start);
    return at;
}

static void write_string(struct writer *writer, struct str text)
{
    buf_putc(writer->out, '"');
    while (text.len) {
        size_t plain = plain_length(text);
        buf_add(writer->out, str_slice(text, 0, plain));
        text = str_from(text, plain);
        if (str_starts(text, STR("\"")))
            text = str_from(text, write_quoted_run(writer->out, text));
        else if (text.len)
            write_code_point(writer, utf8_next(&text));
    }
    buf_putc(writer->out, '"');
}

static void write_int(struct buf *out, int64_t integer)
{
    char digits[20];
    size_t start = sizeof digits;
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do
        digits[--start] = (char)('0' + rest % 10);
    while (rest /= 10);
    if (integer < 0)
        digits[--start] = '-';
    buf_add(out, (struct str){ digits + start, sizeof digits - start });
}

static void write_fixed(struct buf *out, struct str digits, int point, const char *empty_fraction)
{
    if (point <= 0) {
        buf_puts(out, "0.");
        buf_repeat(out, '0', (size_t)-point);
        buf_add(out, digits);
    } else if ((size_t)point >= digits.len) {
        buf_add(out, digits);
        buf_repeat(out, '0', (size_t)point - digits.len);
        buf_puts(out, empty_fraction);
    } else {
        buf_printf(out, "%.*s.%s", point, digits.ptr, digits.ptr + point);
    }
}

/* ECMAScript's Number::toString, or Python's repr, which keeps a float apart from an integer. */
static void write_real(struct writer *writer, double real)
{
    struct buf *out = writer->out;
    bool python = writer->form == JSON_CANONICAL_PYTHON;
    if (!isfinite(real) || real == 0) {
        buf_puts(out, real != 0 ? "null" : !python ? "0" : signbit(real) ? "-0.0" : "0.0");
        return;
    }
    struct json_decimal decimal = json_shortest_decimal(real);
    const char *digits = decimal.digits;
    buf_puts(out, real < 0 ? "-" : "");
    if (python ? decimal.point > -4 && decimal.point <= 16 : decimal.point > -6 && decimal.point <= 21)
        write_fixed(out, str_of(digits), decimal.point, python ? ".0" : "");
    else
        buf_printf(out, "%c%s%se%+0*d", digits[0], digits[1] ? "." : "", digits + 1, python ? 3 : 0,
                   decimal.point - 1);
}

struct sorted_member {
    uint64_t prefix; /* the first bytes of the key, which settle most comparisons */
    const struct json_member *member;
};

static int compare_by_code_point(const void *left, const void *right)
{
    const struct sorted_member *a = left, *b = right;
    return str_compare(a->member->key, b->member->key);
}

/* The next UTF-16 code unit, or -1 at the end. *low carries the second half of a pair. */
static int32_t next_unit(struct str *rest, int32_t *low)
{
    int32_t pending = *low;
    *low = 0;
    if (pending || !rest->len)
        return pending ? pending : -1;
    uint32_t point = utf8_next(rest);
    if (point == UTF8_INVALID || point <= 0xffff)
        return (int32_t)MIN(point, 0xffff);
    *low = (int32_t)(0xdc00 + (point & 0x3ff));
    return (int32_t)(0xd7c0 + (point >> 10));
}

static int compare_by_utf16(const void *left, const void *right)
{
    struct str a = ((const struct sorted_member *)left)->member->key;
    struct str b = ((const struct sorted_member *)right)->member->key;
    for (int32_t low_a = 0, low_b = 0;;) {
        int32_t unit_a = next_unit(&a, &low_a), unit_b = next_unit(&b, &low_b);
        if (unit_a != unit_b || unit_a < 0)
            return unit_a - unit_b;
    }
}

#define SMALL_OBJECT 48

static void sort_members(const struct json *object, enum json_form form, struct sorted_member *order)
{
    int (*compare)(const void *, const void *) =
        form == JSON_CANONICAL_PYTHON ? compare_by_code_point : compare_by_utf16;
    for (size_t i = 0; i < object->count; i++) {
        struct sorted_member next = { 0, &object->items[i] };
        struct str key = next.member->key;
        /* The orders agree on ASCII, so the prefix ends at the first other byte. */
        for (size_t j = 0; j < MIN(key.len, 8) && !(next.prefix & 0x8080808080808080U); j++)
            next.prefix |= (uint64_t)MIN((unsigned char)key.ptr[j], 0x80) << (56 - 8 * j);
        size_t at = i;
        for (; at && object->count <= SMALL_OBJECT; at--) {
            const struct sorted_member *before = &order[at - 1];
            if (before->prefix != next.prefix ? before->prefix < next.prefix : compare(before, &next) < 0)
                break;
            order[at] = *before;
        }
        order[at] = next;
    }
    if (object->count > SMALL_OBJECT)
        qsort(order, object->count, sizeof *order, compare);
}

static void break_line(struct writer *writer)
{
    if (writer->form == JSON_PRETTY) {
        buf_putc(writer->out, '\n');
        buf_repeat(writer->out, ' ', writer->depth * 2);
    }
}

static void write_value(struct writer *writer, const struct json *value);

static void write_container(struct writer *writer, const struct json *container)
{
    struct buf *out = writer->out;
    bool object = container->type == JSON_OBJECT, spaced = writer->form == JSON_CANONICAL_SPACED;
    struct sorted_member small[SMALL_OBJECT], *order = NULL;
    if (object && is_canonical(writer->form)) {
        order = container->count <= SMALL_OBJECT
                    ? small
                    : ARENA_ARRAY(out->arena, struct sorted_member, container->count);
        sort_members(container, writer->form, order);
    }
    buf_putc(out, object ? '{' : '[');
    writer->depth++;
    for (size_t i = 0; i < container->count; i++) {
        const struct json_member *member = order ? order[i].member : &container->items[i];
        if (i)
            buf_putc(out, ',');
        if (i && spaced)
            buf_putc(out, ' ');
        break_line(writer);
        if (object) {
            write_string(writer, member->key);
            buf_putc(out, ':');
            if (spaced || writer->form == JSON_PRETTY)
                buf_putc(out, ' ');
        }
        write_value(writer, member->value);
    }
    writer->depth--;
    if (container->count)
        break_line(writer);
    buf_putc(out, object ? '}' : ']');
}

static void write_value(struct writer *writer, const struct json *value)
{
    /* RFC 8785 reads every number as a double. */
    bool as_double = writer->form == JSON_CANONICAL || writer->form == JSON_CANONICAL_SPACED;
    enum json_type type = value ? value->type : JSON_NULL;
    switch (type) {
    case JSON_NULL:
        buf_add(writer->out, STR("null"));
        break;
    case JSON_BOOL:
        buf_add(writer->out, value->boolean ? STR("true") : STR("false"));
        break;
    case JSON_INT:
        if (as_double && (value->integer > JSON_MAX_SAFE_INT || value->integer < -JSON_MAX_SAFE_INT))
            write_real(writer, (double)value->integer);
        else
            write_int(writer->out, value->integer);
        break;
    case JSON_BIG_INT:
    case JSON_REAL:
        if (as_double || value->type == JSON_REAL)
            write_real(writer, value->real);
        else
            buf_add(writer->out, value->text);
        break;
    case JSON_STRING:
        write_string(writer, value->text);
        break;
    case JSON_ARRAY:
    case JSON_OBJECT:
        write_container(writer, value);
        break;
    }
}

void json_write(struct buf *out, const struct json *value, enum json_form form)
{
    write_value(&(struct writer){ out, form, 0 }, value);
}

struct str json_dump(struct arena *arena, const struct json *value, enum json_form form)
{
    struct buf out = { arena };
    buf_reserve(&out, json_count(value) * 48);
    json_write(&out, value, form);
    return buf_str(&out);
}

struct str json_line(struct arena *arena, const struct json *value)
{
    struct buf out = { arena };
    json_write(&out, value, JSON_COMPACT);
    buf_putc(&out, '\n');
    return buf_str(&out);
}

const char *json_sha256(struct arena *arena, const struct json *value)
{
    return sha256_hex(arena, json_dump(arena, value, JSON_CANONICAL));
}
