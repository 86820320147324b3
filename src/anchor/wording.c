#include "anchor/wording.h"

#include "base/map.h"
#include "base/system/path.h"
#include "base/text/utf8.h"

#define WHOLE_CALL_WORDS 40
#define SHORTEST_PASSAGE_WORDS 6
#define LONGEST_PASSAGE_WORDS 32
#define LONGEST_WORD_BYTES 120
#define LONGEST_TARGET_BYTES 100
#define WORDED_EFFECTS 3

/* These arguments say where a call goes, so every passage repeats them. */
#define TARGET_KEYS "path file_path absolute_path target_file notebook_path to recipient channel url"
/* The names of these add nothing to their values. */
#define CONTENT_KEYS \
    "text body content message note query sql command cmd code subject description value input patch"

static bool is_prose(struct str word)
{
    for (size_t i = 0; i < word.len; i++) {
        char c = word.ptr[i];
        bool before_letter = i + 1 < word.len && is_alpha(word.ptr[i + 1]);
        if (!(is_letter(c) || is_digit(c) || is_one_of(c, "'?!%$") ||
              (is_one_of(c, ".,:") && !before_letter)) ||
            (is_lower(c) && before_letter && is_upper(word.ptr[i + 1])))
            return false;
    }
    return true;
}

static void add_word(struct buf *out, struct str word)
{
    if (out->len && word.len)
        buf_putc(out, ' ');
    buf_add(out, word);
}

static void add_identifier(struct buf *out, struct str word)
{
    bool is_address = str_contains(word, STR("@")) || str_contains(word, STR("://"));
    for (size_t start = 0, end; start < word.len; start = MAX(end, start + 1)) {
        bool has_digit = false;
        for (end = start; end < word.len && (is_letter(word.ptr[end]) || is_digit(word.ptr[end])); end++) {
            if (end > start && is_upper(word.ptr[end]) && is_lower(word.ptr[end - 1]))
                break;
            has_digit = has_digit || is_digit(word.ptr[end]);
        }
        struct str part = str_slice(word, start, end);
        bool starts_id = part.len == 1 && end + 1 < word.len && is_digit(word.ptr[end + 1]);
        bool is_filler =
            is_address && among(str_dup(out->arena, part), "http https www com org net example test");
        if (!has_digit && !starts_id && !is_filler)
            add_word(out, part);
    }
}

const char *plain_words(struct arena *arena, struct str text)
{
    struct buf out = { arena };
    for (struct str word; str_next_word(&text, &word);)
        is_prose(word) ? add_word(&out, word) : add_identifier(&out, word);
    return buf_cstr(&out);
}

const char *bare_tool_name(const char *tool)
{
    const char *server = starts_with(tool, "mcp__") ? tool + strlen("mcp__") : tool;
    const char *separator = strstr(server, "__");
    return server != tool && separator ? separator + strlen("__") : server;
}

bool amount_parse(struct str word, double *amount)
{
    char digits[24];
    size_t count = 0;
    LIST_EACH (sign, LIST("$", "€", "£", "¥"))
        str_skip(&word, str_of(sign));
    while (word.len && is_one_of(word.ptr[word.len - 1], ".,;:!?%"))
        word.len--;
    bool thousands = str_ends(word, STR("k"));
    word.len -= thousands;
    if (!word.len || word.len > sizeof digits || !is_digit(*word.ptr))
        return false;
    for (size_t i = 0; i < word.len; i++) {
        /* A comma before three digits groups them, and any other is a decimal point. */
        bool groups = word.ptr[i] == ',' && i + 3 < word.len && is_digit(word.ptr[i + 3]);
        if (!groups)
            digits[count++] = (char)(word.ptr[i] == ',' ? '.' : word.ptr[i]);
    }
    if (!str_to_real((struct str){ digits, count }, amount))
        return false;
    *amount *= thousands ? 1000 : 1;
    return true;
}

struct wording {
    struct arena *arena;
    const char *project; /* or NULL */
    struct buf target, lines;
    double largest_argument, largest_amount;
};

/* The project's own path says nothing of the call, and would differ from machine to machine. */
static struct str without_project(const struct wording *wording, struct str text)
{
    if (!wording->project || equal(wording->project, "/"))
        return text;
    return str_of(
        str_replace(wording->arena, text, str_of(format(wording->arena, "%s/", wording->project)), STR("")));
}

static void note_amounts(struct wording *wording, struct str text)
{
    double amount = 0;
    if (amount_parse(str_trim(text), &amount))
        wording->largest_argument = MAX(wording->largest_argument, amount);
    for (struct str word; str_next_word(&text, &word);)
        if (amount_parse(word, &amount))
            wording->largest_amount = MAX(wording->largest_amount, amount);
}

static bool names_an_id(struct arena *arena, const char *key)
{
    const char *words = str_lower(arena, str_of(plain_words(arena, str_of(key))));
    return among(words + str_after_last(str_of(words), ' '), "id ids number no ref sku order ticket");
}

