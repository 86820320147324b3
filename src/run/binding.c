#include "run/binding.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/dirs.h"
#include "base/file.h"
#include "base/path.h"
#include "ledger/ledger.h"
#include "ledger/state.h"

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

bool bound_sessions(struct arena *arena, const char *run_session, struct strings *bound, struct err *err)
{
    struct strings sessions = { 0 };
    if (!folder_list(arena, state_path(arena, "runs/bound"), &sessions, err))
        return false;
    LIST_EACH (session, sessions.items)
        if (equal(bound_run(arena, session), run_session))
            strings_add(arena, bound, session);
    return true;
}

bool bindings_move(struct arena *arena, const char *from_run, const char *to_run, struct err *err)
{
    struct strings sessions = { 0 };
    if (!bound_sessions(arena, from_run, &sessions, err))
        return false;
    LIST_EACH (session, sessions.items)
        if (!binding_make(arena, session, to_run, err))
            return false;
    return true;
}

void binding_drop(struct arena *arena, const char *session)
{
    unlink(state_path(arena, binding_name(arena, session)));
}

/* Long enough for a person to answer the host's own question about the call. */
#define CLAIM_LIFE_MS (30 * MINUTE_MS)
/* For one whose name or folder could not be foreseen. */
#define VAGUE_CLAIM_LIFE_MS (30 * SECOND_MS)
#define CLAIM_MAX_BYTES (64 * KIB)

static const char *claim_name(struct arena *arena, const char *session)
{
    return format(arena, "runs/claims/%s", session);
}

bool claim_leave(struct arena *arena, const char *session, const char *folder, const char *name,
                 struct err *err)
{
    struct json *claim = json_new_object(arena);
    json_set_int(claim, "version", 1);
    json_set_int(claim, "at_ms", clock_now_ms());
    json_set_cstr(claim, "folder", folder);
    json_set_cstr(claim, "name_sha256", name ? sha256_hex(arena, str_of(name)) : NULL);
    return state_write(arena, claim_name(arena, session), json_line(arena, claim), 0, err);
}

void claim_drop(struct arena *arena, const char *session)
{
    unlink(state_path(arena, claim_name(arena, session)));
}

/* Higher is likelier, and 0 is not this start's. */
static int claim_rank(struct arena *arena, const struct json *claim, const char *root, const char *name)
{
    const char *claimed = json_get_cstr(claim, "name_sha256");
    bool here = path_within(json_get_or(claim, "folder", ""), root);
    bool fresh = clock_now_ms() - json_get_int(claim, "at_ms", 0) <= VAGUE_CLAIM_LIFE_MS;
    if (!claimed)
        return here && fresh;
    return equal(claimed, sha256_hex(arena, str_of(name))) && (here || fresh) ? 2 + here : 0;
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
        else if (rank > best_rank || (rank == best_rank && at_ms > best_ms)) {
            best = session;
            best_rank = rank;
            best_ms = at_ms;
        }
    }
    return best;
}
