/* BERT's uncased tokenizer: clean, strip accents, split at spaces and punctuation, then longest pieces first.
 */
#include "anchor/model/layout.h"
#include "base/text/unicode.h"
#include "base/text/utf8.h"

#define MAX_WORD_CHARACTERS 100
enum { TOKEN_UNKNOWN = 100, TOKEN_FIRST = 101, TOKEN_LAST = 102 };

struct tokenizer {
    const struct model_file *file;
    struct token_ids ids;
    struct buf word; /* after "##", which marks a piece that continues one */
    size_t characters;
};

static int find_piece(const struct model_file *file, struct str piece)
{
    for (size_t slot = piece_slot(piece), tries = 0; file->slots[slot] && tries++ < VOCABULARY_SLOTS;
         slot = (slot + 1) % VOCABULARY_SLOTS) {
        size_t id = (file->slots[slot] - 1U) % VOCABULARY_SIZE;
        if (str_eq(piece, str_slice((struct str){ file->pieces, VOCABULARY_BYTES }, file->starts[id],
                                    file->starts[id + 1])))
            return (int)id;
    }
    return -1;
}

static void add_id(struct tokenizer *tokenizer, int id)
{
    VEC_PUSH(tokenizer->word.arena, &tokenizer->ids, (uint16_t)id);
}

static void end_word(struct tokenizer *tokenizer)
{
    char *text = tokenizer->word.ptr;
    size_t before = tokenizer->ids.count, len = tokenizer->word.len;
    int id = tokenizer->characters > MAX_WORD_CHARACTERS ? -1 : 0;
    for (size_t start = 2, end = len; id >= 0 && start < len; start = end) {
        size_t from = start == 2 ? start : start - 2;
        memcpy(text + start - 2, "##", 2); // NOLINT(bugprone-not-null-terminated-result): within the word
        for (end = len;
             end > start && (id = find_piece(tokenizer->file, (struct str){ text + from, end - from })) < 0;)
            end--;
        add_id(tokenizer, id);
    }
    if (id < 0) {
        tokenizer->ids.count = before;
        add_id(tokenizer, TOKEN_UNKNOWN);
    }
    tokenizer->word.len = 2;
    tokenizer->characters = 0;
}

static bool is_ideograph(uint32_t point)
{
    return (point >= 0x4e00 && point <= 0x9fff) || (point >= 0x3400 && point <= 0x4dbf) ||
           (point >= 0xf900 && point <= 0xfaff) || (point >= 0x20000 && point <= 0x2a6df) ||
           (point >= 0x2a700 && point <= 0x2b81f) || (point >= 0x2b920 && point <= 0x2ceaf) ||
           (point >= 0x2f800 && point <= 0x2fa1f);
}

static void add_character(struct tokenizer *tokenizer, uint32_t point, bool alone)
{
    alone = alone || (point < 0x80 ? !is_alnum((char)point) : unicode_class(point) == UNICODE_PUNCTUATION);
    if (alone)
        end_word(tokenizer);
    if (tokenizer->characters++ <= MAX_WORD_CHARACTERS)
        utf8_add(&tokenizer->word, unicode_lower(point));
    if (alone)
        end_word(tokenizer);
}

static bool take_special(struct tokenizer *tokenizer, struct str *text)
{
    if (*text->ptr != '[')
        return false;
    LIST_EACH (special, LIST("[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"))
        if (str_skip(text, str_of(special))) {
            end_word(tokenizer);
            add_id(tokenizer, MAX(find_piece(tokenizer->file, str_of(special)), 0));
            return true;
        }
    return false;
}

struct token_ids model_tokenize(struct arena *arena, const struct model *model, struct str text,
                                size_t max_tokens)
{
    struct tokenizer tokenizer = { model->file, .word = { arena } };
    buf_puts(&tokenizer.word, "##");
    add_id(&tokenizer, TOKEN_FIRST);
    while (text.len && tokenizer.ids.count < max_tokens) {
        if (take_special(&tokenizer, &text))
            continue;
        uint32_t point = utf8_next(&text), parts[UNICODE_MAX_PARTS];
        enum unicode_class class =
            point == UTF8_INVALID || point == UTF8_REPLACEMENT ? UNICODE_CONTROL : unicode_class(point);
        if (class == UNICODE_SPACE || point == '\t' || point == '\n' || point == '\r')
            end_word(&tokenizer);
        for (size_t i = 0, count = class == UNICODE_SPACE || class == UNICODE_CONTROL
                                       ? 0
                                       : unicode_decompose(point, false, parts);
             i < count; i++)
            if (unicode_class(parts[i]) != UNICODE_ACCENT)
                add_character(&tokenizer, parts[i], is_ideograph(point));
    }
    end_word(&tokenizer);
    tokenizer.ids.count = MIN(tokenizer.ids.count, max_tokens - 1);
    add_id(&tokenizer, TOKEN_LAST);
    return tokenizer.ids;
}
