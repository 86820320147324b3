#include "proof/csv.h"

#include "base/text/utf8.h"

#define HEADER_WITHIN_ROWS 100

static struct str trim_cell(struct str cell)
{
    cell = str_trim(cell);
    while (str_skip(&cell, STR("\xc2\xa0")))
        cell = str_trim(cell);
    while (str_ends(cell, STR("\xc2\xa0")))
        cell = str_trim(str_slice(cell, 0, cell.len - 2));
    return cell;
}

static size_t cell_length(const struct csv *csv)
{
    size_t length = 0;
    for (const char *at = csv->rest.ptr; length < csv->rest.len; length++)
        if (at[length] == csv->separator || at[length] == '\n' || at[length] == '\r')
            break;
    return length;
}

static bool take_quoted(struct csv *csv, struct str *cell, struct err *err)
{
    struct str text = csv->rest;
    size_t end = 0;
    for (; end < text.len && (text.ptr[end] != '"' || str_starts(str_from(text, end), STR("\"\""))); end++) {
        csv->next_line += text.ptr[end] == '\n';
        end += text.ptr[end] == '"';
    }
    if (end == text.len)
        return fail(err, ERR_INPUT, "%s:%zu: a quote is never closed", csv->name, csv->line);
    *cell = str_slice(text, 0, end);
    if (memchr(cell->ptr, '"', cell->len))
        *cell = str_of(str_replace(csv->arena, *cell, STR("\"\""), STR("\"")));
    csv->rest = str_from(text, end + 1);
    size_t after = cell_length(csv);
    if (str_trim(str_slice(csv->rest, 0, after)).len)
        return fail(err, ERR_INPUT, "%s:%zu: text follows a closing quote", csv->name, csv->line);
    csv->rest = str_from(csv->rest, after);
    return true;
}

static bool take_row(struct csv *csv, struct err *err)
{
    csv->cells.count = 0;
    csv->line = csv->next_line++;
    do {
        while (str_skip(&csv->rest, STR(" ")))
            continue;
        struct str cell = str_slice(csv->rest, 0, cell_length(csv));
        if (!str_skip(&csv->rest, STR("\"")))
            csv->rest = str_from(csv->rest, cell.len);
        else if (!take_quoted(csv, &cell, err))
            return false;
        if (csv->cells.count == CSV_MAX_COLUMNS)
            return fail(err, ERR_TOO_LARGE, "%s:%zu: more than %d columns", csv->name, csv->line,
                        CSV_MAX_COLUMNS);
        VEC_PUSH(csv->arena, &csv->cells, trim_cell(cell));
    } while (str_skip(&csv->rest, (struct str){ &csv->separator, 1 }));
    str_skip(&csv->rest, STR("\r"));
    str_skip(&csv->rest, STR("\n"));
    while (csv->cells.count && !VEC_LAST(&csv->cells)->len)
        csv->cells.count--;
    return true;
}

/* "Frame ms" is frame_ms. */
static bool is_similar(const char *a, const char *b)
{
    for (; *a && *b; a++, b++)
        if (to_lower(*a) != to_lower(*b) && !(is_one_of(*a, " _") && is_one_of(*b, " _")))
            return false;
    return *a == *b;
}

int csv_column(const struct csv *csv, const char *name)
{
    int exact = -1, similar = -1, exact_count = 0, similar_count = 0;
    for (size_t i = 0; i < csv->header.count; i++) {
        if (equal(csv->header.items[i], name)) {
            exact = (int)i;
            exact_count++;
        } else if (is_similar(csv->header.items[i], name)) {
            similar = (int)i;
            similar_count++;
        }
    }
    return exact_count == 1 ? exact : !exact_count && similar_count == 1 ? similar : -1;
}

static size_t count_wanted(const struct csv *csv, const char *const *wanted)
{
    size_t count = 0;
    LIST_EACH (name, wanted)
        count += csv_column(csv, name) >= 0;
    return count;
}

/* Keeps in *best the row with the most wanted names and, among those, the most cells. */
static void seek_header(struct csv csv, const char *const *wanted, struct csv *best, struct err *fault)
{
    for (int row = 0; row < HEADER_WITHIN_ROWS && csv.rest.len && take_row(&csv, fault); row++) {
        csv.header = (struct strings){ 0 };
        VEC_EACH (cell, &csv.cells)
            strings_add(csv.arena, &csv.header, str_dup(csv.arena, *cell));
        size_t found = count_wanted(&csv, wanted), most = count_wanted(best, wanted);
        bool wider = csv.header.count > best->header.count && (csv.separator != best->separator || !found);
        if (found > most || (found == most && wider))
            *best = csv;
    }
}

/* The cell without the spellings that can be read one way only: a typeset minus, and spaces in a number. */
static struct str tidy_number(struct csv *csv, struct str cell)
{
    csv->number.len = 0;
    for (struct str rest = cell; rest.len;) {
        const char *start = rest.ptr;
        uint32_t point = utf8_next(&rest);
        bool groups = point == ' ' || point == 0xa0 || point == 0x202f || point == '\'' || point == 0x2019;
        if (point == 0x2212)
            buf_putc(&csv->number, '-');
        else if (!groups || rest.len < 3 || !is_digit(rest.ptr[2]) || !is_digit(rest.ptr[1]) ||
                 (rest.len > 3 && is_digit(rest.ptr[3])))
            buf_add(&csv->number, (struct str){ start, (size_t)(rest.ptr - start) });
    }
    return buf_str(&csv->number);
}

