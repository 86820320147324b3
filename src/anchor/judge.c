#include "anchor/judge.h"

#include <sys/time.h>

#include "base/system/clock.h"
#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/utf8.h"
#include "command/worker.h"
#include "formats/yaml.h"

#define DEFAULT_TIMEOUT_MS (5 * SECOND_MS)
#define MAX_CALL_BYTES (8 * KIB)
#define JUDGE_SESSION "judge" /* has the receipts of the requests */

const char *judge_path(struct arena *arena)
{
    const char *path = config_dir(arena) ? path_join(arena, config_dir(arena), "judge.yml") : NULL;
    return path && file_exists(path) ? path : NULL;
}

bool judge_read(struct arena *arena, struct judge *judge, struct err *err)
{
    const char *path = judge_path(arena);
    struct json *root = NULL;
    if (!path)
        return fail(err, ERR_NOT_FOUND, "no judge is named; write its url in ~/.config/telos/judge.yml");
    if (!yaml_read_file(arena, path, &root, err))
        return false;
    JSON_EACH_MEMBER (member, root)
        if (!among(member->key.ptr, "url model api_key_env timeout"))
            return fail(err, ERR_INPUT,
                        "%s:%u: the key '%s' is not one of url, model, api_key_env and timeout", path,
                        member->value->line, member->key.ptr);
    *judge = (struct judge){ yaml_text(json_get(root, "url")), yaml_text(json_get(root, "model")),
                             yaml_text(json_get(root, "api_key_env")), DEFAULT_TIMEOUT_MS };
    if (!starts_with(judge->url, "http://") && !starts_with(judge->url, "https://"))
        return fail(err, ERR_INPUT, "%s: url must be an address such as http://127.0.0.1:8080/v1", path);
    const char *timeout = yaml_text(json_get(root, "timeout"));
    if (timeout && (!duration_from_text(str_of(timeout), &judge->timeout_ms) || judge->timeout_ms <= 0 ||
                    judge->timeout_ms > JUDGE_LONGEST_MS))
        return fail(err, ERR_INPUT, "%s: timeout must be a time such as 3s, and at most 20s", path);
    return true;
}

/* Of a long call, the judge sees the start and the end. */
static const char *call_text(struct arena *arena, const struct json *body)
{
    struct str input = json_dump(arena, json_get(body, "input"), JSON_COMPACT);
    const char *tool = json_get_or(body, "tool", "");
    if (input.len <= MAX_CALL_BYTES)
        return format(arena, "%s %s", tool, input.ptr);
    struct str start = utf8_prefix(input, MAX_CALL_BYTES / 2);
    size_t resume = utf8_prefix(input, input.len - MAX_CALL_BYTES / 2).len;
    return format(arena, "%s %.*s [...] %s", tool, STR_ARG(start), input.ptr + resume);
}

/* The hook blocks a call when its alarm rings, so the judge gets half of the time until then. */
static int64_t spare_ms(void)
{
    struct itimerval alarm = { 0 };
    getitimer(ITIMER_REAL, &alarm);
    int64_t left_us = alarm.it_value.tv_sec * SECOND_MS * 1000 + alarm.it_value.tv_usec;
    return left_us ? MAX(left_us / 1000 / 2, 1) : JUDGE_LONGEST_MS;
}

struct json *judge_ask(struct arena *arena, const struct anchor *anchor, const struct json *body)
{
    /* The request is made in a worker, since this program has no HTTP client. */
    static const struct command row = { .name = JUDGE_COMMAND, .worker = JUDGE_WORKER };
    struct call call = { .arena = arena,
                         .command = &row,
                         .session = JUDGE_SESSION,
                         .args = json_new_object(arena),
                         .project_root = json_get_cstr(json_get(body, "facts"), "project") };
    json_set_cstr(call.args, "call", call_text(arena, body));
    json_set_cstr(call.args, "purpose", anchor->purpose);
    json_set_int(call.args, "within_ms", spare_ms());
    struct json *boundaries = json_set_array(call.args, "never");
    VEC_EACH (boundary, &anchor->boundaries)
        json_push_cstr(boundaries, boundary->text);
    struct err err;
    if (worker_call(&call, &err)) {
        json_remove(call.result, "schema");
        return call.result;
    }
    struct json *failure = json_new_object(arena);
    json_set_cstr(failure, "error", err.message);
    return failure;
}
