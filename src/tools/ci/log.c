#include "tools/ci/log.h"

#include "base/text/text.h"
#include "base/text/utf8.h"
#include "checks/plain.h"
#include "secrets/redact.h"

#define WINDOW_BYTES (12 * MIB)
#define SHARE_BYTES MIB /* what thinning keeps for each reason */
#define WARNING_BYTES 400
#define KEY_LINE_BYTES 32 /* of base64 in a row */

static struct str skip_timestamp(struct str line)
{
    size_t end = sizeof "2027-01-02T03:04:05" - 1;
    if (line.len <= end || line.ptr[4] != '-' || line.ptr[10] != 'T' || !is_digit(line.ptr[0]))
        return line;
    while (end < line.len && (is_digit(line.ptr[end]) || line.ptr[end] == '.'))
        end++;
    struct str rest = str_from(line, end);
    return str_skip(&rest, STR("Z ")) || str_eq(rest, STR("Z")) ? str_from(line, end + 2) : line;
}

/* Returns CUE(RED) if a colour that it dropped was red. */
static uint32_t add_without_colours(struct buf *out, struct str line)
{
    return plain_add_line(out, line) ? CUE(RED) : 0;
}

/* `gh` writes the escape character as "^[". Takes such colour codes out of the last line of `text`. */
static uint32_t drop_spelled_colours(struct buf *text, size_t start)
{
    struct str line = { text->ptr + start, text->len - start };
    if (!memchr(line.ptr, '^', line.len) || !str_contains(line, STR("^[[")))
        return 0;
    AUTO(arena_release) struct arena scratch = { 0 };
    line = str_of(str_replace(&scratch, line, STR("^[["), STR("\033[")));
    text->len = start;
    return add_without_colours(text, line);
}

static uint32_t note_step(struct build_log *log, struct str command)
{
    if (!log->first_exit) {
        log->step.len = 0;
        buf_add(&log->step, command);
        log->step_line = log->line_count;
    }
    return CUE(STEP);
}

static uint32_t note_exit(struct build_log *log)
{
    log->last_exit = log->line_count;
    log->first_exit = log->first_exit ? log->first_exit : log->line_count;
    return CUE(EXIT);
}

static void note_warning(struct build_log *log, struct str text)
{
    if (log->warnings.count < LOG_MAX_WARNINGS)
        strings_add(log->arena, &log->warnings,
                    text_shorten(log->arena, redact(log->arena, text), WARNING_BYTES));
}

static uint32_t read_actions_mark(struct build_log *log, struct str text)
{
    log->in_script = str_starts(text, STR("##[group]Run "));
    if (str_skip(&text, STR("##[group]Run ")))
        return note_step(log, text);
    if (str_skip(&text, STR("##[warning]")))
        note_warning(log, text);
    if (!str_skip(&text, STR("##[error]")))
        return 0;
    log->timed_out |= str_contains(text, STR("exceeded the maximum execution time")) ||
                      str_contains(text, STR("has timed out after"));
    log->cancelled |= !log->first_exit && str_starts(text, STR("The operation was canceled"));
    return note_exit(log);
}

static uint32_t read_travis_mark(struct build_log *log, struct str text, uint32_t cues)
{
    if (str_starts(text, STR("No output has been received")) ||
        str_starts(text, STR("The job exceeded the maximum"))) {
        log->timed_out = true;
        return note_exit(log);
    }
    if (!(cues & (CUE(ECHO) | CUE(CHORE))))
        return 0;
    size_t prompt = str_starts(text, STR("travis_")) ? str_find(text, STR("\r$ ")) : STR_NOT_FOUND;
    if (prompt != STR_NOT_FOUND)
        return note_step(log, str_from(text, prompt + 3));
    if (!str_contains(text, STR("The command \"")) && !str_contains(text, STR("\" exited with ")))
        return 0;
    return str_contains(text, STR("exited with 0")) || !(cues & CUE(ECHO)) ? 0 : note_exit(log);
}

/* The redactor sees one line at a time, so the body of a key is known only here. */
static bool continues_key(struct str text)
{
    size_t longest = 0;
    text = str_trim(text);
    for (size_t i = 0, run = 0; i < text.len; i++) {
        run = is_alnum(text.ptr[i]) || is_one_of(text.ptr[i], "+/=") ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest >= MIN(text.len, KEY_LINE_BYTES) || str_ends(text, STR("=")) ||
           str_contains(text, STR("Proc-Type:")) || str_contains(text, STR("DEK-Info:"));
}

static size_t memory_of(const struct log_line *line)
{
    return line->len + 2 * sizeof *line;
}

/* Marks the lines around each one with these cues, earliest first, until a share is spent. */
static void keep_around(const struct build_log *log, bool *kept, uint32_t cues, size_t before, size_t after)
{
    size_t spent = 0, next = 0;
    for (size_t i = 0; i < log->lines.count && spent < SHARE_BYTES; i++) {
        if (!(log->lines.items[i].cues & cues))
            continue;
        for (next = MAX(next, i - MIN(i, before)); next <= i + after && next < log->lines.count; next++) {
            spent += memory_of(&log->lines.items[next]);
            kept[next] = true;
        }
    }
}

static void thin(struct build_log *log)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    bool *kept = ARENA_ARRAY(&scratch, bool, log->lines.count);
    keep_around(log, kept, CUE(EXIT), 200, 2);
    keep_around(log, kept, CUE(VERDICT) | CUE(CRASH), 3, 20);
    for (size_t i = log->lines.count, spent = 0; i-- && spent < SHARE_BYTES;) {
        spent += memory_of(&log->lines.items[i]);
        kept[i] = true;
    }
    size_t count = 0;
    log->text.len = 0;
    for (size_t i = 0; i < log->lines.count; i++) {
        struct log_line line = log->lines.items[i];
        if (!kept[i])
            continue;
        memmove(log->text.ptr + log->text.len, log->text.ptr + line.offset, line.len);
        line.offset = (uint32_t)log->text.len;
        log->text.len += line.len;
        log->lines.items[count++] = line;
    }
    log->lines.count = count;
}

