/* Pathname expansion. It waits until a program uses the word as a path, so most globs cost nothing. */
#include <locale.h>

#include "base/system/path.h"
#include "shell/machine/zsh.h"

/* The segment without its escapes, or NULL if it has a wildcard. */
static const char *literal_segment(struct arena *arena, struct str segment)
{
    struct buf name = { arena };
    for (size_t i = 0; i < segment.len; i++) {
        if (is_one_of(segment.ptr[i], "*?[("))
            return NULL;
        i += segment.ptr[i] == '\\' && i + 1 < segment.len;
        buf_putc(&name, segment.ptr[i]);
    }
    return buf_cstr(&name);
}

static bool selects(const struct machine *machine, const char *pattern, const char *name)
{
    const struct word_options *options = &machine->scope.words;
    if (*name == '.' && !options->globs_dot_files && !pattern_shows_dot_files(pattern))
        return false;
    /* An option that has no model may be one that ignores case. */
    return pattern_fits(pattern, name) ||
           (options->is_unknown && pattern_fits(str_lower(machine->arena, str_of(pattern)),
                                                str_lower(machine->arena, str_of(name))));
}

struct matching {
    struct machine *machine;
    unsigned kinds; /* that a match may have */
    bool is_loose;  /* the shell may take fewer names for matches */
    struct values matches;
};

static const char *located(const struct machine *machine, const char *name)
{
    return path_join(machine->arena, machine->scope.cwd ? machine->scope.cwd : "/dev/null", name);
}

static void add_match(struct matching *matching, const char *name)
{
    struct machine *machine = matching->machine;
    unsigned kinds = disk_look_at_link(machine, located(machine, name)).kinds;
    if (kinds & matching->kinds)
        VEC_PUSH(machine->arena, &matching->matches,
                 (struct value){ name, .may_vanish = matching->is_loose || (kinds & ~matching->kinds) });
}

static void add_matches(struct matching *matching, const char *prefix, struct str rest)
{
    struct machine *machine = matching->machine;
    struct arena *arena = machine->arena;
    struct str whole = rest, segment;
    if (strlen(prefix) >= 4 * KIB)
        return;
    if (!str_next(&rest, '/', &segment)) {
        if (*prefix)
            add_match(matching, prefix);
        return;
    }
    const char *slash = segment.len < whole.len ? "/" : "", *literal = literal_segment(arena, segment);
    if (literal) {
        add_matches(matching, format(arena, "%s%s%s", prefix, literal, slash), rest);
        return;
    }
    /* Bash without globstar would match less, but zsh and many programs go all the way down. */
    bool descends = *slash && str_eq(segment, STR("**"));
    if (descends)
        add_matches(matching, prefix, rest);
    const char *pattern = str_dup(arena, segment);
    LIST_EACH (name, disk_names(machine, located(machine, prefix)).items) {
        if (!selects(machine, pattern, name))
            continue;
        const char *path = format(arena, "%s%s", prefix, name);
        unsigned kinds = *slash ? disk_look_at_link(machine, located(machine, path)).kinds : 0;
        /* Shells differ on whether they go through a link on the way down. */
        matching->is_loose = matching->is_loose || (descends && (kinds & IS_LINK));
        if (descends && (kinds & IS_FOLDER) && !(kinds & IS_LINK))
            add_matches(matching, format(arena, "%s/", path), whole);
        else if (!*slash || (kinds & IS_LINK) || (!descends && (kinds & IS_FOLDER)))
            add_matches(matching, format(arena, "%s%s", path, slash), rest);
    }
}

static int compare_texts(const void *one, const void *other)
{
    return strcoll(((const struct value *)one)->text, ((const struct value *)other)->text);
}

/* The shell sorts as the user's language does. */
static void sort_matches(struct values matches)
{
    locale_t language = newlocale(LC_COLLATE_MASK, "", (locale_t)0), before = uselocale(language);
    qsort(matches.items, matches.count, sizeof *matches.items, compare_texts);
    uselocale(before);
    if (language)
        freelocale(language);
}

struct values pathnames_glob(struct machine *machine, const char *pattern)
{
    struct qualified glob = zsh_qualified(machine->arena, pattern);
    struct word_options *options = &machine->scope.words, before = *options;
    struct matching matching = { machine, glob.kinds,
                                 glob.is_loose || options->is_unknown ||
                                     (machine->scope.dialect != DIALECT_ZSH && strstr(glob.pattern, "**")) };
    options->globs_dot_files = options->globs_dot_files || glob.with_dot_files || options->is_unknown;
    if (machine->scope.venue == VENUE_HERE && *glob.pattern)
        add_matches(&matching, "", str_of(glob.pattern));
    *options = before;
    if (matching.matches.count > 1)
        sort_matches(matching.matches);
    return matching.matches;
}

static bool may_be_empty(struct machine *machine, const struct value *glob)
{
    const struct word_options *options = &machine->scope.words;
    return (options->drops_empty_globs && !options->is_unknown) ||
           zsh_qualified(machine->arena, glob->pattern).may_be_empty;
}

void pathnames_note_miss(struct machine *machine, const struct value *glob)
{
    if (machine->scope.dialect == DIALECT_ZSH && !machine->script && !may_be_empty(machine, glob))
        machine->has_unmatched_glob = true;
}

static void add_expansion(struct machine *machine, const struct value *glob, struct values *expanded)
{
    const struct word_options *options = &machine->scope.words;
    struct values matches = pathnames_glob(machine, glob->pattern);
    bool has_sure_match = false;
    VEC_EACH (match, &matches) {
        has_sure_match = has_sure_match || !match->may_vanish;
        match->may_vanish = (match->may_vanish || glob->may_vanish) && !machine->script;
        VEC_PUSH(machine->arena, expanded, *match);
    }
    if (has_sure_match || (matches.count && machine->script) || may_be_empty(machine, glob))
        return;
    pathnames_note_miss(machine, glob);
    VEC_PUSH(
        machine->arena, expanded,
        (struct value){ glob->text, .may_vanish = glob->may_vanish || matches.count || options->is_unknown });
}

struct values pathnames_expand(struct machine *machine, struct values values)
{
    struct values expanded = { 0 };
    VEC_EACH (value, &values) {
        bool is_lost = value->globs && *value->text != '/' &&
                       (!machine->scope.cwd || machine->scope.venue != VENUE_HERE);
        if (is_lost)
            VEC_PUSH(machine->arena, &expanded, *values_unknown(machine).items);
        else if (value->unknown || !value->globs)
            VEC_PUSH(machine->arena, &expanded, *value);
        else
            add_expansion(machine, value, &expanded);
    }
    return expanded;
}

struct values pathnames_expand_exactly(struct machine *machine, struct values values)
{
    struct values expanded = pathnames_expand(machine, values);
    VEC_EACH (value, &expanded)
        if (value->may_vanish && !value->unknown)
            *value = *values_unknown(machine).items;
    return expanded;
}
