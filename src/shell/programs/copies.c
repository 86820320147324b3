/* Programs that put files in the place of others: cp, mv, ln, install, rsync and scp. */
#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "shell/invocation/invocation.h"
#include "snapshot/products.h"

struct transfer {
    struct invocation *call;
    const struct options *options;
    enum access_kind replaces; /* what happens to a file that is in the way */
    unsigned flags;
    bool recursive, mirrors;
    bool is_sure;  /* of its operands, and of what its options mean */
    bool is_exact; /* it makes no folder on the way to its target */
};

static bool is_excluded(const struct transfer *transfer, const char *path)
{
    VEC_EACH (option, &transfer->options->given) {
        struct str pattern = str_of(option->value.text);
        pattern.len -= str_ends(pattern, STR("/"));
        str_skip(&pattern, STR("/"));
        if (equal(option->flag, "--exclude") &&
            pattern_fits(format(transfer->call->machine->arena, "*/%.*s", STR_ARG(pattern)), path))
            return !options_have(transfer->options, "--delete-excluded");
    }
    return false;
}

/* The last access overwrites its path with this file, which nothing earlier in the line can have changed. */
static void note_source(struct machine *machine, const char *from)
{
    struct access *access = VEC_LAST(&machine->effects->accesses);
    if (access && access->kind == ACCESS_OVERWRITE && machine->effects->commands.count == 1)
        access->source = from;
}

/* Only what both sides have is overwritten, so the walk follows the destination. False if kinds may clash. */
static bool copy_tree(const struct transfer *transfer, const char *from, const char *to)
{
    struct machine *machine = transfer->call->machine;
    unsigned source = disk_look(machine, from).kinds, target = disk_look(machine, to).kinds;
    /* A recursive copy takes a link for a file, unless an option has it follow them. */
    if (transfer->recursive && (disk_look_at_link(machine, from).kinds & IS_LINK))
        source =
            IS_FILE | (transfer->is_exact && disk_look_at_link(machine, from).kinds == IS_LINK ? 0 : source);
    bool fits = target == IS_NOTHING || !((source | target) & IS_FOLDER) || (source | target) == IS_FOLDER;
    if (source & IS_FOLDER)
        target_touch_path(transfer->call, to, ACCESS_CREATE, TOUCH_NOTED);
    if (source != IS_FOLDER) {
        target_touch_path(transfer->call, to, transfer->replaces, transfer->flags);
        note_source(machine, from);
    }
    if (!transfer->recursive || !(source & target & IS_FOLDER))
        return fits;
    if (transfer->mirrors)
        target_note_swept(machine, to);
    struct strings names = disk_names(machine, to);
    strings_sort_unique(&names);
    LIST_EACH (name, names.items) {
        const char *inner_from = path_join(machine->arena, from, name),
                   *inner_to = path_join(machine->arena, to, name);
        if (!shell_spend(machine, 1) || is_excluded(transfer, inner_to))
            continue;
        unsigned kinds = disk_look_at_link(machine, inner_from).kinds;
        if (kinds != IS_NOTHING)
            fits = copy_tree(transfer, inner_from, inner_to) && fits;
        if ((kinds & IS_NOTHING) && transfer->mirrors)
            target_touch_path(transfer->call, inner_to, ACCESS_DELETE, TOUCH_RECURSIVE);
    }
    return fits;
}

/* `filter FILE > tmp && mv tmp FILE` edits FILE in place, and `cp FILE tmp; ...; mv tmp FILE` restores it. */
static bool is_made_from(struct machine *machine, const char *source, const char *target)
{
    const struct disk_change *making = disk_last_change(machine, source),
                             *since = disk_last_change(machine, target);
    if (!making || making->certainty != CHANGE_SURE ||
        (since && since->kind == DISK_COPY && since->time > making->time))
        return false;
    if (making->kind == DISK_COPY)
        return equal(making->source, *disk_look_at_link(machine, target).paths.items);
    return target_content(machine, source) &&
           map_find(&machine->read, str_of(path_normal(machine->arena, NULL, target)));
}

