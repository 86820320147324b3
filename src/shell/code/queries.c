/* Statements that code hands to a database. */
#include "shell/code/reading.h"

#define MAX_STATEMENT_DEPTH 4
#define MAX_OPTION_TOKENS 32

static void add_database(struct code *code, struct value file)
{
    struct str rest = str_of(file.text);
    if (str_skip(&rest, STR("sqlite://")))
        file = value_after(&file, strlen("sqlite:///"));
    VEC_PUSH(code->arena, &code->databases, file);
}

void code_note_connection(struct code *code, size_t at)
{
    if (!is_name(code, at, "connect create_engine Database DatabaseSync Sequelize"))
        return;
    struct values places = code_values(code, code_argument(code, at, 0));
    const char *place = values_text_at(places, 0);
    bool is_embedded = is_name(code, at - 2, "sqlite3 aiosqlite duckdb") ||
                       is_name(code, at, "Database DatabaseSync") || is_sign(code, at - 2, ")");
    if (place && (starts_with(place, "sqlite:") || (is_embedded && !strstr(place, "://"))))
        add_database(code, *places.items);
    else if (!is_sign(code, at + 2, ")"))
        code->uses_server = true;
}

/* The strings of an expression, one after another. Whatever else it adds is a name to SQL. */
static void add_statement(struct code *code, struct span span, int depth, struct buf *sql)
{
    for (size_t at = span.start; at < span.end && shell_spend(code->call->machine, 1); at++) {
        const struct token *token = token_at(code, at);
        const struct span *bound = code_binding(code, at);
        if (token->kind == TOKEN_STRING && shell_spend(code->call->machine, strlen(token->text) / 256))
            buf_printf(sql, "%s%s", token->text, is_sign(code, at + 1, ",") ? ";" : "");
        else if (bound && depth < MAX_STATEMENT_DEPTH)
            add_statement(code, *bound, depth + 1, sql);
        else if (token->kind == TOKEN_NAME && sql->len)
            buf_puts(sql, " " SQL_UNKNOWN " ");
    }
}

static bool has_no_filter(const struct code *code, size_t at)
{
    return is_sign(code, at + 2, ")") || (is_sign(code, at + 2, "{") && is_sign(code, at + 3, "}"));
}

bool code_is_for_tests(struct invocation *call)
{
    if (!equal(call->name, "rails"))
        return false;
    struct options options = options_parse(call->machine, call->args, "-e --environment", OPTIONS_ANYWHERE);
    const struct value *given = options_value(&options, "-e --environment");
    const struct variable *variable = variable_get(call->machine, STR("RAILS_ENV"));
    return given ? equal(given->text, "test") : variable && equal(values_text_at(variable->items, 0), "test");
}

/* The name before this one in a chain such as `a.b().c` or `A::b()->c`; the end of the code if there is none.
 */
static size_t earlier_link(const struct code *code, size_t at)
{
    size_t before = at - 1;
    if (!is_sign(code, before, ".") && !(is_sign(code, before, ":>") && is_sign(code, --before, ":-")))
        return SIZE_MAX;
    before--;
    return is_sign(code, before, ")") ? token_at(code, before)->partner - 1 : before;
}

static bool is_model(const struct code *code, size_t at)
{
    const struct token *token = token_at(code, at);
    return token->kind == TOKEN_NAME && is_upper(*token->text) && !is_sign(code, at + 1, "(");
}

/* `User.objects.all()`, `session.query(User)` or `DB::table("users")`, with no filter after it. */
static bool is_every_row(const struct code *code, size_t at)
{
    if (is_name(code, at, "all"))
        at = is_name(code, earlier_link(code, at), "objects") ? earlier_link(code, at) : at;
    if (is_name(code, at, "all objects unscoped query") && is_model(code, earlier_link(code, at)))
        return true;
    return is_sign(code, at + 1, "(") &&
           (is_name(code, at, "table knex") || (is_name(code, at, "query") && is_model(code, at + 2)));
}

static bool has_true_option(const struct code *code, size_t at, const char *name)
{
    for (size_t option = at + 2; option < token_at(code, at + 1)->partner && option < at + MAX_OPTION_TOKENS;
         option++)
        if (is_name(code, option, name) && is_name(code, option + 2, "true"))
            return true;
    return false;
}

/* The calls by which Django, SQLAlchemy, Rails, Laravel, Knex and Sequelize empty a table. */
static bool empties_table(const struct code *code, size_t at)
{
    if (is_name(code, at, "destroy sync"))
        return is_name(code, at, "destroy")
                   ? has_true_option(code, at, "truncate")
                   : is_name(code, earlier_link(code, at), "sequelize") && has_true_option(code, at, "force");
    if (!is_name(code, at, "delete del truncate " RUBY_WIPES))
        return false;
    size_t receiver = earlier_link(code, at);
    if (is_sign(code, at + 1, "(") && !has_no_filter(code, at) &&
        !is_name(code, at + 2, "synchronize_session"))
        return false;
    /* Knex takes a condition after the verb too. */
    if (is_sign(code, at + 3, ".") && starts_with(token_at(code, at + 4)->text, "where"))
        return false;
    return is_every_row(code, receiver) || (is_model(code, receiver) && !is_name(code, at, "delete del"));
}

void code_follow_query(struct code *code, size_t at)
{
    const char *statement = NULL;
    if (is_name(code, at,
                "dropDatabase drop_database dropCollection drop_collection drop_all flushall flushdb "
                "flushAll flushDb") ||
        (is_name(code, at, "deleteMany delete_many") && has_no_filter(code, at)) || empties_table(code, at)) {
        statement = token_at(code, at)->text;
    } else if (is_name(code, at,
                       "execute executescript executemany exec exec_driver_sql execute_sql exec_params query "
                       "run raw sql prepare do unsafe statement unprepared queryArray queryObject "
                       "$executeRaw $executeRawUnsafe $queryRaw "
                       "$queryRawUnsafe mysqli_query pg_query")) {
        struct buf sql = { code->arena };
        add_statement(code, code_argument(code, at, is_name(code, at, "mysqli_query pg_query")), 0, &sql);
        /* `truncate -s 0 log` is for a shell. */
        statement = str_starts(buf_str(&sql), STR("truncate -"))
                        ? NULL
                        : sql_destructive_statement(code->arena, buf_str(&sql));
    }
    if (!statement || code_is_for_tests(code->call))
        return;
    /* A database in a file is judged, and saved, as that file. */
    VEC_EACH (file, &code->databases)
        if (!strstr(file->text, ":memory:"))
            target_touch(code_invocation(code), file, ACCESS_OVERWRITE, TOUCH_STRICT);
    if (code->uses_server || !code->databases.count)
        shell_report(code_invocation(code), "database.wipe", "%s", statement);
}
