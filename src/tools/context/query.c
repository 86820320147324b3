#include "tools/context/query.h"

#include "base/buf.h"
#include "base/system/path.h"
#include "base/text/utf8.h"

#define TITLE_WEIGHT 2.0F
#define SAMPLE_WEIGHT 0.5F /* sample code and tracebacks are full of the reporter's own names */
#define PATH_WEIGHT 0.7F   /* beside 1 for a traceback's innermost frame */
#define MODULE_WEIGHT 0.5F
#define MAX_TITLE_BYTES 200
#define MAX_TERM_BYTES 80
#define MAX_CITATIONS 64
#define MIN_STEM 4

static const char stop_words[] =
    "the and for that this with from not are was were been being have has had "
    "but can could would should will may "
    "might when then than there their they them these those which what who why "
    "how where while into also only "
    "just some any our you your its it's does did don doesn didn isn because "
    "since about after before now get "
    "fix fixes fixed fixing bug issue please thanks see like such very more "
    "most other here seems http https www "
    "com org github add added commit make use used using need way one sure still already instead";
static const char endings[] =
    "s e es ed d ing ings er ers or ors ion ions ation ations ate ates ated ating y ies ied "
    "ly ment ments ence able al ted ting ped ping ned ning led ling";

bool is_word_ending(struct str letters)
{
    char ending[8] = "";
    for (size_t i = 0; i < letters.len && letters.len < sizeof ending; i++)
        ending[i] = to_lower(letters.ptr[i]);
    return among(ending, endings);
}

static struct str stem_of(struct str word)
{
    LIST_EACH (ending, LIST("ations", "ation", "ating", "ated", "ate", "ments", "ment", "ence", "ings", "ing",
                            "ions", "ion", "ies", "ied", "es", "ed", "ly", "e", "y", "s")) {
        size_t len = word.len - strlen(ending);
        if (word.len < strlen(ending) + (equal(ending, "s") ? 3 : MIN_STEM) ||
            !str_ends(word, str_of(ending)) || str_ends(word, STR("ss")))
            continue;
        bool doubled = among(ending, "ed ing") && word.ptr[len - 1] == word.ptr[len - 2] &&
                       is_one_of(word.ptr[len - 1], "tpn");
        return str_slice(word, 0, len - doubled);
    }
    return word;
}

struct parser {
    struct arena *arena;
    struct query query;
    struct map seen; /* to the term's position, from 1 */
    float weight;
    bool in_title;
    struct str previous; /* the stem just before, or nothing */
};

static void add_term(struct parser *parser, struct term term)
{
    if (term.text.len < 3 || term.text.len > MAX_TERM_BYTES)
        return;
    struct map_entry *entry =
        map_entry(&parser->seen, str_of(format(parser->arena, "%d%.*s", term.kind, STR_ARG(term.text))));
    term.weight *= parser->weight;
    if (entry->value) {
        /* Repeats count, but less and less. */
        struct term *known = entry->value;
        known->weight = MAX(known->weight, term.weight) +
                        MIN(known->weight, term.weight) / (2 + known->weight * known->weight);
        return;
    }
    term.in_title = parser->in_title;
    entry->value = memcpy(ARENA_NEW(parser->arena, struct term), &term, sizeof term);
}

static void add_word(struct parser *parser, struct str spelling)
{
    struct arena *arena = parser->arena;
    const char *lower = str_lower(arena, spelling);
    struct str stem =
        spelling.len < 3 || among(lower, stop_words) ? (struct str){ 0 } : stem_of(str_of(lower));
    add_term(
        parser,
        (struct term){ .text = stem, .kind = TERM_WORD, .weight = 1, .spelling = str_dup(arena, spelling) });
    const char *both = format(arena, "%.*s %.*s", STR_ARG(parser->previous), STR_ARG(stem));
    if (stem.len && parser->previous.len)
        add_term(parser, (struct term){ .text = str_of(both),
                                        .kind = TERM_PAIR,
                                        .weight = 1,
                                        .spelling = both,
                                        .left = parser->previous,
                                        .right = stem });
    parser->previous = stem;
}

/* Returns how many parts it has. */
static size_t add_parts(struct parser *parser, struct str name)
{
    size_t parts = 0;
    for (size_t start = 0, end; start < name.len; start = MAX(end, start + 1)) {
        for (end = start; end < name.len && is_letter(name.ptr[end]); end++)
            if (end > start && is_upper(name.ptr[end]) &&
                (!is_upper(name.ptr[end - 1]) || (end + 1 < name.len && is_lower(name.ptr[end + 1]))))
                break;
        if (end > start)
            add_word(parser, str_slice(name, start, end));
        parts += end > start;
    }
    return parts;
}