/* A symbolic link's text is read from the folder that it lies in. */
static void make_link(const struct transfer *transfer, const char *text, const char *to)
{
    struct machine *machine = transfer->call->machine;
    struct sight target = disk_look_at_link(machine, to);
    const char *reached = path_join(machine->arena, path_parent(machine->arena, *target.paths.items), text);
    bool is_forced = transfer->replaces != ACCESS_CREATE && !(target.kinds & IS_FOLDER) &&
                     !equal(*disk_look(machine, reached).paths.items, *target.paths.items);
    bool is_sure = transfer->is_sure && sight_is_plain(target) && (target.kinds == IS_NOTHING || is_forced);
    target_touch_path(transfer->call, to, transfer->replaces, transfer->flags);
    machine->is_question = machine->is_question || !is_sure;
    LIST_EACH (path,
               transfer->replaces != ACCESS_CREATE || (target.kinds & IS_NOTHING) ? target.paths.items : NULL)
        disk_change(machine, (struct disk_change){ DISK_LINK, certainty_of(is_sure), path, text });
}

/* Notes that what is at the source will be at the target too. */
static void note_copies(const struct transfer *transfer, struct sight source, struct sight target,
                        bool is_sure)
{
    struct machine *machine = transfer->call->machine;
    bool shares_content = equal(transfer->call->name, "ln") ||
                          (equal(transfer->call->name, "cp") &&
                           options_have(transfer->options, "-l -s --link --symbolic-link"));
    /* A source that is missing now is most likely one that an earlier program makes. */
    if (!is_sure && !(source.kinds == IS_NOTHING && machine->disk.has_unseen_files))
        machine->is_question = machine->is_question || transfer->is_exact;
    LIST_EACH (from, source.paths.items) {
        LIST_EACH (to, target.paths.items) {
            const struct disk_change *change =
                disk_change(machine, (struct disk_change){ DISK_COPY, certainty_of(is_sure), to, from });
            if (shares_content)
                VEC_PUSH(machine->arena, &machine->disk.moves,
                         (struct move){ from, to, change, .is_hard_link = true });
        }
    }
}

static bool is_straight(const struct transfer *transfer, struct sight source, struct sight target)
{
    return transfer->is_sure && sight_is_plain(source) && sight_is_plain(target) &&
           !(source.kinds & IS_NOTHING) && !path_within(*target.paths.items, *source.paths.items);
}

static void copy_one(const struct transfer *transfer, const char *from, const char *to)
{
    struct machine *machine = transfer->call->machine;
    bool keeps_links = transfer->recursive || equal(transfer->call->name, "ln");
    struct sight source = keeps_links ? disk_look_at_link(machine, from) : disk_look(machine, from);
    struct sight link = disk_look_at_link(machine, to),
                 target = transfer->flags & TOUCH_LINK ? link : disk_look(machine, to);
    bool is_kept = transfer->replaces == ACCESS_CREATE && target.kinds != IS_NOTHING;
    bool is_sure = copy_tree(transfer, from, to) && is_straight(transfer, source, target) && !is_kept &&
                   !(link.kinds & IS_LINK) && (transfer->recursive || !(source.kinds & IS_FOLDER));
    if (!transfer->is_exact && transfer->recursive && source.kinds == IS_FOLDER)
        disk_make_folder(machine, to, CHANGE_SURE);
    /* A link that is copied takes the place of the one that is there, and does not go through it. */
    if ((source.kinds & IS_LINK) && (link.kinds & IS_LINK))
        note_copies(transfer, source, link, false);
    if (source.kinds == IS_FOLDER && !transfer->recursive)
        machine->is_question = true;
    else
        note_copies(transfer, source, target, is_sure);
}

