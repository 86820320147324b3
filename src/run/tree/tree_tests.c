/* The changes of a tree that weaken its tests. */
#include "base/system/file.h"
#include "base/system/git.h"
#include "base/system/path.h"
#include "base/text/regex.h"
#include "run/tree/tree.h"

#define TEST_FILE_MAX_BYTES (8 * MIB)

#define TEST_PATH                                                                                         \
    "(?i)^(?!\\.telos/)(?:.*/)?(?:(?:tests?|spec|__tests__|testdata|e2e)/|test[_-][^/]*$|conftest\\.py$|" \
    "[^/]*(?:[._-](?:tests?|spec)|(?-i:Tests?|Spec))\\.\\w+$)"

/* Files that decide what the test command does. */
#define TEST_SETUP_PATH                                                                                      \
    "(?:^|/)(?:\\.?pytest\\.(?:ini|toml)|tox\\.ini|pyproject\\.toml|setup\\.cfg|conftest\\.py|noxfile\\.py|" \
    "phpunit\\.xml(?:\\.dist)?|\\.rspec|package\\.json|\\.mocharc\\.\\w+|(?:GNUm|[Mm])akefile|[Jj]ustfile|"  \
    "(?:jest|vite|vitest|playwright)\\.config\\.\\w+)$"

/* The program of each command in a line, or the script that a shell is given. */
#define COMMAND_PROGRAM \
    "(?:^|[;&|(\\n])\\s*(?:\\w+=\\S*\\s+)*(?:(?:ba|z)?sh\\s+(?:-\\w+\\s+)*)?(?:\\./)?([^\\s;&|()]+)"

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

static struct strings programs_of(struct arena *arena, const struct json *checks)
{
    struct regex *program = regex_literal(arena, COMMAND_PROGRAM);
    struct strings programs = { 0 };
    JSON_EACH (check, checks) {
        struct str line = json_get_str(check, "command");
        for (size_t at = 0; at < line.len && regex_find(program, line, at);) {
            struct str name = regex_group(program, 1);
            strings_add(arena, &programs, str_dup(arena, name));
            at = (size_t)(name.ptr - line.ptr) + name.len;
        }
    }
    return programs;
}

struct json *tree_test_changes(struct arena *arena, const struct tree *tree, const struct json *checks)
{
    struct strings programs = programs_of(arena, checks);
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
        else if (!change && (regex_find(setup_path, str_of(entry->path), 0) ||
                             list_index(programs.items, entry->path) >= 0))
            change = "set-up";
        if (!change)
            continue;
        struct json *item = json_push_object(changes);
        json_set_cstr(item, "path", entry->path);
        json_set_cstr(item, "change", change);
    }
    return changes;
}
