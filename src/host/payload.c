#include "host/payload.h"

#include "base/dirs.h"
#include "base/path.h"
#include "base/text.h"
#include "ledger/ledger.h"

static const struct {
    const char *names;
    enum event_kind kind;
} events[] = {
    { "PreToolUse BeforeTool preToolUse beforeShellExecution beforeMCPExecution beforeReadFile "
      "beforeTabFileRead",
      EVENT_BEFORE_TOOL },
    { "PostToolUse PostToolUseFailure AfterTool postToolUse postToolUseFailure afterShellExecution "
      "afterMCPExecution afterFileEdit",
      EVENT_AFTER_TOOL },
    { "SessionStart sessionStart", EVENT_SESSION_START },
    { "SessionEnd sessionEnd", EVENT_SESSION_END },
    { "Stop AfterAgent stop", EVENT_STOP },
};

/* No two hosts give one name to different things, so one table serves all four. */
static const struct {
    const char *names;
    enum action_kind kind;
    const char *subject_keys; /* the arguments that may hold its command or path */
    bool optional;
} tools[] = {
    { "Bash Shell PowerShell Monitor run_shell_command shell exec_command", ACTION_SHELL, "command cmd" },
    { "Write write_file", ACTION_WRITE, "file_path path target_file" },
    { "Edit MultiEdit NotebookEdit replace StrReplace EditNotebook", ACTION_EDIT,
      "file_path notebook_path path target_file target_notebook" },
    { "apply_patch ApplyPatch", ACTION_PATCH, "command input patch" },
    { "Delete", ACTION_DELETE, "file_path path target_file" },
    { "Read NotebookRead read_file view_image", ACTION_READ,
      "file_path notebook_path absolute_path path target_file" },
    { "Grep grep_search search_file_content read_many_files", ACTION_READ,
      "path dir_path paths include glob include_pattern", true },
    { "Glob LS glob list_directory SemanticSearch ReadLints LSP", ACTION_READ, "", true },
    { "WebFetch WebSearch web_fetch google_web_search", ACTION_FETCH, "", true },
    { "TodoWrite TodoRead Task Agent TaskCreate TaskUpdate TaskList TaskGet TaskOutput TaskStop BashOutput "
      "KillShell AskUserQuestion AskQuestion "
      "EnterPlanMode ExitPlanMode SwitchMode Skill SlashCommand ToolSearch SendMessage update_plan "
      "request_user_input spawn_agent wait_agent send_input close_agent "
      "write_todos ask_user activate_skill update_topic enter_plan_mode exit_plan_mode invoke_agent "
      "get_internal_docs complete_task",
      ACTION_BOOKKEEPING, "", true },
};

/* Cursor's own events for one kind of tool carry its arguments at the top. */
static const char *implied_tool(const char *event)
{
    if (ends_with(event, "ShellExecution"))
        return "Shell";
    return equal(event, "afterFileEdit")                      ? "Edit"
           : among(event, "beforeReadFile beforeTabFileRead") ? "Read"
                                                              : NULL;
}

static const struct json *tool_input(struct arena *arena, const struct event *event)
{
    struct json *input = json_get(event->payload, "tool_input"), *inner = NULL;
    if (json_cstr(input) && json_parse(arena, input->text, &inner, NULL))
        return inner;
    if (!implied_tool(event->name))
        return input;
    input = json_new_object(arena);
    LIST_EACH (key, LIST("command", "file_path"))
        json_set_optional(input, key, json_get_cstr(event->payload, key));
    return input;
}

/* Gemini's fetch tool has its addresses inside a prompt. */
static void find_urls(struct arena *arena, const struct json *input, struct strings *urls)
{
    struct str text = json_get_str(input, json_get(input, "url") ? "url" : "prompt");
    for (struct str word; str_next_word(&text, &word);)
        if (str_contains(word, STR("://")))
            strings_add(arena, urls, str_dup(arena, word));
}

static bool read_subject(struct arena *arena, const char *keys, struct action *action)
{
    bool is_text = action->kind == ACTION_SHELL || action->kind == ACTION_PATCH;
    JSON_EACH_MEMBER (member, action->input) {
        if (!among(member->key.ptr, keys))
            continue;
        struct strings words = json_to_strings(arena, member->value);
        if (is_text && (words.count || json_cstr(member->value)))
            action->text = words.count ? str_of(shell_join(arena, words.items)) : member->value->text;
        else if (!is_text)
            strings_add_list(arena, &action->paths,
                             json_str(member->value).len ? LIST(json_cstr(member->value)) : words.items);
    }
    if (action->kind == ACTION_PATCH && json_cstr(action->input))
        action->text = action->input->text;
    if (action->kind == ACTION_FETCH)
        find_urls(arena, action->input, &action->urls);
    return action->text.ptr || action->paths.count;
}

/* Every host's name for an MCP tool becomes mcp__SERVER__TOOL, or mcp__TOOL where it names no server. */
static const char *mcp_tool_name(struct arena *arena, const struct event *event, const char *tool)
{
    const struct json *context = json_get(event->payload, "mcp_context");
    if (json_get_cstr(context, "tool_name"))
        return format(arena, "mcp__%s__%s", json_get_or(context, "server_name", ""),
                      json_get_cstr(context, "tool_name"));
    if (starts_with(tool, "MCP:") || ends_with(event->name, "MCPExecution"))
        return format(arena, "mcp__%s", tool + (starts_with(tool, "MCP:") ? strlen("MCP:") : 0));
    return starts_with(tool, "mcp_") ? tool : NULL;
}

static bool is_our_tool(const char *name)
{
    return starts_with(name, "mcp__telos_") || starts_with(name, "mcp__plugin_telos_");
}

