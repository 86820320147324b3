#include "team/store.h"

#include <libpq-fe.h>

#include "policy/policy.h"
#include "secrets/redact.h"

#define MAX_COLUMNS 8

static bool fail_with(struct pg_conn *store, const PGresult *result, struct err *err)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    const char *primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    bool unmade = among(PQresultErrorField(result, PG_DIAG_SQLSTATE), "42P01 3F000 42704");
    return fail(err, ERR_IO, "the team store: %.*s%s",
                STR_ARG(redact(&scratch, str_trim(str_of(primary ? primary : PQerrorMessage(store))))),
                unmade ? "; has 'telos team init' been run?" : "");
}

bool store_connect(struct call *call, struct pg_conn **store, struct err *err)
{
    struct policy policy;
    if (!policy_load(call->arena, NULL, &policy, err))
        return false;
    const char *url =
        arg_given(call, "url") ? arg_text(call, "url") : json_cstr(policy_setting(&policy, "team.url"));
    if (!url)
        return fail(err, ERR_USAGE, "no team store is set: give team.url in your own policy.yml, or --url");
    *store = PQconnectdbParams(
        LIST("connect_timeout", "tcp_user_timeout", "client_encoding", "fallback_application_name", "dbname"),
        LIST("10", "60000", "UTF8", "telos", url), true);
    return PQstatus(*store) == CONNECTION_OK || fail_with(*store, NULL, err);
}

void store_disconnect(struct pg_conn **store)
{
    PQfinish(*store);
}

bool store_query(struct pg_conn *store, const char *sql, const char *const *values, row_reader *reader,
                 void *context, struct err *err)
{
    const char *given[MAX_COLUMNS], *cells[MAX_COLUMNS + 1] = { 0 };
    int count = 0;
    LIST_EACH (value, values)
        given[count++] = *value ? value : NULL;
    if (!(count ? PQsendQueryParams(store, sql, count, NULL, given, NULL, NULL, 0) : PQsendQuery(store, sql)))
        return fail_with(store, NULL, err);
    PQsetSingleRowMode(store);
    bool done = true;
    for (PGresult *result; (result = PQgetResult(store)); PQclear(result)) {
        done = done && (PQresultStatus(result) != PGRES_FATAL_ERROR || fail_with(store, result, err));
        for (int i = 0; PQntuples(result) && i < MIN(PQnfields(result), MAX_COLUMNS); i++)
            cells[i] = PQgetvalue(result, 0, i);
        if (reader && PQntuples(result))
            reader(context, cells);
    }
    return done;
}

static void keep_row(void *context, const char *const *cells)
{
    struct json *rows = context;
    json_push(rows, json_new_list(rows->arena, cells));
}

bool store_rows(struct pg_conn *store, struct arena *arena, const char *sql, const char *const *values,
                struct json **rows, struct err *err)
{
    return store_query(store, sql, values, keep_row, *rows = json_new_array(arena), err);
}

const char *store_verifier(struct pg_conn *store, struct arena *arena, const char *role, const char *password)
{
    char *verifier = PQencryptPasswordConn(store, password, role, "scram-sha-256");
    const char *copy = str_dup(arena, str_of(verifier));
    PQfreemem(verifier);
    return copy;
}

void fault_add(struct json *faults, const char *machine, const char *session, const char *reason)
{
    struct json *fault = json_push_object(faults);
    json_set_cstr(fault, "machine", machine);
    json_set_cstr(fault, "session", session);
    json_set_cstr(fault, "reason", reason);
}
