/* The one place where Telos calls a model: an OpenAI-compatible chat endpoint that the owner names. */
#include "base/system/dirs.h"
#include "lab/trial.h"
#include "tools/reach/net/http.h"

#define MAX_REQUESTS 10000
#define MAX_CANDIDATES 16
#define ATTEMPTS 4
#define MAX_WAIT_MS (60 * SECOND_MS)
#define ANSWER_TIMEOUT_MS (300 * SECOND_MS)
#define ANSWER_TOKENS 256

static void add_message(struct json *messages, const char *role, const char *content)
{
    struct json *message = json_push_object(messages);
    json_set_cstr(message, "role", role);
    json_set_cstr(message, "content", content);
}

static struct str request_body(struct call *call, const char *instructions, const char *prompt)
{
    struct json *body = json_new_object(call->arena), *messages = json_set_array(body, "messages");
    json_set_cstr(body, "model", arg_text(call, "model"));
    json_set_int(body, "temperature", 0);
    json_set_int(body, "max_tokens", ANSWER_TOKENS);
    if (instructions)
        add_message(messages, "system", instructions);
    add_message(messages, "user", prompt);
    return json_dump(call->arena, body, JSON_COMPACT);
}

static bool ask(struct call *call, struct http *http, struct str body, struct json *answers, struct err *err)
{
    const char *key = env_value("TELOS_EVAL_KEY"), *base = arg_text(call, "endpoint");
    const char *const credentials[] = { key ? format(call->arena, "Authorization: Bearer %s", key) : NULL,
                                        NULL };
    struct http_request request = { .url = format(call->arena, "%s%schat/completions", base,
                                                  ends_with(base, "/") ? "" : "/"),
                                    .headers = LIST("Content-Type: application/json"),
                                    .credentials = credentials,
                                    .post = body,
                                    .timeout_ms = ANSWER_TIMEOUT_MS,
                                    .owner_named = true };
    struct http_response response;
    struct json *reply = NULL;
    for (int attempt = 1;; attempt++) {
        if (!http_fetch(http, call->arena, &request, &response, err))
            return false;
        int64_t asked_ms = http_retry_after_ms(&response),
                wait_ms = asked_ms < 0 ? attempt * SECOND_MS : asked_ms;
        if ((response.status != 429 && response.status < 500) || attempt == ATTEMPTS || wait_ms > MAX_WAIT_MS)
            break;
        clock_sleep_us(1000 * wait_ms);
    }
    if (!http_expect_success(&response, err) || !json_parse(call->arena, response.body, &reply, err))
        return fail_in(err, "the endpoint gave no answer, so nothing is graded");
    const struct json *message = json_get(json_at(json_get(reply, "choices"), 0), "message");
    json_push_cstr(answers, json_get_or(message, "content", ""));
    return message ||
           fail(err, ERR_INPUT, "the endpoint's reply has no choices, so it is not OpenAI-compatible");
}

bool answers_gather(struct call *call, struct trial *trial, struct err *err)
{
    struct json *set = NULL, *all = json_new_array(call->arena);
    AUTO(http_close) struct http *http = NULL;
    if (trial_input(trial, "answers", 0))
        return true;
    if (!trial_json(trial, "file", &set, err))
        return false;
    const struct json *tasks = json_get(set, "tasks"), *candidates = ends_with(call->command->name, "improve")
                                                                         ? json_get(set, "candidates")
                                                                         : NULL;
    size_t total = json_count(tasks) * (1 + json_count(candidates)), done = 0;
    bool sound = total && total <= MAX_REQUESTS && json_count(candidates) <= MAX_CANDIDATES;
    JSON_EACH (task, tasks)
        sound = sound && json_get_cstr(task, "prompt") && json_get_str(task, "expect").len;
    if (!sound)
        return fail(
            err, ERR_INPUT,
            "give tasks, each with a prompt and an expect as text; at most %d candidates and %d requests",
            MAX_CANDIDATES, MAX_REQUESTS);
    if (!arg_given(call, "endpoint"))
        return fail(err, ERR_USAGE, "give --endpoint, such as http://127.0.0.1:8080/v1");
    if (!http_open(call, "lab.ask", &http, err))
        return false;
    for (size_t i = 0; i <= json_count(candidates); i++) {
        struct json *answers = json_push(all, json_new_array(call->arena));
        JSON_EACH (task, tasks) {
            call_progress(call, (int64_t)done++, (int64_t)total, "Asking");
            if (!ask(call, http,
                     request_body(call, json_cstr(i ? json_at(candidates, i - 1) : json_get(set, "system")),
                                  json_get_cstr(task, "prompt")),
                     answers, err))
                return false;
        }
    }
    VEC_PUSH(call->arena, &trial->inputs,
             (struct input){ "answers", "answers", json_dump(call->arena, all, JSON_COMPACT) });
    return true;
}
