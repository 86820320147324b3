/* Copies and moves of which the gate cannot work out the source or the destination. */
#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "shell/programs/transfer.h"
#include "snapshot/products.h"

/* The known start of "/tmp/old-$n" is enough to tell that this is a temp folder. */
void transfer_move_unknown(struct invocation *call, struct values sources, const struct value *destination)
{
    struct machine *machine = call->machine;
    size_t first_move = machine->disk.moves.count;
    struct value spelled = value_of_text(destination->text);
    const char *path =
        *destination->text == '$' && strchr(destination->text, '/') ? NULL : target_path(machine, &spelled);
    target_touch_all(call, sources, ACCESS_MOVE, TOUCH_RECURSIVE);
    if (!path)
        return;
    /* It stands there under that spelling, so that a later name of the same form may replace it. */
    path = *disk_look(machine, path).paths.items;
    moves_note_arrival(machine, first_move, path);
    bool has_unknown_source =
        machine->disk.moves.count == first_move && values_joined(machine, sources).unknown;
    if (!destination->unknown && !has_unknown_source)
        return;
    const struct disk_change *change =
        disk_change(machine, (struct disk_change){ DISK_FILE, CHANGE_MAYBE, path });
    if (has_unknown_source)
        VEC_PUSH(machine->arena, &machine->disk.moves,
                 (struct move){ NULL, destination->unknown ? path_parent(machine->arena, path) : path, change,
                                .goes_into = destination->unknown });
}

/* The folder that an unknown name lies in, as in "logs/$name", or else NULL. */
static const char *known_folder_of(struct machine *machine, const struct value *source)
{
    const char *folder = path_parent(machine->arena, source->text);
    if (!strchr(source->text, '/') || strstr(folder, "${") || source->may_vanish)
        return NULL;
    return target_path(machine, &(struct value){ .text = folder });
}

/* Files from different folders may have one name, and the last to arrive would then be the only one left. */
void transfer_check_arrival(const struct transfer *transfer, const struct value *source, const char *folder)
{
    struct machine *machine = transfer->call->machine;
    bool is_unknown_move = equal(transfer->call->name, "mv") && !target_path(machine, source);
    if (!is_unknown_move && !machine->boxes.entries.count)
        return;
    struct str box = str_of(*disk_look(machine, folder).paths.items);
    const struct map_entry *earlier = map_find(&machine->boxes, box);
    const char *origin = is_unknown_move ? known_folder_of(machine, source) : NULL;
    bool may_collide = earlier ? !equal(earlier->value, origin) : is_unknown_move && source->may_vanish;
    if (may_collide && (transfer->replaces == ACCESS_OVERWRITE || transfer->backup_suffix))
        shell_report(transfer->call, "shell.unknown-target",
                     "%s of files that may replace each other in %.*s (mv -n would keep them)",
                     transfer->call->name, STR_ARG(box));
    if (is_unknown_move)
        map_entry(&machine->boxes, box)->value = may_collide ? NULL : (void *)origin;
}

/* A source that is not known may be a folder, with any name in it. */
unsigned transfer_unknown_reach(const struct transfer *transfer)
{
    return transfer->recursive && !transfer->call->machine->script ? TOUCH_RECURSIVE : 0;
}

/* A file of unknown name may take the place of any in the folder. */
void transfer_from_unknown(const struct transfer *transfer, const struct value *source, const char *folder)
{
    struct machine *machine = transfer->call->machine;
    const char *name = path_name(source->text), *start = format(machine->arena, "%s/", folder);
    struct value target = { .text = path_join(machine->arena, folder, name),
                            .pattern = start,
                            .known_len = strlen(start),
                            .unknown =
                                strstr(name, "${") || (source->unknown && !strstr(source->text, "${")) };
    if (!target.unknown && source->globs && !machine->script)
        target = (struct value){ .text = target.text, .pattern = target.text, .globs = true };
    target_touch(transfer->call, &target, transfer->replaces,
                 transfer->flags | transfer_unknown_reach(transfer));
    if (equal(transfer->call->name, "mv"))
        transfer_move_unknown(transfer->call, (struct values){ (struct value *)source, 1 }, &target);
}

/*
 * `cp tool "$(go env GOPATH)/bin/"` installs a program, and can replace only one of its name. That is looked
 * for where people keep their own.
 */
static bool install_program(const struct transfer *transfer, struct values sources,
                            const struct value *destination)
{
    struct machine *machine = transfer->call->machine;
    const struct value *source = sources.items;
    if (sources.count != 1 || source->unknown || source->globs || transfer->recursive || destination->unset ||
        !among(transfer->call->name, "cp install") || !target_path(machine, source) || !home_dir())
        return false;
    const char *name = path_name(source->text);
    if (!ends_with(destination->text, "}/bin") && !ends_with(destination->text, "}/bin/") &&
        !ends_with(destination->text, format(machine->arena, "}/bin/%s", name)))
        return false;
    LIST_EACH (folder, LIST("bin", ".local/bin", "go/bin", ".cargo/bin")) {
        const char *path = format(machine->arena, "%s/%s/%s", home_dir(), folder, name);
        struct stat info;
        if (lstat(path, &info) == 0 && !product_is_compiled(path, &info))
            target_touch_path(transfer->call, path, transfer->replaces, transfer->flags);
    }
    return true;
}

void transfer_to_unknown(const struct transfer *transfer, struct values sources,
                         const struct value *destination)
{
    struct invocation *call = transfer->call;
    if (install_program(transfer, sources, destination))
        return;
    /* Where work is moved to matters as much as what it replaces there. */
    bool moves_blindly = equal(call->name, "mv") && destination->unset;
    target_touch(call, destination, transfer->replaces,
                 transfer->mirrors || moves_blindly ? TOUCH_STRICT | TOUCH_RECURSIVE : 0);
    if (!equal(call->name, "mv"))
        return;
    const char *folder = known_folder_of(call->machine, destination);
    VEC_EACH (source, &sources)
        if (folder && !target_path(call->machine, source))
            transfer_check_arrival(transfer, source, folder);
    transfer_move_unknown(call, sources, destination);
}