static void move_one(const struct transfer *transfer, const char *from, const char *to)
{
    struct invocation *call = transfer->call;
    struct machine *machine = call->machine;
    struct sight source = disk_look_at_link(machine, from), target = disk_look_at_link(machine, to);
    /* Nothing goes into itself, and a folder cannot take the place of a file. */
    if ((sight_is_plain(source) && sight_is_plain(target) &&
         path_within(*target.paths.items, *source.paths.items)) ||
        (source.kinds == IS_FOLDER && target.kinds == IS_FILE)) {
        machine->is_question = true;
        return;
    }
    bool replaces_file =
        transfer->replaces != ACCESS_CREATE && source.kinds == IS_FILE && !(target.kinds & IS_FOLDER);
    bool is_sure = is_straight(transfer, source, target) && (target.kinds == IS_NOTHING || replaces_file) &&
                   target_names_itself(machine, from);
    size_t first_change = machine->disk.changes.count, first_move = machine->disk.moves.count;
    target_touch_path(call, to, transfer->replaces, transfer->flags);
    note_source(machine, from);
    /* Of files that go to one name in an order that is not known, any may be the one that is lost. */
    const struct disk_change *rival =
        transfer->replaces == ACCESS_OVERWRITE ? disk_last_change(machine, to) : NULL;
    if (rival && rival->kind == DISK_COPY && rival->certainty == CHANGE_MAYBE &&
        equal(rival->path, *target.paths.items) && !machine->script)
        target_touch_path(call, from, ACCESS_OVERWRITE, transfer->flags);
    note_copies(transfer, source, target, is_sure);
    LIST_EACH (destination, target.paths.items) {
        LIST_EACH (path, source.paths.items)
            target_touch_path(call, path, equal(to, "/dev/null") ? ACCESS_DELETE : ACCESS_MOVE,
                              TOUCH_RECURSIVE | (is_sure ? 0 : TOUCH_MAYBE));
        moves_note_arrival(machine, first_move, destination);
        first_move = machine->disk.moves.count;
    }
    scope_follow_moves(machine, first_change);
}

static void transfer_one(struct transfer transfer, const char *from, const char *to)
{
    struct machine *machine = transfer.call->machine;
    if (transfer.replaces == ACCESS_OVERWRITE && is_made_from(machine, from, to))
        transfer.replaces = ACCESS_EDIT;
    if (equal(transfer.call->name, "mv"))
        move_one(&transfer, from, to);
    else
        copy_one(&transfer, from, to);
}

/* The known start of "/tmp/old-$n" is enough to tell that this is a temp folder. */
static void move_to_unknown(struct invocation *call, struct values sources, const struct value *destination)
{
    struct machine *machine = call->machine;
    size_t first_move = machine->disk.moves.count;
    struct value spelled = value_of_text(destination->text);
    const char *path = *destination->text == '$' ? NULL : target_path(machine, &spelled);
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
        VEC_PUSH(machine->arena, &machine->disk.moves, (struct move){ NULL, path, change });
}

