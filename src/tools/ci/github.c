#include "tools/ci/github.h"

#include <inttypes.h>

#include "base/system/dirs.h"
#include "base/text/regex.h"
#include "base/text/text.h"
#include "formats/url.h"
#include "secrets/redact.h"
#include "tools/ci/case.h"
#include "tools/ci/token.h"
#include "tools/reach/net/http.h"
#include "tools/reach/net/target.h"

#define MAX_PAGES 30
#define MAX_LOGS 20
#define MAX_ANNOTATED_JOBS 40
#define CANCELLING_MS (6 * MINUTE_MS) /* GitHub ends a cancelled job by force after five */
#define MAX_RETRIES 3
#define MAX_WAIT_MS MINUTE_MS
#define MAX_LOG_BYTES (4096 * MIB)
#define LOG_TIMEOUT_MS (10 * MINUTE_MS)
#define RUN_REFERENCE                                                                                      \
    "^(?:https?://([^/]+)/)?([\\w-]+/(?!\\.+[/#:])[\\w.-]+)(?:[#:]|/actions/runs/)(\\d+)(/attempts/\\d+)?" \
    "(?:[/?#].*)?$"

struct github {
    struct call *call;
    struct http *http;
    const char *api, *repo_url, *token;
    const char *token_variable; /* that the user should set for this server */
    size_t logs_read, annotations_read;
};

/* How long a rate limit asks us to wait, or -1 if the response is not one. */
static int64_t rate_limit_wait_ms(const struct http_response *response)
{
    int64_t reset = 0;
    if (response->status != 403 && response->status != 429)
        return -1;
    if (http_retry_after_ms(response) >= 0)
        return http_retry_after_ms(response);
    if (equal(json_get_cstr(response->headers, "x-ratelimit-remaining"), "0") &&
        str_to_int(json_get_str(response->headers, "x-ratelimit-reset"), &reset))
        return MAX(MIN(reset, INT32_MAX * 2LL) * SECOND_MS - clock_now_ms(), 0);
    /* A secondary limit may have no header at all, and GitHub then asks for a minute. */
    return response->status == 429 || str_contains(response->body, STR("rate limit")) ? MINUTE_MS : -1;
}

static bool fetch(const struct github *github, struct http_request request, struct http_response *response,
                  struct err *err)
{
    struct arena *arena = github->call->arena;
    const char *credentials[] = { github->token ? format(arena, "Authorization: Bearer %s", github->token)
                                                : NULL,
                                  NULL };
    request.headers = LIST("Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28");
    request.credentials = credentials;
    request.owner_named = true;
    for (int retries = 0;; retries++) {
        if (!http_fetch(github->http, arena, &request, response, err))
            return false;
        int64_t wait_ms = rate_limit_wait_ms(response);
        if (wait_ms < 0)
            return true;
        if (wait_ms > MAX_WAIT_MS || retries == MAX_RETRIES)
            return fail(err, ERR_UNAVAILABLE, "GitHub's rate limit is spent; try again in %s%s",
                        duration_to_text(arena, wait_ms),
                        github->token ? "" : format(arena, ", or set %s", github->token_variable));
        call_progress(github->call, 0, 0, "waiting for GitHub's rate limit");
        clock_sleep_us(wait_ms * 1000);
    }
}

static bool fetch_json(const struct github *github, const char *url, struct json **out,
                       struct http_response *response, struct err *err)
{
    if (!fetch(github, (struct http_request){ url }, response, err))
        return false;
    if (response->status == 401)
        return fail(err, ERR_UNAVAILABLE, "GitHub %s; set %s or run 'gh auth login'",
                    github->token ? "refused the token" : "asks for a token", github->token_variable);
    if (response->status == 404)
        return fail(err, ERR_NOT_FOUND,
                    "GitHub has no %s; a private repository needs a %s that can read its Actions", url,
                    github->token_variable);
    return http_expect_success(response, err) && json_parse(github->call->arena, response->body, out, err);
}

