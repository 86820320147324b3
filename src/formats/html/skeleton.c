#include "formats/html/skeleton.h"

#include "base/text/utf8.h"
#include "formats/html/scan.h"

/* Stand-ins come from the ten planes that Unicode leaves empty, short of each one's noncharacters. */
#define FIRST_STAND_IN 0x40000U
#define PLANE_POINTS 0x10000U
#define STAND_INS_PER_PLANE 0xfff0U
#define MAX_STAND_INS (10 * (size_t)STAND_INS_PER_PLANE)
#define STAND_IN_LEAD_BYTES "\xf1\xf2\xf3"

#define MAX_LIFTED_ATTRIBUTES 24
/* The parser may copy an unclosed link or the like many times, and its limit of memory must see that. */
#define MAX_LIFTED_INLINE_BYTES 512

struct carver {
    struct arena *arena, *scratch;
    struct skeleton skeleton;
    bool for_reading, preformatted, drawings_end;
    bool spaced; /* a space or a new line is already here */
    size_t depth, open_tables, open_foreign;
    const char *counted; /* `line` and `column` are of this place */
    uint32_t line, column;
};

static void count_lines(struct carver *carver, const char *to)
{
    uint32_t breaks = 0;
    for (const char *at = carver->counted; at < to; at++)
        breaks += (*at == '\n') | ((*at == '\r') & (at[1] != '\n'));
    const char *start = breaks ? to : carver->counted;
    while (breaks && !is_one_of(start[-1], "\r\n"))
        start--;
    uint32_t column = breaks ? 1 : carver->column;
    for (; start < to; start++)
        column += !is_continuation(*start);
    carver->line += breaks;
    carver->column = column;
    carver->counted = to;
}

static struct bone *add_bone(struct carver *carver, const char *source)
{
    struct skeleton *skeleton = &carver->skeleton;
    if (!carver->for_reading)
        count_lines(carver, source);
    VEC_PUSH(carver->scratch, &skeleton->bones,
             (struct bone){
                 .offset = (uint32_t)skeleton->html.len, .line = carver->line, .column = carver->column });
    return VEC_LAST(&skeleton->bones);
}

static bool is_plain_ascii(char c, char special)
{
    return (((unsigned char)(c - ' ') < 0x7f - ' ') | (c == '\n') | (c == '\t')) & (c != special);
}

static bool is_plain_code_point(uint32_t point)
{
    bool noncharacter = (point >= 0xfdd0 && point <= 0xfdef) || (point & 0xfffe) == 0xfffe;
    return point >= 0xa0 && point != UTF8_INVALID && !is_surrogate(point) && !noncharacter;
}

/* Without a branch for each byte, so that it is vectorised. */
static size_t plain_ascii_blocks(struct str text, char special)
{
    enum { BLOCK = 16 };
    size_t len = 0;
    for (; len + BLOCK <= text.len; len += BLOCK) {
        unsigned char plain = 0;
        for (size_t i = 0; i < BLOCK; i++)
            plain += is_plain_ascii(text.ptr[len + i], special);
        if (plain != BLOCK)
            break;
    }
    return len;
}

/* How much of text the parser would pass on as it is. */
static size_t plain_len(struct str text, bool has_entities)
{
    char special = has_entities ? '&' : '\0';
    for (struct str rest = text;;) {
        size_t len = plain_ascii_blocks(rest, special);
        while (len < rest.len && is_plain_ascii(rest.ptr[len], special))
            len++;
        rest = str_from(rest, len);
        len = text.len - rest.len;
        if (!rest.len || !is_plain_code_point(utf8_next(&rest)))
            return len;
    }
}

/* A character reference, or else one character. */
static size_t unplain_len(struct str text)
{
    struct str rest = text;
    if (utf8_next(&rest) != '&')
        return text.len - rest.len;
    size_t len = 1;
    while (len < text.len && (is_alnum(text.ptr[len]) || text.ptr[len] == '#'))
        len++;
    return len + (len < text.len && text.ptr[len] == ';');
}

