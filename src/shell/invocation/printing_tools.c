/* Tools that print the secrets which they keep, or fill into their settings. */
#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/regex.h"
#include "shell/invocation/printing.h"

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

/* The files that Compose would read, one after another. */
static struct str compose_text(struct machine *machine, const struct options *options)
{
    struct values files = { 0 };
    struct buf all = { machine->arena };
    VEC_EACH (option, &options->given)
        if (among(option->flag, "-f --file"))
            VEC_PUSH(machine->arena, &files, option->value);
    LIST_EACH (stem, options_have(options, "-f --file") ? NULL : LIST("compose", "docker-compose"))
        LIST_EACH (ending, LIST(".yaml", ".yml", ".override.yaml", ".override.yml"))
            VEC_PUSH(machine->arena, &files, value_of_text(format(machine->arena, "%s%s", stem, ending)));
    VEC_EACH (file, &files) {
        const char *path = target_path(machine, file);
        struct str text;
        if (path && is_file(path) && file_read(machine->arena, path, MIB, &text, NULL))
            buf_printf(&all, "%.*s\n", STR_ARG(text));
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