static bool list_jobs(const struct github *github, const char *url, struct json *jobs, struct err *err)
{
    struct arena *arena = github->call->arena;
    struct regex *next = regex_literal(arena, "<([^>]+)>;\\s*rel=\"next\"");
    for (int page = 0; page < MAX_PAGES; page++) {
        struct http_response response;
        struct json *body = NULL;
        if (!fetch_json(github, url, &body, &response, err))
            return false;
        JSON_EACH (job, json_get(body, "jobs"))
            json_push(jobs, job);
        if (!regex_find(next, json_get_str(response.headers, "link"), 0))
            return true;
        url = str_dup(arena, regex_group(next, 1));
        if (!starts_with(url, format(arena, "%s/", github->api)))
            return fail(err, ERR_INPUT, "the next page of jobs is not at %s, so it does not get the token",
                        github->api);
    }
    return fail(err, ERR_TOO_LARGE, "the run has more than %d pages of jobs", MAX_PAGES);
}

static bool take_log_bytes(void *log, struct str bytes, struct err *err)
{
    (void)err;
    log_add(log, bytes);
    return true;
}

/* Gives NULL, or why there is no log. The signed address that it comes from is never quoted. */
static const char *read_log(struct github *github, const struct json *job, struct build_log *log)
{
    struct arena *arena = github->call->arena;
    struct http_request request = { format(arena, "%s/actions/jobs/%" PRId64 "/logs", github->repo_url,
                                           json_get_int(job, "id", 0)),
                                    .max_bytes = MAX_LOG_BYTES,
                                    .timeout_ms = LOG_TIMEOUT_MS,
                                    .on_body = take_log_bytes,
                                    .context = log,
                                    .secret_redirects = true };
    struct http_response response;
    struct err err;
    if (++github->logs_read > MAX_LOGS)
        return format(arena, "only the first %d logs of a run are read", MAX_LOGS);
    if (!fetch(github, request, &response, &err))
        return format(arena, "the log could not be read: %s", err.message);
    if (response.status == 410)
        return "the log has expired; run the job again";
    if (response.status == 403 && !github->token)
        return format(arena, "logs need a token, even in a public repository; set %s or run 'gh auth login'",
                      github->token_variable);
    return response.status == 200 ? NULL : format(arena, "GitHub answered %d for the log", response.status);
}

static bool has_failed(const struct json *job)
{
    return among(json_get_or(job, "conclusion", "-"), "failure timed_out startup_failure");
}

static bool was_cancelled(const struct json *job)
{
    return equal(json_get_cstr(job, "conclusion"), "cancelled");
}

/* GitHub calls a job that ran out of time cancelled, and says why only in an annotation. */
static void correct_timeout(struct github *github, struct json *job)
{
    if (!was_cancelled(job) || !json_count(json_get(job, "steps")) ||
        github->annotations_read++ >= MAX_ANNOTATED_JOBS)
        return;
    const char *url = json_get_cstr(job, "check_run_url");
    if (!starts_with(url, format(job->arena, "%s/", github->api)))
        url = format(job->arena, "%s/check-runs/%" PRId64, github->repo_url, json_get_int(job, "id", 0));
    struct json *annotations = NULL;
    struct http_response response;
    struct err ignored;
    if (!fetch_json(github, format(job->arena, "%s/annotations?per_page=100", url), &annotations, &response,
                    &ignored))
        github->annotations_read = MAX_ANNOTATED_JOBS; /* the token may not read checks */
    JSON_EACH (annotation, annotations)
        if (str_contains(json_get_str(annotation, "message"), STR("exceeded the maximum execution time")))
            json_set_cstr(job, "conclusion", "timed_out");
}

/* Whether the one job can have been stopped by the other's failure: it ended while that ran, or soon after.
 */
static bool ended_with(const struct json *cancelled, const struct json *failed)
{
    int64_t ended_ms = json_get_time(cancelled, "completed_at"),
            failed_at_ms = json_get_time(failed, "completed_at");
    if (!ended_ms || !failed_at_ms)
        return true;
    return ended_ms > json_get_time(failed, "started_at") && ended_ms <= failed_at_ms + CANCELLING_MS;
}

static bool is_cancelled_sibling(const struct json *job, const struct json *jobs)
{
    JSON_EACH (other, was_cancelled(job) ? jobs : NULL)
        if (has_failed(other) && ended_with(job, other))
            return true;
    return false;
}

