/* What changed inside the files of a tree. */
#include "base/file.h"
#include "base/git.h"
#include "base/path.h"
#include "base/regex.h"
#include "gate/paths.h"
#include "run/tree.h"

#define DIFF_MAX_BYTES (16 * MIB)
#define TEST_FILE_MAX_BYTES (8 * MIB)

static void add_new_file(struct buf *diff, const struct tree *tree, const struct tree_entry *entry)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct str text;
    bool program = starts_with(entry->content, "program:");
    if (!program && !starts_with(entry->content, "file:"))
        return;
    /* JSON's quoting is git's for the characters that names hold in practice. */
    const char *old =
        json_dump(&scratch, json_new_cstr(&scratch, format(&scratch, "a/%s", entry->path)), JSON_COMPACT).ptr;
    const char *name = format(&scratch, "\"b%s", old + 2);
    buf_printf(diff, "diff --git %s %s\nnew file mode %s\n", old, name, program ? "100755" : "100644");
    if (!file_read(&scratch, path_join(&scratch, tree->root, entry->path), DIFF_MAX_BYTES, &text, NULL) ||
        memchr(text.ptr, 0, text.len)) {
        buf_printf(diff, "Binary files /dev/null and %s differ\n", name);
        return;
    }
    struct buf added = { &scratch };
    size_t count = 0;
    for (struct str rest = text, line; str_next(&rest, '\n', &line); count++)
        buf_printf(&added, "+%.*s\n", STR_ARG(line));
    if (count)
        buf_printf(diff, "--- /dev/null\n+++ %s\n@@ -0,0 +1,%zu @@\n%s%s", name, count, buf_cstr(&added),
                   str_ends(text, STR("\n")) ? "" : "\\ No newline at end of file\n");
}

bool tree_diff(struct arena *arena, const struct tree *tree, struct str *diff, bool *cut, struct err *err)
{
    struct strings args = { 0 };
    strings_add_list(arena, &args,
                     LIST("diff", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames",
                          "--relative", "--src-prefix=a/", "--dst-prefix=b/", "--submodule=diff", tree->base,
                          "--", "."));
    VEC_EACH (entry, &tree->entries)
        if (!entry->untracked && is_secret_path(entry->path))
            strings_add(arena, &args, format(arena, ":(exclude,literal)%s", entry->path));
    struct process git = git_process(arena, tree->root, args.items);
    struct process_result result;
    git.max_output_bytes = DIFF_MAX_BYTES;
    if (!process_run(arena, &git, &result, err))
        return false;
    struct buf out = { arena };
    buf_add(&out, result.out);
    VEC_EACH (entry, &tree->entries)
        if (entry->untracked && out.len < DIFF_MAX_BYTES && !is_secret_path(entry->path))
            add_new_file(&out, tree, entry);
    *cut = result.exit_code || out.len >= DIFF_MAX_BYTES;
    *diff = buf_str(&out);
    return true;
}

#define TEST_PATH                                                                                         \
    "(?i)^(?!\\.telos/)(?:.*/)?(?:(?:tests?|spec|__tests__|testdata|e2e)/|test[_-][^/]*$|conftest\\.py$|" \
    "[^/]*(?:[._-](?:tests?|spec)|(?-i:Tests?|Spec))\\.\\w+$)"

/* Files that decide what the test command does. */
#define TEST_SETUP_PATH                                                                            \
    "(?:^|/"                                                                                       \
    ")(?:pytest\\.ini|tox\\.ini|phpunit\\.xml|package\\.json|(?:GNUm|[Mm])akefile|(?:jest|vitest|" \
    "playwright)\\.config\\.\\w+)$"

/* How the common test frameworks turn a test off, or turn off all the others. */
#define SKIP_MARK                                                                                   \
    "\\.(?:skip\\w*|xfail|only|todo|Skip\\w*|expectedFailure)\\b|\\b[xf](?:it|describe)\\s*[('\"]|" \
    "\\bxtest\\(|"                                                                                  \
    "@(?:Disabled|Ignore|skip)|#\\[ignore|\\bDISABLED_|\\bGTEST_SKIP|markTestSkipped|\\bSkip\\s*=|" \
    "XCTSkip|(?m:^\\s*(?:skip|pending)\\b\\s*[('\"\\n])"

static size_t count_matches(struct regex *regex, struct str text)
{
    size_t count = 0;
    for (size_t at = 0; at < text.len && regex_find(regex, text, at); count++)
        at = (size_t)(regex_group(regex, 0).ptr - text.ptr) + regex_group(regex, 0).len;
    return count;
}

static bool skips_more(const struct tree *tree, const struct tree_entry *entry, struct regex *mark)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    const char *path = path_join(&scratch, tree->root, entry->path);
    struct str now = { 0 }, before = { 0 };
    if (starts_with(entry->content, "link:") || !file_read(&scratch, path, TEST_FILE_MAX_BYTES, &now, NULL))
        return false;
    size_t marks = count_matches(mark, now);
    if (marks && entry->base_blob &&
        git_run(&scratch, path_parent(&scratch, path), LIST("cat-file", "blob", entry->base_blob), &before,
                NULL))
        return marks > count_matches(mark, before);
    return marks > 0;
}

struct json *tree_test_changes(struct arena *arena, const struct tree *tree)
{
    struct json *changes = json_new_array(arena);
    struct regex *test_path = regex_literal(arena, TEST_PATH), *skip_mark = regex_literal(arena, SKIP_MARK);
    struct regex *setup_path = regex_literal(arena, TEST_SETUP_PATH);
    /* Rust keeps its tests beside the code, where `.skip` is an iterator's. */
    struct regex *rust_mark = regex_literal(arena, "#\\[ignore");
    VEC_EACH (entry, &tree->entries) {
        bool is_test = regex_find(test_path, str_of(entry->path), 0), is_rust = ends_with(entry->path, ".rs");
        const char *change = is_test && entry->base_blob ? "edited" : NULL;
        if (is_test && equal(entry->content, "deleted"))
            change = "deleted";
        else if ((is_test || is_rust) && skips_more(tree, entry, is_rust ? rust_mark : skip_mark))
            change = "skipped";
        else if (entry->base_blob && regex_find(setup_path, str_of(entry->path), 0))
            change = "set-up";
        if (!change)
            continue;
        struct json *item = json_push_object(changes);
        json_set_cstr(item, "path", entry->path);
        json_set_cstr(item, "change", change);
    }
    return changes;
}
