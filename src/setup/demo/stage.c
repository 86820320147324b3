#include "setup/demo/stage.h"

#include "base/os/os.h"
#include "base/text/text.h"

static void add_step(struct stage *stage, const char *kind, const char *text, struct str output)
{
    if (stage->failed)
        return;
    struct json *step = json_push_object(stage->steps);
    json_set_cstr(step, "kind", kind);
    json_set_cstr(step, "text", text);
    if (output.len)
        json_set_cstr(step, "output", str_replace(stage->arena, output, str_of(stage->home), STR("~")));
}

void stage_title(struct stage *stage, const char *title)
{
    add_step(stage, "title", title, STR(""));
}

void stage_remark(struct stage *stage, const char *text)
{
    add_step(stage, "remark", text, STR(""));
}

static struct str run(struct stage *stage, const char *const *argv, struct str input, int expected_status)
{
    struct process process = { .argv = argv,
                               .cwd = stage->project,
                               .env = stage->env.items,
                               .clear_env = true,
                               .input = input,
                               .merge_stderr = true };
    struct process_result result = { 0 };
    stage->failed = stage->failed || !process_run(stage->arena, &process, &result, &stage->err) ||
                    !(result.exit_code == expected_status ||
                      fail(&stage->err, ERR_IO, "the demo's step %s exited %d: %s",
                           shell_join(stage->arena, argv), result.exit_code, result.out.ptr));
    return result.out;
}

void stage_prepare(struct stage *stage, const char *script)
{
    run(stage, LIST("sh", "-ec", script), STR(""), 0);
}

static struct json *payload_of(const struct stage *stage, const char *event)
{
    struct json *payload = json_new_object(stage->arena);
    json_set_cstr(payload, "hook_event_name", event);
    json_set_cstr(payload, "session_id", DEMO_SESSION);
    json_set_cstr(payload, "cwd", stage->project);
    return payload;
}

static struct str send_event(struct stage *stage, const struct json *payload)
{
    return run(stage, LIST(os_executable_path(stage->arena), "hook", "codex"),
               json_line(stage->arena, payload), 0);
}

static struct str call_hook(struct stage *stage, const char *event, const char *command)
{
    struct json *payload = payload_of(stage, event);
    json_set_cstr(payload, "tool_name", "Bash");
    json_set_cstr(json_set_object(payload, "tool_input"), "command", command);
    return send_event(stage, payload);
}

void stage_prompt(struct stage *stage, const char *prompt)
{
    struct json *payload = payload_of(stage, "UserPromptSubmit");
    json_set_cstr(payload, "prompt", prompt);
    send_event(stage, payload);
    add_step(stage, "prompt", prompt, STR(""));
}

void stage_agent(struct stage *stage, const char *command, bool expect_allowed)
{
    struct json *answer = NULL;
    struct str said = call_hook(stage, "PreToolUse", command);
    if (!stage->failed && !said.len != expect_allowed)
        stage->failed = !fail(&stage->err, ERR_IO, "the gate %s the demo's command %s",
                              said.len ? "stopped" : "let through", command);
    if (said.len && json_parse(stage->arena, said, &answer, NULL)) {
        add_step(stage, "stopped", command,
                 json_str(json_path(answer, "hookSpecificOutput.permissionDecisionReason")));
        return;
    }
    struct buf heard = { stage->arena };
    buf_add(&heard, run(stage, LIST("sh", "-c", command), STR(""), 0));
    if (json_parse(stage->arena, call_hook(stage, "PostToolUse", command), &answer, NULL))
        buf_add(&heard, json_str(json_path(answer, "hookSpecificOutput.additionalContext")));
    add_step(stage, "allowed", command, buf_str(&heard));
}

void stage_telos(struct stage *stage, const char *const *args, int expected_status)
{
    struct strings argv = { 0 };
    strings_add(stage->arena, &argv, os_executable_path(stage->arena));
    strings_add_list(stage->arena, &argv, args);
    strings_add(stage->arena, &argv, "--summary");
    add_step(stage, "owner", format(stage->arena, "telos %s", shell_join(stage->arena, args)),
             run(stage, argv.items, STR(""), expected_status));
}

void stage_agent_telos(struct stage *stage, const char *const *args, int expected_status)
{
    const char *command = format(stage->arena, "telos %s", shell_join(stage->arena, args));
    call_hook(stage, "PreToolUse", command);
    stage_telos(stage, args, expected_status);
    call_hook(stage, "PostToolUse", command);
    if (!stage->failed)
        json_set_cstr(json_at(stage->steps, stage->steps->count - 1), "kind", "allowed");
}