static void describe_job(struct github *github, const struct json *job, struct json *item)
{
    JSON_EACH (step, json_get(job, "steps"))
        if (!json_get(item, "step") &&
            among(json_get_or(step, "conclusion", "-"), "failure cancelled timed_out"))
            json_set(item, "step", redact_json(item->arena, json_get(step, "name")));
    AUTO(arena_release) struct arena scratch = { 0 };
    struct build_log log = { &scratch };
    json_set_optional(item, "note", read_log(github, job, &log));
    log_finish(&log);
    case_describe(item, &log, json_get_cstr(job, "conclusion"), (size_t)arg_int(github->call, "budget"));
}

static void add_cases(struct github *github, const struct json *jobs, bool run_passed, struct json *cases)
{
    JSON_EACH (job, jobs)
        correct_timeout(github, job);
    JSON_EACH (job, jobs) {
        const char *conclusion = json_get_cstr(job, "conclusion");
        if (conclusion && among(conclusion, "success skipped neutral"))
            continue;
        struct json *item = json_push_object(cases);
        json_set(item, "id", json_get(job, "name"));
        json_set(item, "job", json_get(job, "name"));
        json_set(item, "url", json_get(job, "html_url"));
        if (is_cancelled_sibling(job, jobs))
            case_conclude(item, VERDICT_UNVERIFIABLE, "cancelled_sibling");
        else if (has_failed(job) || was_cancelled(job))
            describe_job(github, job, item);
        else
            case_conclude(item, VERDICT_UNVERIFIABLE, conclusion ? conclusion : "unfinished");
        if (run_passed) {
            json_set_bool(item, "blocking_failure", false);
            json_set_cstr(item, "note", "the workflow lets this job fail");
        }
    }
}

bool github_triage(struct call *call, const char *reference, struct json *cases, struct err *err)
{
    struct arena *arena = call->arena;
    struct regex *parts = regex_literal(arena, RUN_REFERENCE);
    if (!regex_find(parts, str_trim(str_of(reference)), 0))
        return fail(err, ERR_USAGE, "'%s' is not owner/repo#ID or a run's URL; for a file use --log",
                    reference);
    const char *api = env_value("GITHUB_API_URL") ? env_value("GITHUB_API_URL") : "https://api.github.com";
    struct github github = { call, .api = str_dup(
                                       arena, str_slice(str_of(api), 0, strlen(api) - ends_with(api, "/"))) };
    struct str host = url_split(str_of(api)).authority;
    str_skip(&host, STR("api."));
    if (regex_group(parts, 1).len && !str_eq_nocase(regex_group(parts, 1), host))
        return fail(err, ERR_USAGE, "that run is not on %.*s; set GITHUB_API_URL to its server's API",
                    STR_ARG(host));
    struct target server;
    if (!target_parse(arena, api, &server, NULL, err))
        return fail_in(err, "GITHUB_API_URL");
    AUTO(http_close) struct http *http = NULL;
    if (!http_open(call, "ci.triage", &http, err))
        return false;
    github.http = http;
    github.token_variable = token_variables(server.host)[0];
    github.token = token_find(arena, token_variables(server.host), str_dup(arena, host));
    github.repo_url = format(arena, "%s/repos/%.*s", github.api, STR_ARG(regex_group(parts, 2)));

    const char *url = format(arena, "%s/actions/runs/%.*s%.*s", github.repo_url,
                             STR_ARG(regex_group(parts, 3)), STR_ARG(regex_group(parts, 4)));
    struct json *run = NULL, *jobs = json_new_array(arena);
    struct http_response response;
    if (!fetch_json(&github, url, &run, &response, err) ||
        !list_jobs(&github, format(arena, "%s/jobs?per_page=100", url), jobs, err))
        return false;
    struct json *summary = json_set_object(call->result, "run");
    LIST_EACH (name, LIST("id", "name", "html_url", "status", "conclusion", "run_attempt", "head_sha"))
        json_set(summary, name, json_get(run, name));
    json_set_size(summary, "jobs", jobs->count);
    add_cases(&github, jobs, equal(json_get_cstr(run, "conclusion"), "success"), cases);
    return true;
}