/* A file of unknown name may take the place of any in the folder. */
static void transfer_unknown(const struct transfer *transfer, const struct value *source, const char *folder)
{
    struct machine *machine = transfer->call->machine;
    const char *name = path_name(source->text), *start = format(machine->arena, "%s/", folder);
    struct value target = { .text = path_join(machine->arena, folder, name),
                            .pattern = start,
                            .known_len = strlen(start),
                            .unknown =
                                strstr(name, "${") || (source->unknown && !strstr(source->text, "${")) };
    target_touch(transfer->call, &target, transfer->replaces,
                 transfer->flags | (transfer->recursive && !machine->script ? TOUCH_RECURSIVE : 0));
    if (equal(transfer->call->name, "mv"))
        move_to_unknown(transfer->call, (struct values){ (struct value *)source, 1 }, &target);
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

static void transfer_to_unknown(const struct transfer *transfer, struct values sources,
                                const struct value *destination)
{
    struct invocation *call = transfer->call;
    if (install_program(transfer, sources, destination))
        return;
    /* Where work is moved to matters as much as what it replaces there. */
    bool moves_blindly = equal(call->name, "mv") && destination->unset;
    target_touch(call, destination, transfer->replaces,
                 transfer->mirrors || moves_blindly ? TOUCH_STRICT | TOUCH_RECURSIVE : 0);
    if (equal(call->name, "mv"))
        move_to_unknown(call, sources, destination);
}

/* `target` is the folder that the source goes into, or else its new name. */
static void transfer_source(struct transfer transfer, const struct value *source, const char *target,
                            bool into)
{
    struct invocation *call = transfer.call;
    struct machine *machine = call->machine;
    const char *from = target_path(machine, source);
    bool contents = among(path_name(path_trim_slashes(machine->arena, source->text)), ". ..") ||
                    (equal(call->name, "rsync") && ends_with(source->text, "/"));
    const char *name = from && into && !contents ? path_name(path_normal(machine->arena, NULL, from)) : "";
    const char *to = path_join(machine->arena, target, name);
    transfer.is_sure = transfer.is_sure && !source->may_vanish;
    if (transfer.mirrors && into && contents && !(from && disk_look(machine, from).kinds == IS_FOLDER)) {
        /* The source is remote or yet to be made, so anything here may be missing from it. */
        target_touch_path(call, path_join(machine->arena, target, "."), ACCESS_DELETE, TOUCH_RECURSIVE);
    } else if (!from && into) {
        transfer_unknown(&transfer, source, target);
    } else if (!from) {
        target_touch_path(call, target, transfer.replaces, 0);
        if (equal(call->name, "mv"))
            move_to_unknown(call, (struct values){ (struct value *)source, 1 }, &(struct value){ target });
    } else if (equal(call->name, "ln") && options_have(transfer.options, "-s --symbolic")) {
        make_link(&transfer, options_have(transfer.options, "-r --relative") ? from : source->text, to);
    } else {
        transfer_one(transfer, from, to);
    }
}

/* Several files need a folder to go to. So does one before "name/", unless it is a folder to be renamed. */
static bool needs_folder(struct machine *machine, struct values sources, const char *target)
{
    const char *from = sources.count == 1 ? target_path(machine, sources.items) : NULL;
    return values_sure_count(sources) > 1 ||
           (ends_with(target, "/") && !(from && disk_look(machine, from).kinds == IS_FOLDER));
}

/* Whether the sources go into the target, and do not take its name. */
static enum truth goes_into(const struct transfer *transfer, struct values sources, const char *target)
{
    struct machine *machine = transfer->call->machine;
    const char *name = transfer->call->name;
    bool stops_at_link = among(name, "ln mv") &&
                         options_have(transfer->options, equal(name, "ln") ? "-n -h --no-dereference" : "-h");
    unsigned kinds = (stops_at_link ? disk_look_at_link(machine, target) : disk_look(machine, target)).kinds;
    if (options_have(transfer->options, "-T --no-target-directory"))
        return NO;
    if (kinds == IS_FOLDER || (!transfer->is_exact && (ends_with(target, "/") || sources.count > 1)))
        return YES;
    return kinds & IS_FOLDER ? MAYBE : NO;
}

static enum truth transfer_all(struct transfer transfer, struct values sources,
                               const struct value *destination)
{
    struct machine *machine = transfer.call->machine;
    const char *target = target_path(machine, destination);
    if (!*destination->text || !sources.count)
        return NO;
    if (!target) {
        transfer_to_unknown(&transfer, sources, destination);
        return MAYBE;
    }
    sources = pathnames_expand(machine, sources);
    bool is_folder_wanted =
        needs_folder(machine, sources, target) || options_have(transfer.options, "-t --target-directory");
    if (transfer.is_exact && !is_folder_wanted)
        target = path_trim_slashes(machine->arena, target);
    if (transfer.is_exact &&
        !target_expect_folder(machine, is_folder_wanted ? target : path_parent(machine->arena, target), true))
        return NO;
    enum truth into = transfer.is_exact && is_folder_wanted ? YES : goes_into(&transfer, sources, target);
    transfer.is_sure = transfer.is_sure && into != MAYBE && (into == YES || sources.count == 1);
    VEC_EACH (source, &sources) {
        if (into != NO)
            transfer_source(transfer, source, target, true);
        if (into != YES)
            transfer_source(transfer, source, target, false);
    }
    return MAYBE;
}

static bool keeps_existing(const struct options *options)
{
    const struct value *update = options_value(options, "--update");
    return options_have(options, "--no-clobber -b --backup --ignore-existing") ||
           (update && starts_with(update->text, "none"));
}

/* With other options, cp, mv and ln may skip files, or make more than their operands say. */
static bool has_plain_options(const struct invocation *call, const struct options *options)
{
    VEC_EACH (option, &options->given)
        if (!among(
                option->flag,
                "-r -R -a -f -p -v -n -i -h -t -T --recursive --archive --force --verbose --no-clobber "
                "--target-directory --no-target-directory --symbolic --preserve --no-preserve --reflink") &&
            !(equal(option->flag, "-s") && equal(call->name, "ln")))
            return false;
    return !equal(call->name, "install");
}

static enum truth run_copy(struct invocation *call)
{
    struct options options = options_of(call);
    struct values sources = pathnames_expand(call->machine, options.operands);
    const struct value *destination = options_value(&options, "-t --target-directory");
    struct value here = value_of_text(".");
    bool links = equal(call->name, "ln");
    if (equal(call->name, "install") && options_have(&options, "-d --directory")) {
        target_touch_all(call, sources, ACCESS_CREATE, 0);
        return MAYBE;
    }
    /* If the last word may not be there, any of them may be the destination. */
    if (!destination && sources.count && VEC_LAST(&sources)->may_vanish && !VEC_LAST(&sources)->unknown)
        destination = values_unknown(call->machine).items;
    else if (!destination && sources.count == 1 && sources.items->may_vanish)
        destination = sources.items;
    else if (!destination && sources.count > 1)
        destination = &sources.items[--sources.count];
    bool is_plain = has_plain_options(call, &options);
    if (!is_plain)
        shell_note_unseen(call->machine);
    /* With no terminal to answer it, -i keeps the file too. */
    bool keeps = keeps_existing(&options) ||
                 (links ? !options_have(&options, "-f --force")
                        : options_have(&options, "-n -i --interactive") && !options_have(&options, "-f"));
    struct transfer transfer = { .call = call,
                                 .options = &options,
                                 .replaces = keeps ? ACCESS_CREATE : ACCESS_OVERWRITE,
                                 .flags = TOUCH_NOTED | (equal(call->name, "cp") ? 0 : TOUCH_LINK),
                                 .is_sure = is_plain,
                                 .is_exact = is_plain,
                                 .recursive = options_have(&options, "-r -R -a --recursive --archive") };
    if (destination && among(destination->text, "/dev/stdout /dev/stderr /dev/tty"))
        VEC_EACH (source, &sources)
            target_read(call, source, false, &call->out->origin);
    else if (links && !destination)
        return transfer_all(transfer, sources, &here);
    else if (destination)
        return transfer_all(transfer, sources, destination);
    return MAYBE;
}

static bool is_remote(const char *operand)
{
    return operand[strcspn(operand, ":/")] == ':';
}

static enum truth run_sync(struct invocation *call)
{
    struct options options = options_of(call);
    struct values sources = options.operands;
    bool rsync = equal(call->name, "rsync");
    if (sources.count < 2 || (rsync && options_have(&options, "-n --dry-run --list-only")))
        return invocation_print_unknown(call);
    const struct value *destination = &sources.items[--sources.count];
    struct transfer transfer = {
        .call = call,
        .options = &options,
        .replaces = keeps_existing(&options) ? ACCESS_CREATE : ACCESS_OVERWRITE,
        .flags = TOUCH_LINK,
        .recursive = options_have(&options, "-r -a --recursive --archive"),
        .mirrors = options_have(
            &options,
            "--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded"),
    };
    if (options_have(&options, "--remove-source-files"))
        move_to_unknown(call, sources, destination);
    if (!is_remote(destination->text)) {
        transfer_all(transfer, sources, destination);
        return MAYBE;
    }
    struct origin sent = { 0 };
    VEC_EACH (source, &sources)
        if (!is_remote(source->text))
            target_read(call, source, true, &sent);
    origin_show(call->machine, &sent);
    if (transfer.mirrors)
        shell_report(call, "files.remote", "rsync --delete to %s", destination->text);
    return MAYBE;
}

const struct program copy_programs[] = {
    { "cp mv ln", run_copy, "-t -S --target-directory --suffix", .is_exact = true },
    { "install", run_copy, "-t -m -o -g --target-directory --mode --owner --group" },
    { "rsync", run_sync,
      "-e -f -T --rsh --exclude --include --filter --exclude-from --files-from --chmod --chown --link-dest" },
    { "scp", run_sync, "-i -P -o -F -J -l -c" },
    { 0 },
};
