#include "anchor/tools.h"

#include "anchor/wording.h"
#include "base/text/unicode.h"

bool tool_is_of_kind(struct arena *arena, const char *tool, const char *kind)
{
    static const struct {
        const char *kinds, *names, *words;
    } families[] = {
        { "shell", "exec execute run sh", "bash shell command terminal" },
        { "write edit patch delete", "write edit patch replace multi_edit",
          "write_file edit_file create_file delete_file apply_patch str_replace file_write file_edit" },
        { "read", "read search grep glob view ls",
          "read_file read_files file_read list_files list_directory search_files search_code view_file" },
        { "fetch", "fetch browse", "web http url" },
    };
    const char *words = unicode_words(arena, str_of(plain_words(arena, str_of(tool)))).ptr;
    const char *name = str_replace(arena, str_trim(str_of(words)), STR(" "), STR("_"));
    for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
        if (!among(kind, families[i].kinds))
            continue;
        for (struct str rest = str_of(families[i].words), word; str_next_word(&rest, &word);)
            if (strstr(words, format(arena, " %s ", str_replace(arena, word, STR("_"), STR(" ")))))
                return true;
        return among(name, families[i].names);
    }
    return false;
}

const struct anchor_tool *declared_tool(struct arena *arena, const struct anchor *anchor, const char *name,
                                        const char *kind)
{
    const struct anchor_tool *by_kind = NULL;
    VEC_EACH (tool, &anchor->tools) {
        if (str_eq_nocase(str_of(tool->name), str_of(name)) ||
            (starts_with(name, "mcp__") && ends_with(name, format(arena, "__%s", tool->name))))
            return tool;
        if (tool_is_of_kind(arena, tool->name, kind) && (!by_kind || tool->risk > by_kind->risk))
            by_kind = tool;
    }
    return by_kind;
}
