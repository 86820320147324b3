/* A tree as a unified diff from its base. */
#include "base/file.h"
#include "base/git.h"
#include "base/path.h"
#include "gate/paths.h"
#include "run/tree.h"

#define DIFF_MAX_BYTES (16 * MIB)

/* False if the file is too large to be read. */
static bool add_new_file(struct buf *diff, const struct tree *tree, const struct tree_entry *entry)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct str text;
    bool program = starts_with(entry->content, "program:");
    if (!program && !starts_with(entry->content, "file:"))
        return true;
    /* JSON's quoting is git's for the characters that names hold in practice. */
    const char *old =
        json_dump(&scratch, json_new_cstr(&scratch, format(&scratch, "a/%s", entry->path)), JSON_COMPACT).ptr;
    const char *name = format(&scratch, "\"b%s", old + 2);
    buf_printf(diff, "diff --git %s %s\nnew file mode %s\n", old, name, program ? "100755" : "100644");
    bool read =
        file_read(&scratch, path_join(&scratch, tree->root, entry->path), DIFF_MAX_BYTES, &text, NULL);
    if (!read || memchr(text.ptr, 0, text.len)) {
        buf_printf(diff, "Binary files /dev/null and %s differ\n", name);
        return read;
    }
    struct buf added = { &scratch };
    size_t count = 0;
    for (struct str rest = text, line; str_next(&rest, '\n', &line); count++)
        buf_printf(&added, "+%.*s\n", STR_ARG(line));
    if (count)
        buf_printf(diff, "--- /dev/null\n+++ %s\n@@ -0,0 +1,%zu @@\n%s%s", name, count, buf_cstr(&added),
                   str_ends(text, STR("\n")) ? "" : "\\ No newline at end of file\n");
    return true;
}

/* Git applies no pathspec inside a submodule, so a secret file there takes the whole submodule with it. */
static const char *path_to_exclude(const struct tree *tree, const char *secret)
{
    VEC_EACH (entry, &tree->entries)
        if (starts_with(entry->content, "repository:") && path_within(secret, entry->path))
            return entry->path;
    return secret;
}

static struct process diff_of_tracked(struct arena *arena, const struct tree *tree)
{
    struct strings args = { 0 };
    strings_add_list(arena, &args,
                     LIST("--no-replace-objects", GIT_BARE_HUNKS, "diff", "--no-color", "--no-ext-diff",
                          "--no-textconv", "--no-renames", "--relative", "--src-prefix=a/", "--dst-prefix=b/",
                          "--submodule=diff", tree->base, "--", "."));
    VEC_EACH (entry, &tree->entries)
        if (!entry->untracked && is_secret_path(entry->path))
            strings_add(arena, &args,
                        format(arena, ":(exclude,literal)%s", path_to_exclude(tree, entry->path)));
    struct process git = git_process(arena, tree->root, args.items);
    git.max_output_bytes = DIFF_MAX_BYTES + 1;
    return git;
}

bool tree_diff(struct arena *arena, const struct tree *tree, struct str *diff, bool *cut, struct err *err)
{
    struct process git = diff_of_tracked(arena, tree);
    struct process_result result;
    if (!process_run(arena, &git, &result, err))
        return false;
    struct buf out = { arena };
    buf_add(&out, result.out);
    *cut = result.exit_code != 0;
    VEC_EACH (entry, &tree->entries)
        if (entry->untracked && out.len <= DIFF_MAX_BYTES && !is_secret_path(entry->path))
            *cut |= !add_new_file(&out, tree, entry);
    if (out.len > DIFF_MAX_BYTES) {
        /* Between lines, so that no half of a secret escapes the redactor. */
        for (out.len = DIFF_MAX_BYTES; out.len && out.ptr[out.len - 1] != '\n';)
            out.len--;
        *cut = true;
    }
    *diff = buf_str(&out);
    return true;
}
