/* What a touch of a path does, given what earlier commands did, and what it leaves for later ones. */
#include "base/system/path.h"
#include "shell/invocation/invocation.h"

void target_note_swept(struct machine *machine, const char *folder)
{
    machine->failures.risks++;
    if (folder && machine->failures.steps && !machine->script)
        strings_add(machine->arena, &machine->swept, path_resolve(machine->arena, NULL, folder));
}

bool target_names_itself(struct machine *machine, const char *path)
{
    const char *bare = path_trim_slashes(machine->arena, path);
    return !among(path_name(bare), ". ..") &&
           (equal(bare, path) || disk_look_at_link(machine, bare).kinds == IS_FOLDER);
}

/* Whether the touch is sure to remove the path, or to leave a file there. */
static bool is_sure(struct machine *machine, const char *path, struct sight sight, enum access_kind kind,
                    unsigned flags)
{
    bool removes = kind == ACCESS_DELETE || kind == ACCESS_MOVE;
    if ((flags & TOUCH_MAYBE) || !((flags & TOUCH_EXACT) || kind == ACCESS_MOVE) || !sight_is_plain(sight))
        return false;
    if ((sight.kinds & IS_FOLDER) && !(removes && (flags & TOUCH_RECURSIVE)))
        return false;
    return removes ? target_names_itself(machine, path) : !ends_with(path, "/") && !(sight.kinds & IS_LINK);
}

static void note_removal(struct machine *machine, struct disk_change removal, enum access_kind kind)
{
    const struct disk_change *change = disk_change(machine, removal);
    if (kind == ACCESS_MOVE)
        VEC_PUSH(machine->arena, &machine->disk.moves,
                 (struct move){ change->path, NULL, change, machine->effects->accesses.count - 1 });
}

void target_touch_path(struct invocation *call, const char *path, enum access_kind kind, unsigned flags)
{
    struct machine *machine = call->machine;
    bool removes = kind == ACCESS_DELETE || kind == ACCESS_MOVE, on_link = removes || (flags & TOUCH_LINK);
    if ((target_is_sink(path) && !on_link) || machine->guesses || !shell_spend(machine, 1))
        return;
    if ((flags & TOUCH_EXACT) && !removes && disk_look(machine, path).may_be_blocked)
        target_expect_folder(machine, path_parent(machine->arena, path), false);
    struct sight sight = on_link ? disk_look_at_link(machine, path) : disk_look(machine, path);
    bool is_exact = flags & TOUCH_EXACT, is_recursive = flags & TOUCH_RECURSIVE;
    bool is_refused = is_exact && sight.kinds == IS_FOLDER && !is_recursive;
    enum certainty certainty = certainty_of(is_sure(machine, path, sight, kind, flags));
    machine->failures.risks += kind >= ACCESS_MOVE;
    if (!removes && kind != ACCESS_MODE && !(flags & (TOUCH_EXACT | TOUCH_NOTED)))
        machine->disk.has_unseen_files = true;
    if (is_exact && !removes && certainty != CHANGE_SURE)
        machine->is_question = true;
    LIST_EACH (resolved, sight.paths.items) {
        if (kind == ACCESS_DELETE && is_recursive)
            target_note_swept(machine, resolved);
        moves_add_access(call, (struct access){ kind, resolved, is_recursive, .command = call->index });
        if (!is_exact && (kind == ACCESS_EDIT || kind == ACCESS_OVERWRITE))
            map_add(&machine->edited, str_of(resolved));
        if (is_refused)
            continue;
        if (removes && (sight.kinds != IS_NOTHING || kind == ACCESS_MOVE))
            note_removal(machine, (struct disk_change){ DISK_REMOVE, certainty, resolved }, kind);
        else if (!removes && is_exact && (kind == ACCESS_OVERWRITE || !(sight.kinds & IS_FILE)))
            disk_change(machine, (struct disk_change){ DISK_FILE, certainty, resolved });
    }
}

bool target_expect_folder(struct machine *machine, const char *path, bool failure_is_likely)
{
    unsigned kinds = disk_look(machine, path).kinds;
    if (kinds == IS_FOLDER)
        return true;
    /* In a script, a folder that is missing now is most likely one that an earlier step makes. */
    bool is_possible = (kinds & IS_FOLDER) || machine->disk.has_unseen_files || machine->script;
    if (!is_possible || step_may_fail(machine, failure_is_likely))
        return false;
    disk_make_folder(machine, path, CHANGE_SURE);
    return true;
}

bool target_any_is_stale(struct machine *machine, struct values values)
{
    VEC_EACH (value, &values) {
        const char *path = target_path(machine, value);
        if (value->may_vanish || (path && disk_novelty(machine, path) != DISK_SAME))
            return true;
    }
    return false;
}
