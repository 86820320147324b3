/* Follows files through the line's moves, back to where they are now and on to where they end up. */
#include "base/system/path.h"
#include "shell/invocation/invocation.h"

static struct str parent_of(struct str path)
{
    return str_slice(path, 0, MAX(str_after_last(path, '/'), 1) - 1);
}

static void index_end(struct move_index *index, const char *path)
{
    struct str folder = str_of(path);
    if (folder.len && map_add(&index->ends, folder))
        while (folder.len && map_add(&index->above, folder))
            folder = parent_of(folder);
}

static const struct move_index *index_of(struct machine *machine)
{
    struct move_index *index = &machine->disk.move_index;
    if (!index->count)
        *index = (struct move_index){ 0, { machine->arena }, { machine->arena }, { machine->arena } };
    for (; index->count < machine->disk.moves.count; index->count++) {
        const struct move *move = &machine->disk.moves.items[index->count];
        if (move->from)
            map_add(&index->sources, str_of(move->from));
        index_end(index, move->from);
        index_end(index, move->to);
    }
    return index;
}

static bool lies_within_any(const struct map *paths, const char *path)
{
    for (struct str folder = str_of(path); folder.len; folder = parent_of(folder))
        if (map_find(paths, folder))
            return true;
    return false;
}

/* Destroying a path destroys what earlier moves put there, and spares what they took away. */
static void add_after_moves(struct invocation *call, struct access access, size_t move_count)
{
    struct machine *machine = call->machine;
    access.spared = (struct strings){ 0 };
    shell_spend(machine, 1);
    while (access.kind >= ACCESS_OVERWRITE && move_count-- > 0 &&
           shell_spend(machine, move_count % 64 == 63)) {
        struct move move = machine->disk.moves.items[move_count];
        if (move.change->certainty == CHANGE_SHELVED)
            continue;
        const char *inside = path_below(access.path, move.to);
        bool is_reached = (inside || (move.to && access.recursive && path_within(move.to, access.path))) &&
                          (!move.is_hard_link || access.kind == ACCESS_OVERWRITE);
        if (is_reached && move.from) {
            struct access source = access;
            source.path = inside ? path_join(machine->arena, move.from, inside) : move.from;
            add_after_moves(call, source, move_count);
        } else if (is_reached && (access.kind == ACCESS_DELETE || !move.goes_into)) {
            /* Whether files that go into one folder collide there was decided as they arrived. */
            shell_report(call, "shell.unknown-target", "%s of what was moved to %s", call->name, move.to);
        }
        if (!move.from || move.is_hard_link || move.change->certainty != CHANGE_SURE)
            continue;
        if (move.to && path_within(access.path, move.from))
            access.kind = ACCESS_CREATE;
        else if (access.recursive && path_within(move.from, access.path))
            strings_add(machine->arena, &access.spared, move.from);
    }
    effects_access(machine->effects, access);
}

void moves_add_access(struct invocation *call, struct access access)
{
    struct machine *machine = call->machine;
    const struct move_index *index =
        machine->disk.moves.count && access.kind >= ACCESS_OVERWRITE ? index_of(machine) : NULL;
    if (index && (lies_within_any(&index->ends, access.path) ||
                  map_find(&index->above, str_of(access.path)) || equal(access.path, "/")))
        add_after_moves(call, access, machine->disk.moves.count);
    else
        effects_access(machine->effects, access);
}

void moves_note_arrival(struct machine *machine, size_t first_move, const char *to)
{
    for (size_t i = first_move; i < machine->disk.moves.count; i++)
        machine->disk.moves.items[i].to = to;
}

void moves_note_destinations(struct machine *machine)
{
    const struct move *last = VEC_LAST(&machine->disk.moves);
    VEC_EACH (move, &machine->disk.moves) {
        const char *path = move->is_hard_link || !move->from ? NULL : move->to;
        bool may_move_on = path && lies_within_any(&index_of(machine)->sources, path);
        for (const struct move *later = move + 1;
             may_move_on && later <= last && shell_spend(machine, (later - move) % 64 == 0); later++)
            if (later->to && !later->is_hard_link && path_within(path, later->from))
                path = path_normal(machine->arena, later->to, path_below(path, later->from));
        if (path)
            machine->effects->accesses.items[move->access].destination = path;
    }
}