static void add_plain_text(struct carver *carver, struct str text)
{
    struct skeleton *skeleton = &carver->skeleton;
    uint32_t number = (uint32_t)skeleton->texts.count;
    if (!str_trim(text).len || number == MAX_STAND_INS) {
        buf_add(&skeleton->html, text);
        return;
    }
    /* A line feed means nothing after <pre> or a carriage return, which the parser must see. */
    if (str_skip(&text, STR("\n")))
        buf_putc(&skeleton->html, '\n');
    VEC_PUSH(carver->scratch, &skeleton->texts, text);
    utf8_add(&skeleton->html,
             FIRST_STAND_IN + number / STAND_INS_PER_PLANE * PLANE_POINTS + number % STAND_INS_PER_PLANE);
}

static void add_text(struct carver *carver, struct str text, bool has_entities)
{
    while (text.len) {
        size_t plain = plain_len(text, has_entities);
        add_plain_text(carver, str_slice(text, 0, plain));
        text = str_from(text, plain);
        size_t unplain = text.len ? unplain_len(text) : 0;
        buf_add(&carver->skeleton.html, str_slice(text, 0, unplain));
        text = str_from(text, unplain);
    }
}

/* The parser ignores a stray end tag, a part of a table outside one, and a second form or body. */
static bool surely_starts_line(const struct scanned *scanned)
{
    enum tag tag = scanned->tag;
    if (scanned->closing || tag == TAG_CAPTION || tag == TAG_FORM)
        return false;
    return tag == TAG_P || tag == TAG_LI || (tag_has(tag, TRAIT_BLOCK) && !tag_has(tag, TRAIT_SELF_END));
}

/* In a table it stays, since cells are judged by their number of nodes. */
static bool is_unseen_space(const struct carver *carver, const struct scanned *next)
{
    return carver->for_reading && !carver->open_tables && (carver->spaced || surely_starts_line(next));
}

static void add_text_before(struct carver *carver, const struct scanned *next)
{
    struct str text = next->before;
    bool blank = !carver->preformatted && !str_trim(text).len;
    if (!text.len || (blank && is_unseen_space(carver, next)))
        return;
    if (!carver->for_reading)
        add_bone(carver, text.ptr);
    add_text(carver, blank ? STR(" ") : text, true);
    carver->spaced = blank;
}

static bool reader_needs(const struct scanned *scanned, const struct scanned_attribute *attribute)
{
    static const struct str needed[] = {
        STR_INIT("class"),     STR_INIT("href"),        STR_INIT("id"),
        STR_INIT("role"),      STR_INIT("src"),         STR_INIT("alt"),
        STR_INIT("itemprop"),  STR_INIT("aria-hidden"), STR_INIT("hidden"),
        STR_INIT("rel"),       STR_INIT("colspan"),     STR_INIT("rowspan"),
        STR_INIT("start"),     STR_INIT("lang"),        STR_INIT("alttext"),
        STR_INIT("data-src"),  STR_INIT("data-testid"), STR_INIT("shadowrootmode"),
        STR_INIT("data-lang"),
    };
    if (scanned->tag == TAG_META || scanned->tag == TAG_LINK)
        return true;
    if (scanned->tag == TAG_A && str_eq_nocase(attribute->name, STR("name")))
        return true;
    if (scanned->tag == TAG_INPUT)
        return str_eq_nocase(attribute->name, STR("type"));
    for (size_t i = 0; i < ARRAY_SIZE(needed); i++)
        if (needed[i].len == attribute->name.len && str_eq_nocase(attribute->name, needed[i]))
            return !str_starts(attribute->value, STR("data:"));
    return str_eq_nocase(attribute->name, STR("style")) && str_contains(attribute->value, STR("none"));
}

static bool next_attribute(const struct carver *carver, const struct scanned *scanned, struct str *rest,
                           struct scanned_attribute *attribute)
{
    while (scan_attribute(rest, attribute))
        if (!carver->for_reading || reader_needs(scanned, attribute))
            return true;
    return false;
}