/* Whether the marks in the whole part of a number stand where thousands would. */
static bool is_grouped(const char *number, char mark)
{
    number += is_one_of(*number, "+-");
    size_t digits = strspn(number, "0123456789");
    if (digits < 1 || digits > 3 || *number == '0' || number[digits] != mark)
        return false;
    for (number += digits; *number == mark; number += 4)
        if (strspn(number + 1, "0123456789") != 3)
            return false;
    return !strchr(number, mark) && !is_one_of(*number, "eE");
}

static char other_mark(char mark)
{
    return (char)(mark == ',' ? '.' : ',');
}

/* The decimal mark that a number shows; 0 if it has none, or if it could be either, as 1,234 can. */
static char shown_decimal(const char *number)
{
    const char *dot = strrchr(number, '.'), *comma = strrchr(number, ',');
    const char *last = dot && (!comma || dot > comma) ? dot : comma;
    if (!last || number[strspn(number, "0123456789+-.,eE")])
        return 0;
    bool alone = strchr(number, *last) == last;
    if (dot && comma ? is_grouped(number, other_mark(*last)) : alone && !is_grouped(number, *last))
        return *last;
    if (!alone && is_grouped(number, *last) && !(dot && comma))
        return other_mark(*last);
    return 0;
}

/* Looks down the column for a number that settles the question. */
static char find_decimal(const struct csv *csv, size_t column)
{
    struct csv ahead = { .arena = csv->arena,
                         .name = csv->name,
                         .separator = csv->separator,
                         .rest = csv->rest,
                         .number = { csv->arena } };
    char found = 0;
    while (!found && ahead.rest.len && take_row(&ahead, NULL))
        if (column < ahead.cells.count)
            found = shown_decimal(tidy_number(&ahead, ahead.cells.items[column]).ptr);
    return found;
}

bool csv_open(struct arena *arena, const char *name, struct str text, const char *const *wanted,
              struct csv *csv, struct err *err)
{
    if (memchr(text.ptr, 0, text.len))
        return fail(err, ERR_INPUT, "%s is not UTF-8 text; save it as CSV UTF-8", name);
    struct csv start = {
        .arena = arena, .name = name, .rest = utf8_skip_bom(text), .next_line = 1, .number = { arena }
    };
    bool too_wide = false;
    *csv = (struct csv){ 0 };
    for (const char *separator = ",;\t|"; *separator; separator++) {
        struct err fault = { 0 };
        start.separator = *separator;
        seek_header(start, wanted, csv, &fault);
        too_wide = too_wide || fault.code == ERR_TOO_LARGE;
    }
    csv->cells = start.cells;
    const char *missing = NULL;
    LIST_EACH (column, wanted)
        missing = !missing && csv_column(csv, column) < 0 ? column : missing;
    if (too_wide && (missing || csv->header.count < 2))
        return fail(err, ERR_TOO_LARGE, "%s has more than %d columns", name, CSV_MAX_COLUMNS);
    if (!csv->header.count)
        return fail(err, ERR_INPUT, "%s has no header row", name);
    return !missing ||
           fail(err, ERR_INPUT,
                "%s:%zu: no single column is named %s among: %.1000s (the header must be in the first %d "
                "rows)",
                name, csv->line, missing, list_join(arena, csv->header.items, ", "), HEADER_WITHIN_ROWS);
}

bool csv_next(struct csv *csv, bool *found, struct err *err)
{
    for (*found = false; !*found && csv->rest.len; *found = csv->cells.count)
        if (!take_row(csv, err))
            return false;
    if (*found && csv->cells.count > csv->header.count)
        return fail(err, ERR_INPUT,
                    "%s:%zu: %zu cells under a header of %zu; quote any that holds the separator", csv->name,
                    csv->line, csv->cells.count, csv->header.count);
    while (csv->cells.count < csv->header.count)
        VEC_PUSH(csv->arena, &csv->cells, STR(""));
    return true;
}

static void settle_decimal(struct csv *csv, size_t column, const char *number)
{
    csv->decimal = shown_decimal(number);
    if (!csv->decimal)
        csv->decimal = find_decimal(csv, column);
    /* Where commas separate, 1.234 is no thousand. */
    if (!csv->decimal && csv->separator == ',' && !strchr(number, ','))
        csv->decimal = '.';
}

bool csv_number(struct csv *csv, size_t column, double *value, struct str *plain, struct err *err)
{
    struct str cell = csv->cells.items[column], number = tidy_number(csv, cell);
    bool marked = strpbrk(number.ptr, ".,") && !number.ptr[strspn(number.ptr, "0123456789+-.,eE")];
    if (marked && !csv->decimal)
        settle_decimal(csv, column, number.ptr);
    if (marked && !csv->decimal)
        return fail(err, ERR_INPUT,
                    "%s:%zu: the mark in %.*s could be for decimals or thousands; say which with --decimal",
                    csv->name, csv->line, STR_ARG(cell));
    char thousands = (char)(csv->decimal == ',' ? '.' : ',');
    bool sound = !strchr(number.ptr, thousands) || is_grouped(number.ptr, thousands);
    size_t length = 0;
    for (size_t i = 0; i < number.len; i++)
        if (number.ptr[i] != thousands)
            csv->number.ptr[length++] = (char)(number.ptr[i] == ',' ? '.' : number.ptr[i]);
    number.len = length;
    if (plain)
        *plain = number;
    return (sound && str_to_real(number, value)) ||
           fail(err, ERR_INPUT, "%s:%zu: %s is '%.*s', which is not a number%s", csv->name, csv->line,
                csv->header.items[column], STR_ARG(str_slice(cell, 0, 60)),
                sound ? "" : " with this file's decimal mark");
}
