#include "gate/tools.h"

#include "base/text/text.h"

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

static bool is_our_tool(const char *name)
{
    /* Cursor names no server. A server such as telos_db is someone else's. */
    bool serverless = starts_with(name, "mcp__telos_") && !strstr(name + strlen("mcp__"), "__");
    return serverless || starts_with(name, "mcp__telos__") || starts_with(name, "mcp__plugin_telos_telos__");
}

bool action_classify(struct arena *arena, struct action *action, struct err *err)
{
    action->kind = ACTION_OTHER;
    if (is_our_tool(action->tool))
        action->kind = ACTION_BOOKKEEPING;
    else if (starts_with(action->tool, "mcp_"))
        action->kind = ACTION_MCP;
    for (size_t i = 0; i < ARRAY_SIZE(tools); i++) {
        if (!among(action->tool, tools[i].names))
            continue;
        action->kind = tools[i].kind;
        if (!read_subject(arena, tools[i].subject_keys, action) && !tools[i].optional)
            return fail(err, ERR_INPUT, "the call of %s has none of these as text: %s", action->tool,
                        tools[i].subject_keys);
    }
    if (action->kind == ACTION_SHELL && memchr(action->text.ptr, '\0', action->text.len))
        return fail(err, ERR_INPUT, "the command holds a NUL byte");
    return true;
}
