/* The connection to the team store. Only this module includes libpq. */
#pragma once

#include "command/call.h"

/* Declare as `AUTO(store_disconnect) struct pg_conn *store = NULL;`. */
struct pg_conn;
MUST_USE bool store_connect(struct call *call, struct pg_conn **store, struct err *err);
void store_disconnect(struct pg_conn **store);

/* Gets each row as it arrives. The cells last until it returns. */
typedef void row_reader(void *context, const char *const *cells);

/* With values for $1 and so on, `sql` is one statement. An empty value stands for none. `reader` may be NULL.
 */
MUST_USE bool store_query(struct pg_conn *store, const char *sql, const char *const *values,
                          row_reader *reader, void *context, struct err *err);
/* The same, with the rows as an array of arrays. */
MUST_USE bool store_rows(struct pg_conn *store, struct arena *arena, const char *sql,
                         const char *const *values, struct json **rows, struct err *err);
/* What the server keeps of a password, so that the password itself reaches no log. */
const char *store_verifier(struct pg_conn *store, struct arena *arena, const char *role,
                           const char *password);

static inline const char *cell(const struct json *row, size_t column)
{
    return json_cstr(json_at(row, column));
}

void fault_add(struct json *faults, const char *machine, const char *session, const char *reason);
