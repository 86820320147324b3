#include "gate/anchor/wording.h"

#include "base/map.h"
#include "base/utf8.h"

#define WHOLE_CALL_WORDS 40
#define SHORTEST_PASSAGE_WORDS 6
#define LONGEST_PASSAGE_WORDS 32
#define LONGEST_WORD_BYTES 120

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
    size_t at = str_find(word, STR("@"));
    if (at != STR_NOT_FOUND && at > 0 && str_contains(str_from(word, at), STR(".")))
        word.len = at;
    for (size_t start = 0, end; start < word.len; start = MAX(end, start + 1)) {
        bool has_digit = false;
        for (end = start; end < word.len && (is_letter(word.ptr[end]) || is_digit(word.ptr[end])); end++) {
            if (end > start && is_upper(word.ptr[end]) && is_lower(word.ptr[end - 1]))
                break;
            has_digit = has_digit || is_digit(word.ptr[end]);
        }
        if (!has_digit)
            add_word(out, str_slice(word, start, end));
    }
}

const char *plain_words(struct arena *arena, struct str text)
{
    struct buf out = { arena };
    for (struct str word; str_next_word(&text, &word);)
        is_prose(word) ? add_word(&out, word) : add_identifier(&out, word);
    return buf_cstr(&out);
}

const char *without_negation(struct arena *arena, const char *text)
{
    struct buf out = { arena };
    for (struct str rest = str_of(text), word, next; str_next_word(&rest, &word);) {
        const char *lower = str_lower(arena, word);
        bool helps_not = among(lower, "do must may should shall") &&
                         str_next_word(&(struct str){ rest.ptr, rest.len }, &next) &&
                         str_eq_nocase(next, STR("not"));
        if (!helps_not && !among(lower, "not no never cannot don't don’t mustn't can't shouldn't"))
            add_word(&out, word);
    }
    out.len -= str_ends(buf_str(&out), STR("."));
    return buf_cstr(&out);
}

void add_clauses(struct arena *arena, const char *text, struct strings *clauses)
{
    struct buf clause = { arena };
    for (struct str rest = str_of(text), word; str_next_word(&rest, &word);) {
        bool joins = among(str_dup(arena, word), "and or — -"),
             ends = is_one_of(word.ptr[word.len - 1], ",.;");
        if (!joins)
            add_word(&clause, str_slice(word, 0, word.len - ends));
        if ((joins || ends || !str_trim(rest).len) && clause.len > 2)
            strings_add(arena, clauses, str_dup(arena, buf_str(&clause)));
        clause.len = joins || ends ? 0 : clause.len;
    }
}

/* One line for each line of each text. Other values are known only by their keys. */
static void add_values(struct buf *lines, const struct json *value, const char *key)
{
    struct str text = json_cstr(value) ? value->text : json_count(value) ? STR("") : str_of(key);
    for (struct str line; str_next_line(&text, &line);)
        buf_printf(lines, "%s\n", plain_words(lines->arena, line));
    for (size_t i = 0; i < json_count(value); i++)
        add_values(lines, value->items[i].value, value->items[i].key.ptr);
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

static const char *text_named(const struct json *input, const char *keys)
{
    JSON_EACH_MEMBER (member, input)
        if (json_cstr(member->value) && among(member->key.ptr, keys))
            return json_cstr(member->value);
    return NULL;
}

static bool starts_by_looking(struct arena *arena, const char *text)
{
    struct str rest = str_of(str_lower(arena, str_of(plain_words(arena, str_slice(str_of(text), 0, 200))))),
               word;
    for (int i = 0; i < 3 && str_next_word(&rest, &word); i++)
        if (among(str_dup(arena, word),
                  "search read query check get look lookup list find fetch show view describe select explain "
                  "with cat ls grep glob head tail status log logs diff top"))
            return true;
    return false;
}

struct worded_call word_call(struct arena *arena, const char *tool, const struct json *input)
{
    struct buf lines = { arena };
    add_values(&lines, input, NULL);
    struct worded_call call = { passages_of(arena, buf_str(&lines)) };
    if (call.passages.count > MAX_PASSAGES) {
        const char **passages = call.passages.items;
        memmove((void *)(passages + MAX_PASSAGES / 2),
                (void *)(passages + call.passages.count - MAX_PASSAGES / 2),
                (MAX_PASSAGES / 2 + 1) * sizeof *passages);
        call.passages.count = MAX_PASSAGES;
        call.cut = true;
    }
    const char *code = text_named(input, strcasestr(tool, "sql") ? "sql query" : "command cmd sql"),
               *path = text_named(input, "path file file_path");
    const char *recipient = text_named(input, "to recipient channel"),
               *target = path        ? path
                         : recipient ? recipient
                                     : text_named(input, "url");
    /* Here a mail domain matters: it tells a colleague from a customer. */
    const char *aim = target ? plain_words(arena, str_of(str_replace(arena, str_slice(str_of(target), 0, 400),
                                                                     STR("@"), STR("/"))))
                             : *call.passages.items;
    struct str folder = { 0 };
    if (target || call.passages.count == 1)
        call.aim = format(arena, "%s: %s", plain_words(arena, str_of(tool)), aim);
    call.folder =
        path && str_next_word(&(struct str){ aim, strlen(aim) }, &folder) ? str_dup(arena, folder) : NULL;
    call.only_looks = starts_by_looking(arena, code ? code : tool);
    call.has_recipient = recipient != NULL;
    call.is_code = code != NULL;
    return call;
}
