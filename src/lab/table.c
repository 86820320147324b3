#include "lab/table.h"

#include "base/text/utf8.h"
#include "proof/csv.h"

static bool add_row(const struct trial *trial, const struct input *input, struct table *table, struct row row,
                    struct err *err)
{
    if (table->count == TABLE_MAX_ROWS)
        return fail(err, ERR_TOO_LARGE, "%s has more than %d rows", input->name, TABLE_MAX_ROWS);
    VEC_PUSH(trial->arena, table, row);
    return true;
}

static bool rows_from_json(const struct trial *trial, const struct input *input, const char *const *columns,
                           const struct strings *names, struct table *table, struct err *err)
{
    struct json *rows = NULL;
    if (!input_json(trial->arena, input, &rows, err))
        return false;
    JSON_EACH_MEMBER (member, rows)
        rows = json_is(member->value, JSON_ARRAY) && !json_is(rows, JSON_ARRAY) ? member->value : rows;
    JSON_EACH (item, rows) {
        struct row row = { 0 };
        for (size_t i = 0, texts = 0; columns[i]; i++) {
            const struct json *value =
                json_count(item) || names->count > 1 ? json_get(item, names->items[i]) : item;
            bool is_text = ends_with(columns[i], "$");
            if (!(is_text ? json_is(value, JSON_STRING) : json_is_number(value)))
                return fail(err, ERR_INPUT, "%s: item %zu needs %s as %s", input->name, table->count + 1,
                            names->items[i], is_text ? "text" : "a number");
            if (is_text)
                row.text[texts++] = json_cstr(value);
            row.at[i] = json_real(value, 0);
        }
        if (!add_row(trial, input, table, row, err))
            return false;
    }
    return true;
}

static bool rows_from_csv(const struct trial *trial, const struct input *input, const char *const *columns,
                          const struct strings *names, struct table *table, struct err *err)
{
    struct arena *arena = trial->arena;
    struct csv csv;
    size_t positions[TABLE_MAX_COLUMNS] = { 0 };
    if (!csv_open(arena, input->name, input->bytes, names->items, &csv, err))
        return false;
    if (arg_given(trial->call, "decimal"))
        csv.decimal = equal(arg_text(trial->call, "decimal"), "comma") ? ',' : '.';
    for (size_t i = 0; i < names->count; i++)
        positions[i] = (size_t)csv_column(&csv, names->items[i]);
    for (bool found = true; csv_next(&csv, &found, err);) {
        struct row row = { 0 };
        if (!found)
            return true;
        for (size_t i = 0, texts = 0; columns[i]; i++)
            if (ends_with(columns[i], "$"))
                row.text[texts++] = str_dup(arena, csv.cells.items[positions[i]]);
            else if (!csv_number(&csv, positions[i], &row.at[i], NULL, err))
                return false;
        if (!add_row(trial, input, table, row, err))
            return false;
    }
    return false;
}

bool table_read(struct trial *trial, const char *role, const char *const *columns, struct table *table,
                struct err *err)
{
    const struct input *input = NULL;
    struct strings names = { 0 };
    *table = (struct table){ 0 };
    LIST_EACH (column, columns)
        strings_add(trial->arena, &names, str_replace(trial->arena, str_of(column), STR("$"), STR("")));
    if (!trial_only(trial, role, &input, err))
        return false;
    struct str text = str_trim(utf8_skip_bom(input->bytes));
    bool is_json = text.len && is_one_of(*text.ptr, "[{");
    if (is_json ? !rows_from_json(trial, input, columns, &names, table, err)
                : !rows_from_csv(trial, input, columns, &names, table, err))
        return false;
    return table->count || fail(err, ERR_INPUT, "%s has no rows", input->name);
}