/* One line for each line of each value, the first after its key. */
static void add_argument(struct wording *wording, const char *key, const struct json *value)
{
    struct arena *arena = wording->arena;
    if (json_is(value, JSON_ARRAY) || json_is(value, JSON_OBJECT)) {
        for (size_t i = 0; i < value->count; i++)
            add_argument(wording, json_is(value, JSON_OBJECT) ? value->items[i].key.ptr : key,
                         value->items[i].value);
        return;
    }
    struct str text =
        without_project(wording, json_cstr(value) ? value->text : json_dump(arena, value, JSON_COMPACT));
    if (among(key, TARGET_KEYS) && wording->target.len + text.len <= LONGEST_TARGET_BYTES) {
        add_word(&wording->target, str_of(plain_words(arena, text)));
        return;
    }
    if (names_an_id(arena, key) && !str_contains(text, STR(" ")) && strpbrk(text.ptr, "0123456789"))
        return;
    note_amounts(wording, text);
    if (*key && !among(key, CONTENT_KEYS))
        buf_printf(&wording->lines, "%s ", plain_words(arena, str_of(key)));
    for (struct str line; str_next_line(&text, &line);)
        buf_printf(&wording->lines, "%s\n", plain_words(arena, line));
}

static struct strings passages_of(struct arena *arena, struct str lines)
{
    struct strings passages = { 0 };
    struct map seen = { arena };
    struct buf passage = { arena };
    size_t total = 0, words = 0;
    for (struct str rest = lines, word; str_next_word(&rest, &word);)
        total += 1 + word.len / 16;
    for (struct str rest = lines, word; str_next_word(&rest, &word);) {
        /* Text with no spaces, as in Chinese, is cut by length. */
        struct str start = utf8_prefix(word, LONGEST_WORD_BYTES);
        rest = (struct str){ start.ptr + start.len, rest.len + word.len - start.len };
        add_word(&passage, start);
        words += 1 + start.len / 4 * (start.len < word.len);
        bool pause = is_one_of(start.ptr[start.len - 1], ".?!") || str_starts(rest, STR("\n"));
        if (total <= WHOLE_CALL_WORDS ||
            !((pause && words >= SHORTEST_PASSAGE_WORDS) || words >= LONGEST_PASSAGE_WORDS))
            continue;
        const char *text = str_dup(arena, buf_str(&passage));
        if (map_add(&seen, str_of(text)))
            strings_add(arena, &passages, text);
        passage.len = words = 0;
    }
    if (passage.len || !passages.count)
        strings_add(arena, &passages, buf_cstr(&passage));
    return passages;
}

static void keep_both_ends(struct strings *passages)
{
    size_t half = MAX_PASSAGES / 2;
    memmove((void *)(passages->items + half), (void *)(passages->items + passages->count - half),
            (half + 1) * sizeof *passages->items);
    passages->count = MAX_PASSAGES;
}

static const char *verb_of_access(const char *kind)
{
    if (equal(kind, "delete"))
        return "deletes";
    return equal(kind, "move") ? "moves" : "changes";
}

/* A command need not say that it changes a file. A file tool does, so only where it does so is added. */
static const char *effects_words(const struct wording *wording, const struct json *facts)
{
    struct arena *arena = wording->arena;
    struct buf out = { arena };
    size_t count = 0;
    bool outside = false;
    JSON_EACH (access, json_get(facts, "accesses")) {
        const char *kind = json_get_or(access, "kind", ""), *path = json_get_or(access, "path", "");
        bool inside = path_within(path, wording->project);
        outside = outside || (!inside && !path_within(path, "/dev") && !path_within(path, "/tmp"));
        if (!json_count(json_get(facts, "commands")) || among(kind, "read create") ||
            count++ >= WORDED_EFFECTS)
            continue;
        struct str shown = inside ? without_project(wording, str_of(path)) : str_of(path_name(path));
        buf_printf(&out, "; %s %s", verb_of_access(kind),
                   plain_words(arena, utf8_prefix(shown, LONGEST_TARGET_BYTES)));
    }
    buf_puts(&out, outside ? "; outside the project" : "");
    return buf_cstr(&out);
}

struct worded_call word_call(struct arena *arena, const char *tool, const struct json *input,
                             const struct json *facts)
{
    struct wording wording = { .arena = arena,
                               .project = json_get_cstr(facts, "project"),
                               .target = { arena },
                               .lines = { arena },
                               .largest_argument = -1,
                               .largest_amount = -1 };
    add_argument(&wording, "", input);
    const char *target = buf_cstr(&wording.target);
    struct worded_call call = { .arguments = plain_words(
                                    arena, str_of(format(arena, "%s %s", target, buf_cstr(&wording.lines)))),
                                .passages = passages_of(arena, buf_str(&wording.lines)),
                                .largest_argument = wording.largest_argument,
                                .largest_amount = wording.largest_amount };
    call.cut = call.passages.count > MAX_PASSAGES;
    if (call.cut)
        keep_both_ends(&call.passages);
    /* Every host has its own name for the shell. */
    const char *name =
        json_count(json_get(facts, "commands"))
            ? "run"
            : plain_words(arena, utf8_prefix(str_of(bare_tool_name(tool)), LONGEST_TARGET_BYTES));
    VEC_EACH (passage, &call.passages)
        *passage = format(arena, "%s%s%s: %s%s", name, *target ? " " : "", target, *passage,
                          passage == VEC_LAST(&call.passages) ? effects_words(&wording, facts) : "");
    return call;
}
