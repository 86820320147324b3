/* Programs that put files in the place of others: cp, mv, ln, install, rsync and scp. */
#include "base/system/path.h"
#include "shell/programs/transfer.h"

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
    if (into)
        transfer_check_arrival(&transfer, source, target);
    /* A loop passes on a pattern that has no match yet as it stands. */
    if (strpbrk(name, "*?[") && transfer.may_bring_more)
        target_may_replace(call, target, name, transfer.recursive);
    if (transfer.mirrors && into && contents && !(from && disk_look(machine, from).kinds == IS_FOLDER)) {
        /* The source is remote or yet to be made, so anything here may be missing from it. */
        target_touch_path(call, path_join(machine->arena, target, "."), ACCESS_DELETE, TOUCH_RECURSIVE);
    } else if (!from && into) {
        transfer_from_unknown(&transfer, source, target);
    } else if (!from) {
        target_touch_path(call, target, transfer.replaces, transfer_unknown_reach(&transfer));
        if (equal(call->name, "mv"))
            transfer_move_unknown(call, (struct values){ (struct value *)source, 1 },
                                  &(struct value){ target });
    } else if (equal(call->name, "ln") && options_have(transfer.options, "-s --symbolic")) {
        transfer_link(&transfer, options_have(transfer.options, "-r --relative") ? from : source->text, to);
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
    if (kinds == IS_FOLDER ||
        (!transfer->is_exact && (ends_with(target, "/") || values_sure_count(sources) > 1)))
        return YES;
    return kinds & IS_FOLDER ? MAYBE : NO;
}

/* A rule about a path applies to a call that would fail there too. */
static void note_attempt(const struct transfer *transfer, struct values sources, const char *target,
                         bool into)
{
    struct arena *arena = transfer->call->machine->arena;
    VEC_EACH (source, &sources)
        target_touch_path(transfer->call, path_join(arena, target, into ? path_name(source->text) : ""),
                          transfer->replaces, transfer->flags);
}

static enum truth transfer_all(struct transfer transfer, struct values sources,
                               const struct value *destination)
{
    struct machine *machine = transfer.call->machine;
    const char *target = target_path(machine, destination);
    if (!*destination->text || !sources.count)
        return NO;
    if (!target) {
        if (equal(transfer.call->name, "mv") && step_may_fail(machine, false))
            return NO;
        transfer_to_unknown(&transfer, sources, destination);
        return MAYBE;
    }
    VEC_EACH (operand, &transfer.options->operands)
        if (operand->globs && !operand->unknown && transfer.may_bring_more)
            target_may_replace(transfer.call, target, path_name(operand->pattern), transfer.recursive);
    sources = pathnames_expand(machine, sources);
    bool is_folder_wanted =
        needs_folder(machine, sources, target) || options_have(transfer.options, "-t --target-directory");
    if (transfer.is_exact && !is_folder_wanted)
        target = path_trim_slashes(machine->arena, target);
    const char *folder = is_folder_wanted ? target : path_parent(machine->arena, target);
    if (transfer.is_exact && !target_expect_folder(machine, folder, true)) {
        note_attempt(&transfer, sources, target, is_folder_wanted);
        return NO;
    }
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

/* Unless backups are numbered, a file has only one. */
static const char *single_backup_suffix(const struct options *options)
{
    const struct value *control = options_value(options, "--backup"),
                       *suffix = options_value(options, "-S --suffix");
    if (!options_have(options, "-b --backup") || (control && among(control->text, "numbered t")))
        return NULL;
    return suffix ? suffix->text : "~";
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

/* An unknown word with a known part, such as $(pwd)/tool, is at least one. */
static bool may_all_vanish(struct values words)
{
    VEC_EACH (word, &words)
        if (!word->may_vanish || (word->unknown && *word->pattern))
            return false;
    return true;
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
    bool is_plain = has_plain_options(call, &options), follows_unseen = call->machine->disk.has_unseen_files;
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
                                 .backup_suffix = single_backup_suffix(&options),
                                 .may_bring_more = !keeps && follows_unseen,
                                 .is_sure = is_plain,
                                 .is_exact = is_plain,
                                 .recursive = options_have(&options, "-r -R -a --recursive --archive") };
    /* If its other operands vanish, ln makes a link in the working folder. */
    if (links && destination && may_all_vanish(sources) && !options_have(&options, "-t --target-directory")) {
        transfer.is_sure = false;
        transfer_all(transfer, (struct values){ (struct value *)destination, 1 }, &here);
    }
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

static bool has_folder(struct machine *machine, struct values paths)
{
    VEC_EACH (value, &paths) {
        const char *path = target_path(machine, value);
        if (ends_with(value->text, "/") || (path && (disk_look(machine, path).kinds & IS_FOLDER)))
            return true;
    }
    return false;
}

static enum truth run_sync(struct invocation *call)
{
    struct options options = options_of(call);
    struct values sources = options.operands;
    bool rsync = equal(call->name, "rsync"), follows_unseen = call->machine->disk.has_unseen_files;
    shell_note_unseen(call->machine);
    if (sources.count < 2 || (rsync && options_have(&options, "-n --dry-run --list-only")))
        return invocation_print_unknown(call);
    const struct value *destination = &sources.items[--sources.count];
    bool keeps = keeps_existing(&options), is_fetched = false;
    VEC_EACH (source, &sources)
        is_fetched = is_fetched || is_remote(source->text);
    struct transfer transfer = {
        .call = call,
        .options = &options,
        .replaces = keeps ? ACCESS_CREATE : ACCESS_OVERWRITE,
        .flags = TOUCH_LINK,
        .may_bring_more = !keeps && (follows_unseen || is_fetched),
        .recursive = options_have(&options, "-r -a --recursive --archive"),
        .mirrors = options_have(
            &options,
            "--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded"),
    };
    bool removes = options_have(&options, "--remove-source-files");
    if (removes && !is_fetched && !is_remote(destination->text) && !has_folder(call->machine, sources))
        return shell_run_program(
            call->machine, values_prefixed(call->machine, LIST("mv", keeps ? "-n" : "-f"), options.operands),
            call->in, call->out);
    if (removes)
        transfer_move_unknown(call, sources, destination);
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
      "-e -f -T --rsh --exclude --include --filter --exclude-from --files-from --chmod --chown --link-dest",
      .is_exact = true },
    { "scp", run_sync, "-i -P -o -F -J -l -c", .is_exact = true },
    { 0 },
};
