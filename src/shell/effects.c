#include "shell/effects.h"

#include "base/buf.h"
#include "base/system/path.h"

#define DETAILS_PER_RULE 20

const char *const access_names[] = { "read", "create", "mode", "move", "edit", "overwrite", "delete", NULL };

struct command_source effects_source(const struct effects *effects, size_t command)
{
    return command < effects->sources.count ? effects->sources.items[command]
                                            : (struct command_source){ .caller = NO_COMMAND };
}

bool effects_reach_scripts(const struct effects *effects)
{
    VEC_EACH (source, &effects->sources)
        if (source->place)
            return true;
    return false;
}

size_t effects_access(struct effects *effects, struct access access)
{
    effects->read_only = effects->read_only && access.kind == ACCESS_READ;
    VEC_PUSH(effects->arena, &effects->accesses, access);
    return effects->accesses.count - 1;
}

void effects_find(struct effects *effects, const char *rule, const char *detail, size_t command)
{
    size_t alike = 0;
    for (size_t i = effects->findings.count; i-- > 0 && effects->findings.items[i].command == command;) {
        const struct gate_finding *earlier = &effects->findings.items[i];
        if (equal(earlier->rule, rule) && (equal(earlier->detail, detail) || ++alike == DETAILS_PER_RULE))
            return;
    }
    VEC_PUSH(effects->arena, &effects->findings, (struct gate_finding){ rule, detail, command });
}

/* One side of the hunks at the start of a patch, up to its next file: the lines with its sign, and context.
 */
static struct str side_of_hunks(struct arena *arena, struct str patch, struct str sign)
{
    struct buf lines = { arena };
    for (struct str line; str_next_line(&patch, &line) && !str_starts(str_trim(line), STR("*** "));)
        if (str_skip(&line, sign) || str_skip(&line, STR(" ")))
            buf_printf(&lines, "%.*s\n", STR_ARG(line));
    return lines.len ? buf_str(&lines) : STR("");
}

void effects_of_patch(struct effects *effects, const char *folder, struct str patch, size_t command)
{
    static const struct {
        struct str marker;
        enum access_kind kind;
    } markers[] = {
        { STR_INIT("*** Add File:"), ACCESS_OVERWRITE },
        { STR_INIT("*** Update File:"), ACCESS_EDIT },
        { STR_INIT("*** Move to:"), ACCESS_OVERWRITE },
        { STR_INIT("*** Delete File:"), ACCESS_DELETE },
    };
    struct arena *arena = effects->arena;
    const char *updated = NULL;
    for (struct str line; str_next_line(&patch, &line);) {
        line = str_trim(line);
        for (size_t i = 0; i < ARRAY_SIZE(markers); i++) {
            if (!str_skip(&line, markers[i].marker))
                continue;
            const char *name = str_dup(arena, str_trim(line));
            const char *path = markers[i].kind == ACCESS_DELETE ? path_resolve_parent(arena, folder, name)
                                                                : path_resolve(arena, folder, name);
            struct access access = { .kind = markers[i].kind, .path = path, .command = command };
            if (access.kind == ACCESS_EDIT) {
                access.is_partial = true;
                access.removed = side_of_hunks(arena, patch, STR("-"));
                access.added = side_of_hunks(arena, patch, STR("+"));
            } else if (str_starts(markers[i].marker, STR("*** Add"))) {
                access.content = side_of_hunks(arena, patch, STR("+"));
            }
            if (str_starts(markers[i].marker, STR("*** Move")) && updated)
                effects_access(effects, (struct access){ ACCESS_MOVE, updated, .command = command,
                                                         .destination = path });
            updated = access.kind == ACCESS_EDIT ? path : NULL;
            effects_access(effects, access);
        }
    }
}
