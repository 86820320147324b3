#include "checks/reader.h"

#include "base/buf.h"

#define MESSAGE_LINES 4

#define FRAME "(?:^\\s*|[ (]|File \"|file://|location: ')" FILE_NAME "(?::|\", line )(\\d+)"
#define FOREIGN_CODE                                                                                         \
    "node_modules|(?:site|dist)-packages|/usr/lib|/lib/python\\d|/rustc/|\\.cargo/registry|/gems/|/vendor/|" \
    "node:|/src/(?:testing|runtime|reflect)/|/pkg/mod/"                                                      \
    "|org\\.(?:junit|opentest4j|assertj|hamcrest)|java\\.base"
#define TEST_FILE "(?i:test|spec)[^/\\\\ ]*(?::|\", line )\\d|(?:^|/)(?:tests?|__tests__|spec)/"
#define MESSAGE_END                                                                                          \
    "^\\s*(?:at \\S|❯ |>? *\\d+ ?\\||[+-] [Ee]xpected|stack backtrace:|note: |⎯⎯|code: |" FILE_NAME ":\\d+$" \
    ")"

struct str reader_text(const struct reader *reader, size_t index)
{
    return index < reader->count ? str_slice(reader->lines[index].text, 0, READER_LINE_BYTES) : STR("");
}

bool reader_finds(struct reader *reader, size_t index, const char *pattern)
{
    /* An output needs few of the patterns, so each is compiled at its first use. */
    struct map_entry *entry = map_entry(&reader->regexes, str_of(pattern));
    if (!entry->value)
        entry->value = regex_literal(reader->arena, pattern);
    reader->matched = entry->value;
    return regex_find(entry->value, reader_text(reader, index), 0);
}

const char *reader_group(const struct reader *reader, unsigned group)
{
    struct str text = str_trim(regex_group(reader->matched, group));
    return text.len ? str_dup(reader->arena, text) : NULL;
}

int64_t reader_number(const struct reader *reader, unsigned group)
{
    int64_t number = 0;
    return str_to_int(regex_group(reader->matched, group), &number) ? number : 0;
}

size_t reader_seek(struct reader *reader, struct span span, const char *pattern)
{
    while (span.first < span.end && !reader_finds(reader, span.first, pattern))
        span.first++;
    return MIN(span.first, span.end);
}

struct span reader_below(struct reader *reader, const char *end_pattern)
{
    struct span span = { reader->at + 1, MIN(reader->at + 1 + REPORT_LINES, reader->count) };
    span.end = reader_seek(reader, span, end_pattern);
    return span;
}

struct span reader_above(struct reader *reader, const char *start_pattern)
{
    size_t first = reader->at;
    while (first && reader->at - first < REPORT_LINES && !reader_finds(reader, first - 1, start_pattern))
        first--;
    return (struct span){ first, reader->at };
}

static bool is_same_file(const char *a, const char *b)
{
    return ends_with(a, b) || ends_with(b, a);
}

void reader_locate(struct reader *reader, struct span span, struct output_failure *failure)
{
    const char *known = failure->file;
    for (size_t i = span.first; i < span.end; i++) {
        if (!reader_finds(reader, i, FRAME))
            continue;
        const char *file = reader_group(reader, 1);
        int64_t line = reader_number(reader, 2);
        if (known ? !is_same_file(file, known) : reader_finds(reader, i, FOREIGN_CODE))
            continue;
        bool is_best = known || reader_finds(reader, i, TEST_FILE);
        if (is_best || !failure->file) {
            failure->file = known ? known : file;
            failure->line = line;
        }
        if (is_best)
            return;
    }
}

const char *reader_message(struct reader *reader, struct span span)
{
    struct buf message = { reader->arena };
    size_t taken = 0;
    for (size_t i = span.first; i < span.end && taken < MESSAGE_LINES; i++) {
        struct str text = str_trim(reader_text(reader, i));
        if (!text.len)
            continue;
        if (reader_finds(reader, i, MESSAGE_END))
            break;
        buf_puts(&message, taken++ ? " " : "");
        buf_add(&message, text);
    }
    return taken ? buf_cstr(&message) : NULL;
}

/* Tools name a failure as it happens and again in a summary. */
static bool is_same_failure(const struct output_failure *a, const struct output_failure *b)
{
    if (a->test || b->test)
        return equal(a->test, b->test) && (!a->file || !b->file || is_same_file(a->file, b->file));
    return a->line == b->line && str_eq(str_of(a->file), str_of(b->file)) &&
           str_eq(str_of(a->message), str_of(b->message));
}

void reader_add(struct reader *reader, const struct output_failure *failure)
{
    VEC_EACH (known, &reader->report.failures) {
        if (!is_same_failure(known, failure))
            continue;
        known->file = known->file ? known->file : failure->file;
        known->line = known->line ? known->line : failure->line;
        known->message = known->message ? known->message : failure->message;
        return;
    }
    if (reader->report.failures.count < OUTPUT_MAX_FAILURES)
        VEC_PUSH(reader->arena, &reader->report.failures, *failure);
}
