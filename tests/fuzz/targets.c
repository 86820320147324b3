/* One target for each reader of outside bytes. Each runs in a scratch folder, and none runs what it reads. */
#include "targets.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/toml.h"
#include "base/url.h"
#include "base/utf8.h"
#include "ci/triage.h"
#include "context/handlers.h"
#include "context/tokens.h"
#include "dispatch/arguments.h"
#include "doctors/files.h"
#include "doctors/page/page.h"
#include "front/table.h"
#include "gate/anchor/anchor.h"
#include "gate/anchor/wording.h"
#include "gate/policy.h"
#include "gate/shell/shell.h"
#include "host/install/jsonc.h"
#include "host/payload.h"
#include "ledger/chain.h"
#include "ledger/redact.h"
#include "proof/csv.h"
#include "proof/formula.h"
#include "proof/verify.h"
#include "reach/formats/page.h"
#include "reach/web/robots.h"
#include "run/spec.h"

static void check(bool holds)
{
    if (!holds)
        abort();
}

static void read_json(struct arena *arena, struct str text)
{
    struct json *value = NULL, *again = NULL;
    struct event event;
    struct jsonc settings;
    if (jsonc_parse(arena, text, &settings, NULL))
        check(jsonc_write(&settings, &(struct str){ 0 }, NULL));
    if (!json_parse(arena, text, &value, NULL))
        return;
    json_dump(arena, redact_json(arena, value), JSON_CANONICAL_PYTHON);
    struct str canonical = json_dump(arena, value, JSON_CANONICAL);
    if (json_parse(arena, canonical, &again, NULL))
        check(str_eq(canonical, json_dump(arena, again, JSON_CANONICAL)) || !utf8_valid(text));
    if (event_read(arena, "claude", value, &event, NULL) && event.kind == EVENT_BEFORE_TOOL)
        word_call(arena, event.action.tool, event.action.input);
}

static void read_shell(struct arena *arena, struct str text)
{
    if (!memchr(text.ptr, '\0', text.len))
        shell_commands(&(struct effects){ arena }, text);
    effects_of_patch(&(struct effects){ arena }, "/none", text, NO_COMMAND);
    sql_destructive_statement(arena, text);
}

static const char *as_file(struct arena *arena, const char *path, struct str text)
{
    check(file_save(arena, path, text, NULL));
    return path;
}

static void read_settings(struct arena *arena, struct str text)
{
    struct anchor *anchor = NULL;
    bool understood = anchor_parse(arena, "input", text, &anchor, NULL);
    understood |= project_parse(arena, "input", text, &(struct project){ 0 }, NULL);
    understood |=
        policy_load_with(arena, as_file(arena, "input.yml", text), NULL, &(struct policy){ 0 }, NULL);
    understood |= toml_parse(arena, text, &(struct toml){ 0 }, NULL);
    (void)understood;
}

static void read_spec(struct arena *arena, struct str text)
{
    struct spec spec;
    if (spec_parse(arena, "input", text, &spec, NULL))
        spec_missing_evidence(arena, &spec);
}

static void read_ledger(struct arena *arena, struct str text)
{
    (void)arena;
    AUTO(chain_release) struct chain chain = { 0 };
    chain_check_text(&chain, text);
}

static void read_table(struct arena *arena, struct str text)
{
    struct csv csv;
    struct formula formula;
    bool found = csv_open(arena, "input", text, NULL, &csv, NULL);
    while (found && csv_next(&csv, &found, NULL) && found)
        found = csv_number(&csv, 0, &(double){ 0 }, &(struct str){ 0 }, NULL);
    if (formula_parse(arena, text, &formula, NULL))
        formula_value(&formula, ARENA_ARRAY(arena, double, formula.names.count));
}

static void read_page(struct arena *arena, struct str text)
{
    struct page page;
    /* A PDF goes to another program. */
    if (!str_contains(text, STR("%PDF")) &&
        page_read(arena, text, NULL, &(struct content_options){ "http://a.test/b/" }, &page, NULL))
        check(page_describe(&page, 0, 500, json_new_object(arena), NULL));
}

static void read_text(struct arena *arena, struct str text)
{
    struct robots robots = robots_parse(arena, text, "telos");
    robots_forbids(arena, &robots, "/a/b?c");
    url_resolve(arena, "http://a.test/b/c?d", text);
    time_from_text(text, &(int64_t){ 0 });
    check(tokens_count(text) <= text.len);
    struct query query = query_parse(arena, text);
    matcher_find_in(matcher_new(arena, &query), arena, text);
    struct outline outline = outline_of(arena, text, KIND_SOURCE), masked = masked_outline(arena, &outline);
    check(outline_line_count(&outline) == outline_line_count(&masked));
}

static const struct target {
    const char *name;
    void (*read)(struct arena *arena, struct str text);
    /* Or a command that reads a file. */
    const char *command, *argument, *file;
    bool (*run)(struct call *call, struct err *err);
} targets[] = {
    { "json", read_json },
    { "shell", read_shell },
    { "settings", read_settings },
    { "spec", read_spec },
    { "ledger", read_ledger },
    { "table", read_table },
    { "page", read_page },
    { "text", read_text },
    { "packet", NULL, "proof verify", "file", "input.json", proof_verify_run },
    { "log", NULL, "ci-triage", "log", "input.log", triage_run },
    { "workflow", NULL, "ci-doctor", "path", "input.yml", workflows_run },
    { "styled-page", NULL, "accessibility-doctor", "html", "input.html", accessibility_run },
};

static void run_command(struct arena *arena, const struct target *target, struct str text)
{
    struct call call = { arena, command_table, command_find(command_table, target->command),
                         json_new_object(arena), json_new_object(arena) };
    struct err err;
    json_set_cstr(call.args, target->argument, as_file(arena, target->file, text));
    check(arguments_check(&call, &err));
    target->run(&call, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(arena_release) struct arena arena = { 0 };
    /* Its own allocation, where the sanitizer sees any step past the end. */
    char *copy = calloc(size + 1, 1);
    check(copy != NULL);
    struct str text = { memcpy(copy, data, size), size };
    const struct target *target = targets;
    while (!equal(target->name, getenv("TELOS_FUZZ")))
        check(++target < targets + ARRAY_SIZE(targets));
    target->read ? target->read(&arena, text) : run_command(&arena, target, text);
    free(copy);
    return 0;
}