static bool read_action(struct arena *arena, struct event *event, struct err *err)
{
    struct action *action = &event->action;
    action->tool = json_get_or(event->payload, "tool_name", implied_tool(event->name));
    action->input = tool_input(arena, event);
    if (!action->tool || !*action->tool)
        return fail(err, ERR_INPUT, "the %s event has no tool_name", event->name);
    const char *mcp_name = mcp_tool_name(arena, event, action->tool);
    action->kind = !mcp_name ? ACTION_OTHER : is_our_tool(mcp_name) ? ACTION_BOOKKEEPING : ACTION_MCP;
    action->tool = mcp_name ? mcp_name : action->tool;
    for (size_t i = 0; !mcp_name && i < ARRAY_SIZE(tools); i++) {
        if (!among(action->tool, tools[i].names))
            continue;
        action->kind = tools[i].kind;
        if (!read_subject(arena, tools[i].subject_keys, action) && !tools[i].optional &&
            event->kind == EVENT_BEFORE_TOOL)
            return fail(err, ERR_INPUT, "the call of %s has none of these as text: %s", action->tool,
                        tools[i].subject_keys);
    }
    if (action->text.len && memchr(action->text.ptr, '\0', action->text.len) && action->kind == ACTION_SHELL)
        return fail(err, ERR_INPUT, "the command holds a NUL byte");
    LIST_EACH (key,
               action->kind == ACTION_SHELL ? LIST("dir_path", "working_directory", "workdir", "cwd") : NULL)
        if (json_get_str(action->input, key).len)
            action->cwd = path_resolve(arena, action->cwd, json_get_cstr(action->input, key));
    return true;
}

static int number_after(struct str text, struct str label)
{
    int64_t number = -1;
    struct str word;
    if (str_skip(&text, label) && str_next_word(&text, &word) && str_to_int(word, &number) && number >= 0 &&
        number < 256)
        return (int)number;
    return -1;
}

/* Codex does not report a shell's exit code at all. */
static int exit_code_of(struct arena *arena, const struct event *event)
{
    const struct json *payload = event->payload;
    struct json *output = NULL;
    if (event->action.kind != ACTION_SHELL)
        return -1;
    if (json_parse(arena, json_get_str(payload, "tool_output"), &output, NULL))
        return (int)json_get_int(output, "exitCode", -1);
    if (json_get(payload, "error"))
        return number_after(json_get_str(payload, "error"), STR("Exit code "));
    /* Gemini's own lines follow the output, so the last one counts. */
    struct str text = json_str(json_path(payload, "tool_response.llmContent"));
    int code = -1;
    for (struct str line; str_next_line(&text, &line);)
        code = str_starts(line, STR("Exit Code: ")) ? number_after(line, STR("Exit Code: ")) : code;
    return code;
}

static struct outcome read_outcome(struct arena *arena, const struct event *event)
{
    const struct json *response = NULL;
    LIST_EACH (key, LIST("tool_response", "tool_output", "output", "result_json", "error", "error_message"))
        response = response ? response : json_get(event->payload, key);
    bool failed = ends_with(event->name, "Failure") || json_present(json_get(response, "error")) ||
                  json_get_true(response, "isError") || json_get_true(response, "interrupted");
    return (struct outcome){ failed, exit_code_of(arena, event),
                             json_cstr(response) ? response->text
                                                 : json_dump(arena, response, JSON_COMPACT) };
}

/* After `cd /tmp` a host's folder is /tmp, while its project is still the one that it names. */
static const char *project_of(struct arena *arena, const struct event *event)
{
    const char *named = json_cstr(json_at(json_get(event->payload, "workspace_roots"), 0)),
               *cwd = event->action.cwd;
    if (!named && !equal(event->action.host, "codex"))
        named = env_value("CLAUDE_PROJECT_DIR");
    const char *around = project_dir(arena, cwd);
    if (!named)
        return around;
    JSON_EACH (root, json_get(event->payload, "workspace_roots"))
        named = path_within(cwd, json_cstr(root)) ? json_cstr(root) : named;
    named = project_dir(arena, path_resolve(arena, NULL, named));
    /* Another work tree beside the project is a project too. */
    return !path_within(cwd, named) && path_find_upward(arena, cwd, LIST(".git")) ? around : named;
}

bool event_read(struct arena *arena, const char *host, const struct json *payload, struct event *event,
                struct err *err)
{
    *event = (struct event){ EVENT_BEFORE_TOOL, json_get_cstr(payload, "hook_event_name"), payload };
    if (!event->name || !*event->name)
        return fail(err, ERR_INPUT, "the input is not an object with a hook_event_name");
    event->kind = EVENT_OTHER;
    for (size_t i = 0; i < ARRAY_SIZE(events); i++)
        event->kind = among(event->name, events[i].names) ? events[i].kind : event->kind;

    struct action *action = &event->action;
    const char *cwd = json_get_or(payload, "cwd", "");
    cwd = *cwd ? cwd : json_cstr(json_at(json_get(payload, "workspace_roots"), 0));
    action->host = json_get(payload, "cursor_version") ? "cursor" : host;
    action->session = session_name(
        arena, json_get_or(payload, "conversation_id", json_get_or(payload, "session_id", action->host)));
    action->cwd = path_resolve(arena, NULL, cwd ? cwd : ".");
    action->project = project_of(arena, event);
    if (equal(action->host, "cursor") && json_get_cstr(payload, "generation_id")) {
        action->call = sha256_hex(arena, json_get_str(payload, "generation_id"));
        action->delivery = format(arena, "%s %s", host, event->name);
    }
    if (event->kind > EVENT_AFTER_TOOL)
        return true;
    if (!read_action(arena, event, err))
        return false;
    if (event->kind == EVENT_AFTER_TOOL)
        event->outcome = read_outcome(arena, event);
    return true;
}
