#include "gate/run/callers.h"

#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "command/terminal.h"
#include "ledger/ledger.h"
#include "ledger/state.h"

#define FOLDER "callers"
#define START "run start"
#define NOTE_MAX_BYTES (64 * KIB)
/* This is long enough for a person to answer the host's own question about the call. */
#define NOTE_LIFE_MS (30 * MINUTE_MS)
/* A note counts for this long if the command's folder, or the name of its run, could not be foreseen. */
#define VAGUE_NOTE_LIFE_MS (30 * SECOND_MS)

/* A note's file is named COMMAND@SESSION@RECEIPT, so that most are passed over unread. */
struct note_name {
    const char *file;
    struct str command, session, receipt_id;
};

struct note_names {
    VEC_FIELDS(struct note_name);
};

/* How well a note fits a call. A better fit wins over a later note. */
enum fit { FIT_NONE, FIT_VAGUE, FIT_ELSEWHERE, FIT_EXACT };

static struct note_names list_notes(struct arena *arena)
{
    struct strings files = { 0 };
    struct note_names names = { 0 };
    if (!folder_list(arena, state_path(arena, FOLDER), &files, NULL))
        return names;
    LIST_EACH (file, files.items) {
        struct note_name name = { format(arena, FOLDER "/%s", file), .receipt_id = str_of(file) };
        if (str_next(&name.receipt_id, '@', &name.command) && str_next(&name.receipt_id, '@', &name.session))
            VEC_PUSH(arena, &names, name);
    }
    return names;
}

bool callers_announce(struct arena *arena, const struct action *action, const char *receipt_id,
                      const struct own_commands *commands, struct err *err)
{
    VEC_EACH (command, commands) {
        struct json *note = json_new_object(arena);
        json_set_int(note, "at_ms", clock_now_ms());
        json_set_cstr(note, "folder", action->cwd);
        if (command->run_name)
            json_set_cstr(note, "run_name_sha256", sha256_hex(arena, str_of(command->run_name)));
        const char *file = format(arena, FOLDER "/%s@%s@%s", command->row->name, action->session, receipt_id);
        if (!state_write(arena, file, json_line(arena, note), 0, err))
            return false;
    }
    return true;
}

void callers_withdraw(struct arena *arena, const char *session, const char *receipt_id)
{
    struct note_names names = list_notes(arena);
    VEC_EACH (name, &names) {
        bool is_meant = str_eq(name->session, str_of(session)) &&
                        (!receipt_id || str_eq(name->receipt_id, str_of(receipt_id)));
        if (is_meant && !str_eq(name->command, STR(START)))
            unlink(state_path(arena, name->file));
    }
}

void callers_withdraw_start(struct arena *arena, const char *session)
{
    struct note_names names = list_notes(arena);
    VEC_EACH (name, &names)
        if (str_eq(name->session, str_of(session)) && str_eq(name->command, STR(START)))
            unlink(state_path(arena, name->file));
}

static enum fit fit_of(struct call *call, const struct json *note, int64_t age_ms)
{
    bool is_here = path_within(json_get_or(note, "folder", ""), call_project_root(call));
    bool is_fresh = age_ms <= VAGUE_NOTE_LIFE_MS;
    if (equal(call->command->name, START)) {
        /* Two sessions may each be starting a run, and the owner a third. */
        const char *announced = json_get_cstr(note, "run_name_sha256");
        const char *name = arg_text(call, arg_given(call, "spec") ? "spec" : "goal");
        if (!announced)
            return is_here && is_fresh ? FIT_VAGUE : FIT_NONE;
        if (!equal(announced, sha256_hex(call->arena, str_of(name))))
            return FIT_NONE;
    }
    if (is_here)
        return FIT_EXACT;
    /* The agent may have changed folder first, but at a terminal it is more likely the owner in another
     * project. */
    return is_fresh && !terminal_present() ? FIT_ELSEWHERE : FIT_NONE;
}

const char *callers_find(struct call *call)
{
    struct arena *arena = call->arena;
    struct note_names names = list_notes(arena);
    const char *best = NULL;
    enum fit best_fit = FIT_VAGUE;
    int64_t best_age_ms = INT64_MAX;
    VEC_EACH (name, &names) {
        const char *session = str_dup(arena, name->session);
        if (!str_eq(name->command, str_of(call->command->name)) || !session_name_valid(session))
            continue;
        const struct json *note = state_read_json(arena, name->file, NOTE_MAX_BYTES);
        int64_t age_ms = clock_now_ms() - json_get_int(note, "at_ms", 0);
        if (age_ms > NOTE_LIFE_MS) {
            unlink(state_path(arena, name->file));
            continue;
        }
        enum fit fit = fit_of(call, note, age_ms);
        if (fit > best_fit || (fit == best_fit && age_ms < best_age_ms)) {
            best = session;
            best_fit = fit;
            best_age_ms = age_ms;
        }
    }
    return best;
}