/* `line` is NUL-terminated. A plain word is a name too where it is written as code. */
static void add_identifier(struct parser *parser, const char *line, struct str name)
{
    char before = (char)(name.ptr > line ? name.ptr[-1] : '\n'), after = name.ptr[name.len];
    bool as_code = is_one_of(before, "`.'\"") || is_one_of(after, "`(") ||
                   (after == '.' && is_alpha(name.ptr[name.len + 1])) ||
                   (name.len > 2 && is_upper(name.ptr[1])) || (before == ' ' && is_upper(*name.ptr)) ||
                   *name.ptr == '_';
    bool compound = add_parts(parser, name) > 1;
    while (name.len && !is_letter(*name.ptr))
        name = str_from(name, 1);
    const char *lower = str_lower(parser->arena, name);
    if ((compound || as_code) && !among(lower, stop_words))
        add_term(parser, (struct term){ .text = str_of(lower),
                                        .kind = TERM_NAME,
                                        .weight = compound ? 1 : 0.5F,
                                        .spelling = str_dup(parser->arena, name) });
}

/* Every two neighbouring characters stand in for a word. */
static const char *add_unspaced(struct parser *parser, const char *at)
{
    struct str pair = { at, strnlen(at, 6) };
    if (pair.len == 6 && starts_unspaced(at[3]))
        add_term(parser, (struct term){ .text = pair,
                                        .kind = TERM_WORD,
                                        .weight = 1,
                                        .spelling = str_dup(parser->arena, pair) });
    return at + MIN(pair.len, 3);
}

/* Only from what a program may have printed; the reporter's own sentences would match comments by chance. */
static void add_phrases(struct parser *parser, const char *line, bool is_output)
{
    bool quoted = false;
    for (const char *start = line; *start; start++) {
        quoted = quoted != is_one_of(*start, "\"`");
        if (!(is_output || quoted) || !is_alpha(*start) || (start > line && is_name_char(start[-1])))
            continue;
        const char *end = start, *first_end = NULL;
        size_t words = 0;
        for (; words < 3 && (!words || (*end == ' ' && is_alpha(end[1]))); words++) {
            for (end++; end - start <= MAX_TERM_BYTES && (is_name_char(*end) || *end == '-');)
                end++;
            first_end = first_end ? first_end : end;
        }
        struct str phrase = { start, (size_t)(end - start) };
        if (words == 3 && phrase.len >= 12 && first_end - start >= 3 && phrase.len <= MAX_TERM_BYTES &&
            !among(str_lower(parser->arena, (struct str){ start, (size_t)(first_end - start) }), stop_words))
            add_term(parser, (struct term){ .text = str_of(str_lower(parser->arena, phrase)),
                                            .kind = TERM_PHRASE,
                                            .weight = 1,
                                            .spelling = str_dup(parser->arena, phrase) });
    }
}

/* Bytes of letters outside ASCII, but not of punctuation, emoji or unspaced scripts. */
static bool continues_name(struct str name)
{
    unsigned char next = (unsigned char)name.ptr[name.len];
    return is_name_char((char)next) || (next >= (name.len ? 0x80 : 0xc3) && next < 0xe2) ||
           (next > 0xe9 && next < 0xef);
}

static void add_terms_of(struct parser *parser, const char *line)
{
    parser->previous = (struct str){ 0 };
    for (const char *at = line; *at;) {
        struct str name = { at };
        while (continues_name(name))
            name.len++;
        if (name.len)
            add_identifier(parser, line, name);
        else if (!is_one_of(*at, " -./"))
            parser->previous = (struct str){ 0 };
        at = name.len ? at + name.len : starts_unspaced(*at) ? add_unspaced(parser, at) : at + 1;
    }
}

/* As in `a.py", line 3`, `a.c:3:1`, `a.cs:line 3`, `a.ts(3,1)` and `a.go#L3`. */
static int64_t line_number_at(const char *after)
{
    after += strspn(after, "\"',:(# ");
    after += starts_with(after, "line ") ? strlen("line ") : *after == 'L';
    return is_digit(*after) ? strtol(after, NULL, 10) : 0;
}

