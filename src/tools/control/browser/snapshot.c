/* The tree of roles and names, across frames, and the views of it. */
#include "base/map.h"
#include "tools/control/browser/task.h"

/* The ref of a line such as `iframe "Map" [e7]`, or NULL. Text is quoted, so a page cannot forge one. */
static const char *iframe_ref(struct arena *arena, struct str line)
{
    if (!str_starts(str_trim(line), STR("iframe ")))
        return NULL;
    const char *open = strrchr(str_dup(arena, str_slice(line, 0, line.len - 1)), '[');
    return open ? open + 1 : NULL;
}

static bool render(struct task *task, struct element root, size_t indent, struct buf *out, struct err *err)
{
    frame_open_roots(task, root.frame);
    frame_find_listeners(task, root.frame);
    const struct json *tree =
        frame_run(task, root.frame, "snapshot",
                  FIELDS(TEXT("ref", root.ref), FLAG("controls", arg_flag(task->call, "controls")),
                         FLAG("boxes", arg_flag(task->call, "boxes") && !root.frame->parent_id)),
                  err);
    for (struct str rest = json_str(tree), line; str_next(&rest, '\n', &line);) {
        buf_repeat(out, ' ', indent);
        buf_add(out, line);
        const char *ref = iframe_ref(task->arena, line);
        struct frame *inner = ref ? element_content(task, (struct element){ root.frame, ref }) : NULL;
        bool shown = inner && frame_in_reach(task, inner);
        if (inner && !shown)
            buf_printf(out, " (outside the grant: %s)", inner->origin ? inner->origin : "not loaded");
        buf_putc(out, '\n');
        if (shown)
            render(task, (struct element){ inner }, indent + strspn(line.ptr, " ") + 1, out, NULL);
    }
    return tree;
}

bool snapshot_render(struct task *task, struct element root, struct str *text, struct err *err)
{
    struct buf out = { task->arena };
    bool rendered = render(task, root, 0, &out, err);
    *text = without_passwords(task->browser, task->arena, buf_str(&out));
    return rendered;
}

/* Adds the lines of `text` that `other` has fewer of. */
static void add_surplus(struct buf *out, const char *sign, struct str text, struct str other)
{
    struct map counts = { out->arena };
    for (struct str line; str_next(&other, '\n', &line);) {
        struct map_entry *entry = map_entry(&counts, str_trim(line));
        entry->value = entry->value ? entry->value : ARENA_NEW(out->arena, size_t);
        ++*(size_t *)entry->value;
    }
    for (struct str line; str_next(&text, '\n', &line);) {
        size_t *count = map_get(&counts, str_trim(line));
        if (count && *count)
            --*count;
        else
            buf_printf(out, "%s %.*s\n", sign, STR_ARG(str_trim(line)));
    }
}

static struct str changes(struct arena *arena, struct str before, struct str after)
{
    struct buf out = { arena };
    add_surplus(&out, "-", before, after);
    add_surplus(&out, "+", after, before);
    return out.len ? buf_str(&out) : STR("(no changes)\n");
}

/* In any letter case. NULL keeps every line. */
static struct str lines_with(struct arena *arena, struct str text, const char *wanted)
{
    if (!wanted)
        return text;
    struct buf out = { arena };
    struct str lower = str_of(str_lower(arena, text)), needle = str_of(str_lower(arena, str_of(wanted)));
    for (struct str line, lower_line; str_next(&text, '\n', &line) && str_next(&lower, '\n', &lower_line);)
        if (str_contains(lower_line, needle))
            buf_printf(&out, "%.*s\n", STR_ARG(str_trim(line)));
    return out.len ? buf_str(&out) : STR("(no line matches)\n");
}

static void remember(struct browser *browser, bool controls, struct str text)
{
    arena_release(&browser->snapshot_memory[controls]);
    browser->last_snapshot[controls] = str_of(str_dup(&browser->snapshot_memory[controls], text));
}

bool verb_snapshot(struct task *task, struct err *err)
{
    const char *target = arg_text(task->call, "target");
    bool controls = arg_flag(task->call, "controls"), wants_changes = arg_flag(task->call, "changes");
    struct str tree;
    if (target && wants_changes)
        return fail(err, ERR_USAGE, "changes are of the whole page, so give no target");
    if (!task_open_page(task, err))
        return false;
    struct element root = { task->frames.items };
    if ((target && !target_find(task, target, &root, err)) || !task_dispatch(task, err) ||
        !snapshot_render(task, root, &tree, err))
        return false;
    struct str view =
        wants_changes ? changes(task->arena, task->browser->last_snapshot[controls], tree) : tree;
    json_set_cstr(task->output, "title", task->frames.items->title);
    task_answer(task, lines_with(task->arena, view, arg_text(task->call, "find")));
    /* Changes that were cut stay changes until they have been read to the end. */
    if (!target && !(wants_changes && json_get(task->output, "next_offset")))
        remember(task->browser, controls, tree);
    return true;
}
