/* What zsh reads into a word and Bash does not: modifiers such as :h, groups, and a glob's qualifiers. */
#include "shell/machine/zsh.h"

#include <limits.h>

#include "base/system/path.h"

#define QUALIFIERS_START "(#q" /* zsh's own explicit spelling, which a pattern keeps them in */

static const char *modified(struct machine *machine, const char *text, char letter)
{
    struct arena *arena = machine->arena;
    const char *whole = is_one_of(letter, "ht") ? path_trim_slashes(arena, text) : text;
    const char *name = path_name(whole), *dot = strrchr(name, '.');
    switch (letter) {
    case 'h':
        return path_parent(arena, whole);
    case 't':
        return name;
    case 'r':
        return dot ? str_dup(arena, (struct str){ whole, (size_t)(dot - whole) }) : whole;
    case 'e':
        return dot ? dot + 1 : "";
    case 'l':
        return str_lower(arena, str_of(text));
    case 'a':
        return machine->scope.cwd && *text ? path_normal(arena, machine->scope.cwd, text) : NULL;
    case 'A':
    case 'P':
        return machine->scope.cwd && *text ? path_resolve(arena, machine->scope.cwd, text) : NULL;
    default:
        return NULL;
    }
}

struct value zsh_modify(struct machine *machine, struct value value, struct str modifiers)
{
    const char *text = value.unknown ? NULL : value.text;
    for (size_t i = 1; text && i < modifiers.len; i += 2)
        text = shell_spend(machine, 1 + strlen(text) / 64) ? modified(machine, text, modifiers.ptr[i]) : NULL;
    struct value result = text ? value_of_text(text) : value_unknown();
    result.origin = value.origin;
    return result;
}

/* Takes a last group that has no alternatives off the pattern, and returns what is in it. */
static struct str take_qualifiers(struct str *pattern)
{
    for (size_t at = 0; (at += pattern_find(str_from(*pattern, at), "(")) < pattern->len;) {
        struct str inside = str_from(*pattern, at + 1);
        size_t close = pattern_find(inside, ")");
        if (close + 1 == inside.len && pattern_find(inside, "|(~") == inside.len) {
            pattern->len = at;
            inside.len = close;
            str_skip(&inside, STR("#q"));
            return inside;
        }
        at += close + 2;
    }
    return (struct str){ 0 };
}

/* Writes one name's pattern as Bash would have it. */
static void add_segment(struct buf *out, struct str segment, bool is_extended)
{
    bool is_negated = false;
    for (size_t i = 0; i < segment.len; i++) {
        char c = segment.ptr[i];
        size_t range_len = syntax_range_length(str_from(segment, i));
        if (c == '\\') {
            buf_add(out, str_slice(segment, i, i + 2));
            i++;
        } else if (range_len) {
            buf_puts(out, "+([0-9])");
            i += range_len - 1;
        } else if (c == '^' && is_extended && !is_negated && !(i && segment.ptr[i - 1] == '[')) {
            buf_puts(out, "!(");
            is_negated = true;
        } else {
            buf_puts(out, c == '(' ? "@" : "");
            buf_putc(out, c);
        }
    }
    buf_puts(out, is_negated ? ")" : "");
}

/* Others run code, change the names, or pick among the matches by their place. */
static bool only_filter(struct str qualifiers)
{
    for (size_t i = 0; i < qualifiers.len; i++) {
        bool is_comparison = i && is_one_of(qualifiers.ptr[i - 1], "amcLlMwhskKgGpP");
        if (is_one_of(qualifiers.ptr[i], "e:[PMT") || (qualifiers.ptr[i] == '+' && !is_comparison))
            return false;
    }
    return true;
}

static bool groups_folders(struct str pattern)
{
    for (size_t slash; pattern.len; pattern = str_from(pattern, slash + 1))
        if ((slash = pattern_find(pattern, "/")) != MIN(pattern.len, str_find(pattern, STR("/"))))
            return true;
    return false;
}

void zsh_read_pattern(struct machine *machine, struct value *value)
{
    bool is_extended = machine->scope.words.globs_extended;
    struct str rest = str_of(value->pattern);
    if (value->unknown || !value->globs)
        return;
    if (rest.len >= PATH_MAX) { /* Reading it would take long. */
        *value = value_unknown();
        return;
    }
    struct str qualifiers = take_qualifiers(&rest);
    bool repeats = is_extended && pattern_find(rest, "#") < rest.len;
    if (!only_filter(qualifiers) || repeats || str_contains(rest, STR("(#")) || groups_folders(rest)) {
        /* What stands before the first wildcard still confines it, unless the names are changed. */
        size_t known_len = str_contains(qualifiers, STR(":")) ? 0 : pattern_find(rest, "*?[(<^#");
        known_len -= known_len && repeats;
        *value = (struct value){ .text = value->text,
                                 .unknown = true,
                                 .known_len = known_len,
                                 .pattern = str_dup(machine->arena, str_slice(rest, 0, known_len)) };
        machine->differs_from_bash = true;
        return;
    }
    struct buf pattern = { machine->arena };
    /* An exclusion is left out, which only adds matches. */
    size_t kept = is_extended ? pattern_find(rest, "~") : rest.len;
    value->may_vanish = value->may_vanish || kept < rest.len;
    rest.len = kept;
    for (size_t slash; rest.len; rest = str_from(rest, slash + 1)) {
        slash = pattern_find(rest, "/");
        struct str segment = str_slice(rest, 0, slash);
        add_segment(&pattern, str_eq(segment, STR("***")) ? STR("**") : segment, is_extended);
        buf_puts(&pattern, slash < rest.len ? "/" : "");
    }
    if (qualifiers.len)
        buf_printf(&pattern, QUALIFIERS_START "%.*s)", STR_ARG(qualifiers));
    machine->differs_from_bash = machine->differs_from_bash || !equal(buf_cstr(&pattern), value->pattern);
    value->pattern = buf_cstr(&pattern);
}

struct qualified zsh_qualified(struct arena *arena, const char *pattern)
{
    struct qualified glob = { pattern, IS_FILE | IS_FOLDER | IS_LINK };
    const char *start = strstr(pattern, QUALIFIERS_START);
    if (!start || (start > pattern && start[-1] == '\\'))
        return glob;
    glob.pattern = str_dup(arena, (struct str){ pattern, (size_t)(start - pattern) });
    const char *letters = start + strlen(QUALIFIERS_START);
    glob.with_dot_files = strchr(letters, 'D');
    glob.may_be_empty = strchr(letters, 'N');
    glob.is_loose = letters[strspn(letters, "ND./@")] != ')';
    /* Any other test is left out, which only adds matches. So are all, once they are negated or joined by
     * "or". */
    if (strpbrk(letters, "^,") || *letters == '-' || strstr(letters, "N-") || strstr(letters, "D-"))
        return glob;
    const char *type = letters + strspn(letters, "ND");
    if (is_one_of(*type, ".*"))
        glob.kinds = IS_FILE;
    else if (is_one_of(*type, "/@"))
        glob.kinds = *type == '/' ? IS_FOLDER : IS_LINK;
    return glob;
}