static bool attributes_shape_tree(const struct scanned *scanned)
{
    if (scanned->tag == TAG_OTHER)
        return str_eq_nocase(scanned->name, STR("font")) ||
               str_eq_nocase(scanned->name, STR("annotation-xml"));
    return scanned->tag == TAG_HTML || scanned->tag == TAG_BODY || scanned->tag == TAG_INPUT;
}

static bool has_name(const struct scanned_attribute *attributes, size_t count, struct str name)
{
    for (size_t i = 0; i < count; i++)
        if (attributes[i].name.len == name.len && str_eq_nocase(attributes[i].name, name))
            return true;
    return false;
}

/* Gives the tag's attributes to the bone. False if the parser must read them. */
static bool lift_attributes(struct carver *carver, const struct scanned *scanned, struct bone *bone)
{
    struct scanned_attribute found[MAX_LIFTED_ATTRIBUTES], next;
    uint32_t count = 0;
    size_t bytes = 0,
           most = tag_has(scanned->tag, TRAIT_BLOCK | TRAIT_VOID) ? SIZE_MAX : MAX_LIFTED_INLINE_BYTES;
    for (struct str rest = scanned->attributes; next_attribute(carver, scanned, &rest, &next);) {
        bytes += next.whole.len;
        if (count == ARRAY_SIZE(found) || bytes > most || plain_len(next.whole, true) < next.whole.len)
            return false;
        if (!has_name(found, count, next.name))
            found[count++] = next;
    }
    struct attribute *lifted = arena_bytes(carver->arena, count * sizeof *lifted);
    for (size_t i = 0; i < count; i++)
        lifted[i] = (struct attribute){ .name = str_lower(carver->arena, found[i].name),
                                        .value = str_dup(carver->arena, found[i].value) };
    bone->attributes = lifted;
    bone->attribute_count = count;
    return true;
}

static void add_start_tag(struct carver *carver, const struct scanned *scanned)
{
    struct buf *html = &carver->skeleton.html;
    struct bone *bone = add_bone(carver, scanned->whole.ptr);
    buf_putc(html, '<');
    buf_add(html, scanned->name);
    if (attributes_shape_tree(scanned) || !lift_attributes(carver, scanned, bone)) {
        struct scanned_attribute attribute;
        for (struct str rest = scanned->attributes; next_attribute(carver, scanned, &rest, &attribute);) {
            buf_putc(html, ' ');
            buf_add(html, attribute.whole);
        }
    }
    buf_add(html, scanned->self_closing ? STR(" />") : STR(">"));
}

static void add_raw_text(struct carver *carver, const struct scanned *scanned)
{
    bool has_entities = scanned->tag == TAG_TITLE || scanned->tag == TAG_TEXTAREA;
    if (carver->for_reading && scanned->self_closing)
        buf_printf(&carver->skeleton.html, "</%s>", tag_name(scanned->tag));
    else if (carver->for_reading && scanned->tag == TAG_SCRIPT &&
             !str_contains(scanned->attributes, STR("ld+json")))
        return;
    else if (carver->open_foreign) /* in SVG and MathML it may hold markup */
        buf_add(&carver->skeleton.html, scanned->raw);
    else
        add_text(carver, scanned->raw, has_entities);
}

static void count_open(size_t *count, const struct scanned *scanned)
{
    *count = scanned->closing ? *count - (*count > 0) : *count + 1;
}

static void track_depth(struct carver *carver, const struct scanned *scanned)
{
    if (scanned->self_closing || tag_has(scanned->tag, TRAIT_VOID | TRAIT_SELF_END) || scanned->tag == TAG_A)
        return;
    count_open(&carver->depth, scanned);
    if (scanned->tag == TAG_SVG || scanned->tag == TAG_MATH)
        count_open(&carver->open_foreign, scanned);
    if (scanned->tag == TAG_TABLE)
        count_open(&carver->open_tables, scanned);
    carver->skeleton.depth = MAX(carver->skeleton.depth, carver->depth);
}

