#include "gate/commands.h"
#include "gate/run/authority.h"

#include <inttypes.h>

#include "base/system/file.h"
#include "base/text/text.h"
#include "gate/gate.h"
#include "ledger/reader.h"
#include "secrets/redact.h"
#include "shell/shell.h"

#define EXPLAINED_DETAILS 50

static bool explain_run(struct call *call, struct err *err)
{
    struct arena *arena = call->arena;
    struct str command = str_of(arg_text(call, "command"));
    const char *session = arg_text(call, "session");
    const char *cwd = arg_given(call, "cwd") ? arg_text(call, "cwd") : call->project_root;
    if ((str_eq(command, STR("-")) && !call->from_agent &&
         !input_read(arena, "-", SHELL_MAX_BYTES, &command, err)) ||
        (session && !session_find(arena, session, &session, err)))
        return false;
    struct action action = action_of_command(arena, session, cwd ? cwd : ".", command.ptr);
    struct judgement judgement;
    if (!gate_judge(arena, call->table, &action, &judgement, err))
        return false;
    static const int statuses[] = {
        [DECISION_ALLOW] = EXIT_DONE, [DECISION_HOLD] = EXIT_UNDECIDED, [DECISION_DENY] = EXIT_REFUSED
    };
    struct json *result = call->result,
                *causes = redact_json(arena, ruling_json(arena, &judgement.ruling, EXPLAINED_DETAILS));
    const struct json *accesses = json_path(judgement.body, "facts.accesses");
    call->exit_status = statuses[judgement.ruling.decision];
    json_set_cstr(result, "decision", decision_names[judgement.ruling.decision]);
    json_set(result, "rules", json_new_list(arena, ruling_rule_ids(arena, &judgement.ruling).items));
    json_set_cstr(result, "reason", json_get_or(json_at(causes, 0), "reason", "No rule objects."));
    json_set(result, "causes", causes);
    struct json *effects = json_set_array(result, "effects");
    for (size_t i = 0; i < MIN(json_count(accesses), EXPLAINED_DETAILS); i++) {
        json_remove(json_at(accesses, i), "command");
        json_push(effects, json_at(accesses, i));
    }
    json_set_size(result, "effect_count", json_count(accesses));
    struct strings on_failure = judgement.facts.effects.lost_on_failure;
    strings_sort_unique(&on_failure);
    struct json *lost_on_failure = json_set_array(result, "lost_on_failure");
    for (size_t i = 0; i < MIN(on_failure.count, EXPLAINED_DETAILS); i++)
        json_push(lost_on_failure, json_new_cstr(arena, on_failure.items[i]));
    json_set_size(result, "would_save", judgement.facts.stakes.sole_copies.count);
    if (judgement.policy.widening_ignored)
        json_set_cstr(result, "note",
                      PROJECT_POLICY " allows things, which counts only after 'telos trust'.");
    return true;
}

static void explain_show(const struct json *result, struct screen *screen)
{
    const char *decision = json_get_or(result, "decision", "");
    struct buf causes = { screen->text.arena };
    ruling_describe_causes(&causes, json_get(result, "causes"), true);
    screen_line(screen, style_of(decision), "%s", decision);
    screen_block(screen, 2, causes.len ? buf_str(&causes) : json_get_str(result, "reason"));
    JSON_EACH (effect, json_get(result, "effects"))
        screen_line(screen, STYLE_DIM, "  would %s %s", json_get_or(effect, "kind", ""),
                    json_get_or(effect, "path", ""));
    int64_t more = json_get_int(result, "effect_count", 0) - (int64_t)json_count(json_get(result, "effects"));
    if (more > 0)
        screen_line(screen, STYLE_DIM, "  and touch %" PRId64 " more", more);
    JSON_EACH (path, json_get(result, "lost_on_failure"))
        screen_line(screen, STYLE_DIM, "  if a step fails, would destroy %s", json_cstr(path));
    if (json_get_int(result, "would_save", 0))
        screen_line(screen, STYLE_DIM, "  %s would be saved first, for 'telos undo'",
                    text_count(screen->text.arena, json_get_int(result, "would_save", 0), "path"));
    if (json_get(result, "note"))
        screen_line(screen, STYLE_WARN, "%s", json_get_or(result, "note", ""));
}

static void add_rule(struct json *rules, const struct rule *rule)
{
    struct json *entry = json_push_object(rules);
    json_set_cstr(entry, "id", rule->id);
    json_set_cstr(entry, "decision", decision_names[rule->decision]);
    json_set_cstr(entry, "reason", rule->reason);
    json_set_cstr(entry, "file", rule->file);
    json_set(entry, "command", json_new_list(rules->arena, rule->commands));
    json_set(entry, "match", json_new_list(rules->arena, rule->match));
    json_set(entry, "not_match", json_new_list(rules->arena, rule->not_match));
}

static bool rules_run(struct call *call, struct err *err)
{
    struct json *rules = json_set_array(call->result, "rules");
    struct policy policy;
    if (!policy_load(call->arena, call_project_root(call), &policy, err))
        return false;
    const struct rule *const built_in[] = { analysis_rules, command_rules, run_rules, grant_rules };
    for (size_t i = 0; i < ARRAY_SIZE(built_in); i++)
        for (const struct rule *rule = built_in[i]; rule->id; rule++)
            add_rule(rules, rule);
    VEC_EACH (rule, &policy.rules)
        add_rule(rules, rule);
    json_set_bool(call->result, "needs_trust", policy.widening_ignored);
    return true;
}

static void rules_show(const struct json *result, struct screen *screen)
{
    JSON_EACH (rule, json_get(result, "rules")) {
        screen_add(screen, style_of(json_get_cstr(rule, "decision")), "%-6s",
                   json_get_or(rule, "decision", ""));
        screen_add(screen, STYLE_ACCENT, "%-21s ", json_get_or(rule, "id", ""));
        screen_line(screen, STYLE_PLAIN, "%s", json_get_or(rule, "reason", json_get_or(rule, "file", "")));
    }
    if (json_get_true(result, "needs_trust"))
        screen_line(screen, STYLE_WARN, "What " PROJECT_POLICY " allows is left out until 'telos trust'.");
}

const struct command gate_commands[] = {
    {
        .name = "explain",
        .summary = "Show what the gate would decide about a shell command, and why. Does not run it.",
        .details = "Exits 0 for allow, 2 for hold and 1 for deny.",
        .example = "telos explain 'git reset --hard'",
        .schema = "telos.explanation/v1",
        .params =
            PARAMS({ "command", "The command line.", PARAM_STRING, .required = true, .positional = true },
                   { "cwd", "The folder that it would run in.", PARAM_PATH },
                   { "session", "Count this session's work as its own.", PARAM_STRING, .cli_only = true }),
        .job = JOB_GATE,
        .effect = EFFECT_READS,
        .toolset = TOOLSET_EVERYDAY,
        .run = explain_run,
        .show = explain_show,
    },
    {
        .name = "rules",
        .summary = "List the rules in force here, built in and from policy.yml.",
        .example = "telos rules",
        .schema = "telos.rules/v1",
        .job = JOB_GATE,
        .effect = EFFECT_READS,
        .run = rules_run,
        .show = rules_show,
    },
    { 0 },
};
