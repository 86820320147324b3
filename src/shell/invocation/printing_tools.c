/* Tools that print the secrets which they keep, or fill into their settings. */
#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/regex.h"
#include "shell/invocation/printing.h"

#define MAX_COMPOSE_FILES 64
#define COMPOSE_VALUED                                                                                  \
    "-f -p -o --file --project-name --project-directory --profile --env-file --output --format --hash " \
    "--context"
/* With these, `compose config` prints names or nothing. */
#define COMPOSE_NO_VALUES                                                                                   \
    "-q -o -h --quiet --output --help --services --volumes --networks --profiles --images --models --hash " \
    "--variables"

/* Commands whose whole job is to print the secret that a tool has stored. */
static const struct {
    const char *program, *words;
} token_printers[] = {
    { "gh", " auth token " },
    { "gh", " auth status --show-token " },
    { "gcloud", " print-access-token " },
    { "gcloud", " print-identity-token " },
    { "aws", " configure export-credentials " },
    { "aws", " configure get aws_secret_access_key " },
    { "aws", " configure get aws_session_token " },
    { "aws", " get-login-password " },
    { "heroku", " auth:token " },
    { "gh", " auth git-credential get " },
    { "git", " credential fill " },
    { "git", " credential-store get " },
    { "git", " credential-cache get " },
    { "git", " credential-osxkeychain get " },
};

/* A word with spaces in it is a message, and names no command. */
static const char *plain_words(struct invocation *call)
{
    struct buf words = { call->machine->arena };
    buf_putc(&words, ' ');
    VEC_EACH (arg, &call->args)
        buf_printf(&words, "%s ", strchr(arg->text, ' ') ? "…" : arg->text);
    return buf_cstr(&words);
}

static void trace_stored_token(struct invocation *call)
{
    const char *words = NULL;
    for (size_t i = 0; i < ARRAY_SIZE(token_printers); i++) {
        if (!equal(call->name, token_printers[i].program))
            continue;
        words = words ? words : plain_words(call);
        if (strstr(words, token_printers[i].words) && !strstr(words, " --help "))
            printing_emit(call,
                          format(call->machine->arena, STORED_TOKEN "%s=a password or token", call->name));
    }
}

/* Without -f, Compose takes COMPOSE_FILE, or else the files of the nearest folder that has any. */
static struct strings compose_files(struct machine *machine, const struct options *options)
{
    struct arena *arena = machine->arena;
    const char *const *usual = LIST("compose.yaml", "compose.yml", "docker-compose.yaml",
                                    "docker-compose.yml", "compose.override.yaml", "compose.override.yml",
                                    "docker-compose.override.yaml", "docker-compose.override.yml");
    struct strings files = { 0 };
    const char *cwd = machine->scope.cwd;
    VEC_EACH (option, &options->given)
        if (among(option->flag, "-f --file") && target_path(machine, &option->value))
            strings_add(arena, &files, target_path(machine, &option->value));
    if (files.count || !cwd)
        return files;
    const struct variable *chosen = variable_get(machine, STR("COMPOSE_FILE"));
    for (struct str rest = str_of(chosen ? values_text_at(chosen->items, 0) : NULL), name;
         str_next(&rest, ':', &name);)
        strings_add(arena, &files, path_normal(arena, cwd, str_dup(arena, name)));
    const char *folder = files.count ? NULL : path_find_upward(arena, cwd, usual);
    LIST_EACH (name, folder ? usual : NULL)
        strings_add(arena, &files, path_join(arena, folder, name));
    return files;
}

/* The files that Compose would read, one after another, with those that they include or extend. */
static struct str compose_text(struct machine *machine, const struct options *options)
{
    struct arena *arena = machine->arena;
    struct strings files = compose_files(machine, options);
    struct regex *mention = regex_literal(
        arena, "(?m)^[ \\t-]*(?:(?:include|path|file):)?[ \\t\\[\"']*([\\w./-]+\\.ya?ml)[\"'\\] \\t\\r]*$");
    struct buf all = { arena };
    for (size_t i = 0; i < MIN(files.count, MAX_COMPOSE_FILES); i++) {
        const char *path = files.items[i];
        struct str text;
        if (!is_file(path) || !file_read(arena, path, MIB, &text, NULL))
            continue;
        buf_printf(&all, "%.*s\n", STR_ARG(text));
        for (size_t at = 0; regex_find(mention, text, at);) {
            struct str name = regex_group(mention, 1);
            strings_add(arena, &files, path_normal(arena, path_parent(arena, path), str_dup(arena, name)));
            at = (size_t)(name.ptr - text.ptr) + name.len;
        }
    }
    return buf_str(&all);
}

/* The start of the first line that has the word between these two patterns. */
static struct str line_with(struct arena *arena, struct str text, const char *before, const char *word,
                            const char *after)
{
    struct regex *regex = NULL;
    bool is_found =
        str_contains(text, str_of(word)) &&
        regex_compile(arena, format(arena, "(?m)^%s\\Q%s\\E%s", before, word, after), &regex, NULL) &&
        regex_find(regex, text, 0);
    return is_found ? regex_group(regex, 0) : (struct str){ 0 };
}

/* Compose fills in $NAME and a bare NAME from the environment and .env, and adds all of an env_file. */
static void trace_compose(struct invocation *call)
{
    struct machine *machine = call->machine;
    struct arena *arena = machine->arena;
    struct options options = options_parse(machine, call->args, COMPOSE_VALUED, OPTIONS_ANYWHERE);
    size_t verb = ends_with(call->name, "-compose") ? 0 : 1;
    if ((verb && !equal(values_text_at(options.operands, 0), "compose")) ||
        !among(values_text_at(options.operands, verb), "config convert") ||
        options_have(&options, COMPOSE_NO_VALUES))
        return;
    struct str text = compose_text(machine, &options);
    const struct value *settings = options_value(&options, "--env-file");
    bool adds_files = str_contains(text, STR("env_file")) && !options_have(&options, "--no-env-resolution");
    VEC_EACH (secret, known_secrets()) {
        const char *file = secret->file ? path_name(secret->file) : NULL;
        bool is_set =
            printing_is_live(machine, secret) || equal(file, settings ? path_name(settings->text) : ".env");
        struct str line = { 0 };
        if (is_set && !options_have(&options, "--no-interpolate"))
            line = line_with(arena, text, "(?:[^#\\n]*(?<!\\$)\\$\\{?|[ \\t-]+(?=\\w+:?[ \\t\\r]*$))",
                             secret->name, "\\b");
        bool is_added =
            file && adds_files && line_with(arena, text, "[^#\\n]*[\\s/'\"\\[]", file, "(?![\\w.-])").len;
        if (line.len || is_added || (is_set && options_have(&options, "--environment")))
            printing_emit(call,
                          format(arena, "%s=%.*s %.*s", secret->name, STR_ARG(line), STR_ARG(secret->value)));
    }
}

void printing_trace_tool(struct invocation *call)
{
    trace_stored_token(call);
    if (among(call->name, "docker podman nerdctl docker-compose podman-compose"))
        trace_compose(call);
}