static void add_tag(struct carver *carver, const struct scanned *scanned)
{
    track_depth(carver, scanned);
    carver->spaced = surely_starts_line(scanned) || (carver->spaced && tag_has(scanned->tag, TRAIT_BLOCK));
    if (scanned->tag == TAG_PRE)
        carver->preformatted = !scanned->closing;
    if (scanned->closing) {
        buf_add(&carver->skeleton.html, scanned->whole);
        return;
    }
    add_start_tag(carver, scanned);
    if (tag_has(scanned->tag, TRAIT_RAW))
        add_raw_text(carver, scanned);
}

/* Moves past the end of a drawing. After one that never ends, all are left to the parser's rules. */
static bool skip_drawing(struct carver *carver, struct str *html)
{
    struct str rest = *html;
    size_t depth = 1;
    for (struct scanned scanned; carver->drawings_end && depth && scan_tag(&rest, &scanned);)
        if (scanned.tag == TAG_SVG && !scanned.self_closing)
            depth = scanned.closing ? depth - 1 : depth + 1;
    carver->drawings_end = !depth;
    if (!depth)
        *html = rest;
    return !depth;
}

static bool reader_skips(struct carver *carver, const struct scanned *scanned, struct str *html)
{
    switch (scanned->tag) {
    case TAG_LINK:
        return !str_contains(scanned->attributes, STR("canonical")) &&
               !str_contains(scanned->attributes, STR("xml")) &&
               !str_contains(scanned->attributes, STR("feed"));
    case TAG_SVG:
        return !scanned->closing && !scanned->self_closing && skip_drawing(carver, html);
    case TAG_STYLE:
    case TAG_IFRAME:
    case TAG_SOURCE:
        return true;
    default:
        return !scanned->name.len && !str_starts_nocase(scanned->whole, STR("<!doctype"));
    }
}

struct skeleton skeleton_of(struct arena *arena, struct arena *scratch, struct str html, unsigned flags)
{
    struct carver carver = { .arena = arena,
                             .scratch = scratch,
                             .skeleton = { .html = { scratch }, .restored = { scratch } },
                             .for_reading = flags & HTML_FOR_READING,
                             .drawings_end = true,
                             .counted = html.ptr,
                             .line = 1,
                             .column = 1 };
    struct scanned scanned;
    VEC_PUSH(scratch, &carver.skeleton.bones, (struct bone){ .line = 1, .column = 1 });
    while (scan_tag(&html, &scanned)) {
        add_text_before(&carver, &scanned);
        if (carver.for_reading && reader_skips(&carver, &scanned, &html))
            continue;
        if (scanned.name.len)
            add_tag(&carver, &scanned);
        else if (!str_starts(scanned.whole, STR("<!--")))
            buf_add(&carver.skeleton.html, scanned.whole);
    }
    add_text_before(&carver, &scanned);
    return carver.skeleton;
}

const struct bone *skeleton_bone(const struct skeleton *skeleton, size_t offset)
{
    const struct bone *bone = skeleton->bones.items;
    for (size_t count = skeleton->bones.count; count > 1; count -= count / 2)
        bone += bone[count / 2].offset <= offset ? count / 2 : 0;
    return bone;
}

/* Each text is given out once, since a page can spell a stand-in as a character reference. */
static struct str take_stand_in(struct skeleton *skeleton, struct str *parsed)
{
    uint32_t point = utf8_next(parsed) - FIRST_STAND_IN;
    size_t number = point / PLANE_POINTS * STAND_INS_PER_PLANE + point % PLANE_POINTS;
    if (number >= skeleton->texts.count)
        return STR("");
    struct str text = skeleton->texts.items[number];
    skeleton->texts.items[number].len = 0;
    return text;
}

struct str skeleton_text(struct arena *arena, struct skeleton *skeleton, const char *parsed)
{
    struct buf *text = &skeleton->restored;
    text->len = 0;
    for (struct str rest = str_of(parsed); rest.len;) {
        size_t len = strcspn(rest.ptr, STAND_IN_LEAD_BYTES);
        buf_add(text, str_slice(rest, 0, len));
        rest = str_from(rest, len);
        if (rest.len)
            buf_add(text, take_stand_in(skeleton, &rest));
    }
    return (struct str){ str_dup(arena, buf_str(text)), text->len };
}