static size_t held_bytes(const struct build_log *log)
{
    return log->text.len + 2 * sizeof(struct log_line) * log->lines.count;
}

static void add_line(struct build_log *log, struct str raw)
{
    struct log_line line = { .number = ++log->line_count, .offset = (uint32_t)log->text.len };
    raw = skip_timestamp(utf8_skip_bom(str_slice(raw, 0, LOG_MAX_LINE_BYTES)));
    line.cues = add_without_colours(&log->text, raw);
    log->in_key = log->in_key && continues_key(str_from(buf_str(&log->text), line.offset));
    if (log->in_key) {
        log->text.len = line.offset;
        buf_puts(&log->text, REDACTED);
    }
    while (log->text.len > line.offset && log->text.ptr[log->text.len - 1] == '\r')
        log->text.len--;
    line.cost = (uint32_t)(log->text.len - line.offset);
    line.cues |= drop_spelled_colours(&log->text, line.offset);
    line.len = (uint32_t)(log->text.len - line.offset);

    struct str text = log_text(log, &line);
    line.cues |= cues_of_words(text);
    line.cues |=
        str_starts(text, STR("##[")) ? read_actions_mark(log, text) : read_travis_mark(log, text, line.cues);
    line.cues |= log->in_script ? CUE(SCRIPT) : 0;
    if (line.cues & CUE(KEY))
        log->in_key = str_contains(text, STR("-----BEGIN")) && !str_contains(text, STR("-----END"));
    VEC_PUSH(log->arena, &log->lines, line);
    if (held_bytes(log) > WINDOW_BYTES)
        thin(log);
}

static void add_utf8(struct build_log *log, struct str bytes)
{
    while (bytes.len) {
        const char *newline = memchr(bytes.ptr, '\n', bytes.len);
        struct str line = str_slice(bytes, 0, newline ? (size_t)(newline - bytes.ptr) : bytes.len);
        bytes = str_from(bytes, line.len + 1);
        if (!newline || log->pending.len) {
            buf_add(&log->pending, str_slice(line, 0, LOG_MAX_LINE_BYTES - log->pending.len));
            line = buf_str(&log->pending);
        }
        if (newline) {
            add_line(log, line);
            log->pending.len = 0;
        }
    }
}

/* A chunk may end inside a character, whose start then waits for the next. */
static void add_utf16(struct build_log *log, struct str bytes)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct buf text = { &scratch };
    buf_add(&log->undecoded, bytes);
    struct str rest = utf16_convert(&text, buf_str(&log->undecoded), log->utf16);
    memmove(log->undecoded.ptr, rest.ptr, rest.len);
    log->undecoded.len = rest.len;
    add_utf8(log, buf_str(&text));
}

void log_add(struct build_log *log, struct str bytes)
{
    if (!log->text.arena) {
        log->text = log->pending = log->undecoded = log->step = (struct buf){ log->arena };
        buf_reserve(&log->text, 1);
        log->utf16 = utf16_skip_mark(&bytes);
        log->binary = !log->utf16 && str_contains(str_slice(bytes, 0, 16), STR("\0"));
    }
    if (log->utf16)
        add_utf16(log, bytes);
    else
        add_utf8(log, bytes);
}

static void read_tools(struct build_log *log)
{
    VEC(struct str) lines = { 0 };
    VEC_EACH (line, &log->lines) {
        if (log->first_exit && line->number < log->step_line)
            log->report_start++;
        else if (!log->first_exit || line->number <= log->last_exit)
            VEC_PUSH(log->arena, &lines, line->cues & CUE(SCRIPT) ? STR("") : log_text(log, line));
    }
    log->report = output_read_lines(log->arena, lines.items, lines.count);
    VEC_EACH (number, &log->report.failing_lines)
        log->lines.items[log->report_start + *number - 1].cues |= CUE(REPORT);
}

void log_finish(struct build_log *log)
{
    if (log->pending.len)
        add_line(log, buf_str(&log->pending));
    if (held_bytes(log) > 3 * SHARE_BYTES)
        thin(log);
    VEC_EACH (line, &log->lines)
        line->cues |= cues_of_form(log_text(log, line));
    read_tools(log);
}
