#include "run/binding.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/dirs.h"
#include "base/file.h"
#include "base/path.h"
#include "base/utf8.h"
#include "ledger/ledger.h"
#include "ledger/redact.h"
#include "ledger/state.h"
#include "run/spec.h"

static const char *binding_name(struct arena *arena, const char *session)
{
    return format(arena, "runs/bound/%s", session);
}

const char *caller_session(const struct call *call)
{
    return env_value("TELOS_SESSION") ? call->session : call->client;
}

const char *bound_run(struct arena *arena, const char *session)
{
    const char *path = session ? state_path(arena, binding_name(arena, session)) : NULL;
    struct str name;
    return path && file_read(arena, path, KIB, &name, NULL) && session_name_valid(name.ptr) ? name.ptr : NULL;
}

bool binding_make(struct arena *arena, const char *session, const char *run_session, struct err *err)
{
    return state_write(arena, binding_name(arena, session), str_of(run_session), 0, err);
}

void binding_drop(struct arena *arena, const char *session)
{
    unlink(state_path(arena, binding_name(arena, session)));
}

/* Long enough for a person to answer the host's own question about the call. */
#define CLAIM_LIFE_MS (30 * MINUTE_MS)
/* A request that spells its slug through a variable is still taken while it is this fresh. */
#define UNNAMED_CLAIM_LIFE_MS (10 * SECOND_MS)
#define CLAIM_MAX_BYTES MIB

static const char *claim_name(struct arena *arena, const char *session)
{
    return format(arena, "runs/claims/%s", session);
}

bool claim_leave(struct arena *arena, const char *session, const char *folder, const char *request,
                 struct err *err)
{
    struct json *claim = json_new_object(arena);
    json_set_int(claim, "version", 1);
    json_set_int(claim, "at_ms", clock_now_ms());
    json_set_cstr(claim, "folder", folder);
    json_set_str(claim, "request", redact(arena, utf8_prefix(str_of(request), CLAIM_MAX_BYTES / 8)));
    return state_write(arena, claim_name(arena, session), json_line(arena, claim), 0, err);
}

void claim_drop(struct arena *arena, const char *session)
{
    unlink(state_path(arena, claim_name(arena, session)));
}

/* Higher is likelier, and 0 is not this start's. */
static int claim_rank(struct arena *arena, const struct json *claim, const char *root, const char *name)
{
    const char *folder = json_get_or(claim, "folder", "");
    const char *words = slug_from(arena, json_get_or(claim, "request", ""), CLAIM_MAX_BYTES);
    bool named =
        strstr(format(arena, "-%s-", words), format(arena, "-%s-", slug_from(arena, name, CLAIM_MAX_BYTES)));
    bool here = path_within(folder, root);
    int64_t age_ms = clock_now_ms() - json_get_int(claim, "at_ms", 0);
    if (age_ms > (named && here ? CLAIM_LIFE_MS : UNNAMED_CLAIM_LIFE_MS))
        return 0;
    return 2 * named + here;
}

const char *claim_find(struct arena *arena, const char *root, const char *name)
{
    struct strings sessions = { 0 };
    const char *best = NULL;
    int best_rank = 1;
    int64_t best_ms = 0;
    if (!folder_list(arena, state_path(arena, "runs/claims"), &sessions, NULL))
        return NULL;
    LIST_EACH (session, sessions.items) {
        struct json *claim = NULL;
        if (!session_name_valid(session) ||
            !json_read_file(arena, state_path(arena, claim_name(arena, session)), CLAIM_MAX_BYTES, &claim,
                            NULL))
            continue;
        int rank = claim_rank(arena, claim, root, name);
        int64_t at_ms = json_get_int(claim, "at_ms", 0);
        if (clock_now_ms() - at_ms > CLAIM_LIFE_MS)
            claim_drop(arena, session);
        if (rank > best_rank || (rank == best_rank && at_ms > best_ms)) {
            best = session;
            best_rank = rank;
            best_ms = at_ms;
        }
    }
    return best;
}
