#include "gate/searches.h"

#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/glob.h"
#include "base/text/glob_list.h"
#include "base/text/regex.h"
#include "secrets/known.h"
#include "secrets/paths.h"

/* Hosts take several globs in one text, with spaces or commas between. */
static struct strings globs_of(struct arena *arena, const struct action *action)
{
    struct strings globs = { 0 };
    LIST_EACH (given, action->globs.items) {
        struct str rest =
            str_of(strchr(given, '{') ? given : str_replace(arena, str_of(given), STR(","), STR(" ")));
        for (struct str word; str_next_word(&rest, &word);)
            if (!glob_list_add(arena, &globs, str_dup(arena, word), GLOB_ANY_DEPTH, NULL))
                strings_add(arena, &globs, str_dup(arena, word));
    }
    return globs;
}

/* `.env*` and `*.pem` ask for secrets, wherever those are. */
static const char *secret_named_by(struct arena *arena, const char *glob)
{
    const char *name = starts_with(glob, "**/") ? glob + strlen("**/") : glob;
    LIST_EACH (filler, LIST("", "any")) {
        const char *example = str_replace(arena, str_of(name), STR("*"), str_of(filler));
        if (*glob != '!' && is_secret_path(example))
            return example;
    }
    return NULL;
}

static bool would_show(struct arena *arena, const struct action *action, const char *path)
{
    const char *pattern = json_get_or(action->input, "pattern", json_get_cstr(action->input, "query"));
    struct regex *regex = NULL;
    struct str text;
    if (among(json_get_cstr(action->input, "output_mode"), "files_with_matches count"))
        return false;
    return !pattern || !regex_compile(arena, format(arena, "(?im)%s", pattern), &regex, NULL) ||
           !file_read(arena, path, MIB, &text, NULL) || regex_find(regex, text, 0);
}

struct strings search_secret_files(struct arena *arena, const struct action *action)
{
    struct strings files = { 0 }, globs = globs_of(arena, action);
    if (!globs.count)
        return files;
    const char *folder = path_resolve(arena, action->cwd, action->paths.count ? *action->paths.items : ".");
    LIST_EACH (glob, globs.items)
        if (secret_named_by(arena, glob))
            strings_add(arena, &files, path_normal(arena, folder, secret_named_by(arena, glob)));

    const char *last_file = NULL;
    VEC_EACH (secret, known_secrets()) {
        if (!secret->file || equal(secret->file, last_file))
            continue;
        last_file = secret->file;
        const char *path = path_join(arena, action->project, secret->file);
        bool is_taken_in =
            glob_covers_any(globs.items, secret->file) ||
            (path_within(path, folder) && glob_covers_any(globs.items, path_below(path, folder)));
        if (is_taken_in && (path_within(path, folder) || !is_folder(folder)) &&
            would_show(arena, action, path))
            strings_add(arena, &files, path);
    }
    return files;
}

const char *const *search_as_command(struct arena *arena, const struct action *action)
{
    const char *pattern = json_get_or(action->input, "pattern", json_get_cstr(action->input, "query"));
    /* Claude Code's Grep lists only names, unless it is asked for more. */
    const char *mode =
        json_get_or(action->input, "output_mode", equal(action->tool, "Grep") ? "files" : "content");
    struct strings argv = { 0 };
    if (action->kind != ACTION_READ || !pattern || !equal(mode, "content") ||
        !among(action->tool, "Grep grep grep_search search_file_content"))
        return NULL;
    strings_add_list(arena, &argv, LIST("rg", "-i", "-e", pattern));
    LIST_EACH (glob, globs_of(arena, action).items)
        strings_add_list(arena, &argv, LIST("-g", starts_with(glob, "**/") ? glob + strlen("**/") : glob));
    return argv.items;
}
