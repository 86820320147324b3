/* `telos team init` and `enrol`. */
#include "base/crypto.h"
#include "base/system/embedded.h"
#include "ledger/keys.h"
#include "team/commands.h"
#include "team/store.h"

#define PASSWORD_BYTES 24
#define ROLE_MAX_BYTES 63

extern const struct embedded_file team_files[];

bool team_init_run(struct call *call, struct err *err)
{
    AUTO(store_disconnect) struct pg_conn *store = NULL;
    json_set_cstr(call->result, "next", "Enrol each machine with 'telos team enrol'.");
    return store_connect(call, &store, err) &&
           store_query(store, team_files->content.ptr, NULL, NULL, NULL, err);
}

bool team_enrol_run(struct call *call, struct err *err)
{
    struct arena *arena = call->arena;
    const char *name = arg_text(call, "name"), *password = random_id(arena, "", PASSWORD_BYTES);
    bool auditor = arg_flag(call, "auditor");
    struct public_key key;
    struct json *statement = NULL;
    AUTO(store_disconnect) struct pg_conn *store = NULL;
    if (auditor == arg_given(call, "pubkey") || !*name || strlen(name) > ROLE_MAX_BYTES)
        return fail(err, ERR_USAGE, "give a name of at most %d bytes, and either --pubkey or --auditor",
                    ROLE_MAX_BYTES);
    json_set_cstr(call->result, "role", name);
    json_set_cstr(call->result, "password", password);
    json_set_cstr(call->result, "next", "The password is shown only now. Put it in that user's ~/.pgpass.");
    return (auditor || public_key_read(arena, arg_text(call, "pubkey"), &key, err)) &&
           store_connect(call, &store, err) &&
           store_rows(store, arena,
                      "SELECT format('BEGIN; CREATE ROLE %I LOGIN PASSWORD %L IN ROLE %I', $1::text, "
                      "$2::text, $3::text)",
                      LIST(name, store_verifier(store, arena, name, password),
                           auditor ? "telos_auditor" : "telos_machine"),
                      &statement, err) &&
           store_query(store, cell(json_at(statement, 0), 0), NULL, NULL, NULL, err) &&
           (auditor || store_query(store, "INSERT INTO telos.machines VALUES ($1, $2)",
                                   LIST(name, public_key_base64url(arena, &key)), NULL, NULL, err)) &&
           store_query(store, "COMMIT", NULL, NULL, NULL, err);
}