/* Returns whether the line is a frame of a traceback. */
static bool add_citations(struct parser *parser, const char *line)
{
    bool is_frame = false;
    for (const char *at = line, *end; *at; at = MAX(end, at + 1)) {
        for (end = at; is_name_char(*end) || is_one_of(*end, "./\\-") ||
                       (*end == ':' && (end[1] == ':' || (end > at && end[-1] == ':')));)
            end++;
        struct str word = { at, (size_t)(end - at) };
        while (word.len && !is_alnum(word.ptr[word.len - 1]))
            word.len--;
        const char *path =
            str_replace(parser->arena, str_of(str_replace(parser->arena, word, STR("\\"), STR("/"))),
                        STR("::"), STR("."));
        if (!strpbrk(path, "./") ||
            (*path_extension(path) && !is_letter(path_extension(path)[1]) && path_extension(path)[1] != '_'))
            continue;
        int64_t number = line_number_at(end);
        is_frame = is_frame || number;
        VEC_PUSH(parser->arena, &parser->query.citations,
                 (struct citation){ .path = path, .line = number, .weight = PATH_WEIGHT });
        if (!strchr(path, '/') && !number)
            VEC_PUSH(parser->arena, &parser->query.citations,
                     (struct citation){ .path = str_replace(parser->arena, str_of(path), STR("."), STR("/")),
                                        .line = 0,
                                        .weight = MODULE_WEIGHT,
                                        .is_module = true });
    }
    return is_frame;
}

/* A fault is likeliest near the innermost frame, which Python prints last and most others first. */
static void order_citations(struct query *query, bool innermost_last)
{
    struct citation *all = query->citations.items;
    for (size_t i = 0, j = query->citations.count; innermost_last && i + 1 < j--; i++) {
        struct citation swapped = all[i];
        all[i] = all[j];
        all[j] = swapped;
    }
    size_t kept = 0, others = 0;
    VEC_EACH (citation, &query->citations)
        if ((citation->line ? kept - others : others) < MAX_CITATIONS) {
            others += !citation->line;
            all[kept++] = *citation;
        }
    query->citations.count = kept;
}

static int compare_terms(const void *left, const void *right)
{
    const struct term *a = left, *b = right;
    /* A long report has more pairs and phrases than there is room for. */
    float first = a->weight * (a->kind == TERM_WORD || a->kind == TERM_NAME ? 3.0F : 1.0F),
          second = b->weight * (b->kind == TERM_WORD || b->kind == TERM_NAME ? 3.0F : 1.0F);
    return first != second      ? (first < second ? 1 : -1)
           : a->kind != b->kind ? (int)a->kind - (int)b->kind
                                : str_compare(a->text, b->text);
}

/* "tests" and "test_a", but not "latest" or "pytest". */
static bool has_word_start(const char *line, const char *start)
{
    for (const char *at = line; (at = strcasestr(at, start)); at++)
        if (at == line || !is_alpha(at[-1]) || (is_upper(*at) && is_lower(at[-1])))
            return true;
    return false;
}

struct query query_parse(struct arena *arena, struct str text)
{
    struct parser parser = { arena, .seen = { arena } };
    bool fenced = false, first = true, innermost_last = str_contains(text, STR("most recent call last"));
    for (struct str rest = str_trim(utf8_skip_bom(text)), line; str_next_line(&rest, &line); first = false) {
        const char *words = str_dup(arena, line);
        if (str_starts(str_trim(line), STR("```")) && !strstr(strchr(words, '`') + 3, "```")) {
            fenced = !fenced;
            continue;
        }
        bool is_frame = add_citations(&parser, words), is_message = strcasestr(words, "error: ") ||
                                                                    strcasestr(words, "warning: ") ||
                                                                    strstr(words, "Exception: ");
        parser.in_title = first && line.len <= MAX_TITLE_BYTES;
        parser.weight =
            parser.in_title ? TITLE_WEIGHT
            : !is_message && (fenced || is_frame || starts_with(words, "    ") || starts_with(words, ">>>"))
                ? SAMPLE_WEIGHT
                : 1;
        add_phrases(&parser, words, is_message || parser.weight < 1 || (first && !rest.len));
        add_terms_of(&parser, words);
        if (first) {
            parser.query.about_tests = has_word_start(words, "test");
            parser.query.about_flags = has_word_start(words, "help text") || has_word_start(words, "usage") ||
                                       strstr(words, "--help") || has_word_start(words, "default value") ||
                                       has_word_start(words, "unrecognized arg");
            parser.query.about_docs =
                strcasestr(words, "docs") || strcasestr(words, "document") || strcasestr(words, "readme");
        }
    }
    order_citations(&parser.query, innermost_last);
    VEC_EACH (entry, &parser.seen.entries)
        VEC_PUSH(arena, &parser.query.terms, *(const struct term *)entry->value);
    VEC_SORT(&parser.query.terms, compare_terms);
    parser.query.terms.count = MIN(parser.query.terms.count, MAX_TERMS);
    return parser.query;
}
