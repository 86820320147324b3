#include "base/system/dirs.h"
#include "base/text/text.h"
#include "formats/url.h"
#include "formats/yaml.h"
#include "tools/reach/net/identity.h"
#include "tools/reach/net/transfer.h"

#define MAX_ERROR_BODY_BYTES MIB

bool http_open(struct call *call, const char *verb, struct http **out, struct err *err)
{
    struct http *http = ARENA_NEW(call->arena, struct http);
    *http = (struct http){
        .call = call, .verb = verb, .max_bytes = HTTP_DEFAULT_MAX_BYTES, .timeout_ms = HTTP_DEFAULT_TIMEOUT_MS
    };
    if (!policy_load(call->arena, call_project_root(call), &http->policy, err))
        return false;
    http->private_hosts = policy_list(call->arena, &http->policy, "reach.private_hosts");
    http->allow_private = !call->from_agent && json_get_true(call->args, "allow_private");
    const char *size = yaml_text(policy_setting(&http->policy, "reach.max_size"));
    const char *timeout = yaml_text(policy_setting(&http->policy, "reach.timeout"));
    if (size)
        text_to_bytes(str_of(size), &http->max_bytes);
    if (timeout)
        duration_from_text(str_of(timeout), &http->timeout_ms);
    http->user_agent = reach_user_agent(call->arena, &http->policy);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) || !(http->multi = curl_multi_init()))
        return fail(err, ERR_UNAVAILABLE, "libcurl cannot start");
    *out = http;
    return true;
}

const struct policy *http_policy(const struct http *http)
{
    return &http->policy;
}

static void release_hop(struct transfer *transfer)
{
    if (transfer->easy)
        curl_multi_remove_handle(transfer->http->multi, transfer->easy);
    curl_easy_cleanup(transfer->easy);
    curl_slist_free_all(transfer->headers);
    curl_url_cleanup(transfer->url);
    if (transfer->proxy)
        freeaddrinfo(transfer->proxy);
    size_t hop_start = offsetof(struct transfer, target);
    memset((char *)transfer + hop_start, 0, sizeof *transfer - hop_start);
}

void http_close(struct http **http)
{
    if (!*http)
        return;
    VEC_EACH (transfer, &(*http)->transfers)
        release_hop(*transfer);
    curl_multi_cleanup((*http)->multi);
    curl_global_cleanup();
    *http = NULL;
}

static size_t take_header(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    struct http_job *job = transfer->job;
    struct str value = { bytes, size * count }, name = { 0 };
    if ((transfer->header_bytes += value.len) > HTTP_MAX_HEADER_BYTES)
        return fail(&job->err, ERR_TOO_LARGE, "its headers are longer than %s",
                    text_bytes(job->arena, HTTP_MAX_HEADER_BYTES));
    if (str_starts(value, STR("HTTP/"))) {
        job->response.headers = json_new_object(job->arena);
    } else if (str_contains(value, STR(":")) && str_next(&value, ':', &name)) {
        const char *key = str_lower(job->arena, name), *old = json_get_cstr(job->response.headers, key);
        value = str_trim(value);
        if (old && !among(key, "location content-type set-cookie") && strlen(old) < 4 * KIB)
            value = str_of(format(job->arena, "%s, %.*s", old, STR_ARG(value)));
        json_set_str(job->response.headers, key, value);
    }
    return size * count;
}

static int status_of(const struct transfer *transfer)
{
    long status = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *context)
{
    struct transfer *transfer = context;
    struct http_job *job = transfer->job;
    const struct http_request *request = &job->request;
    bool success = status_of(transfer) / 100 == 2;
    size_t room = (success ? request->max_bytes : MAX_ERROR_BODY_BYTES) - job->response.bytes;
    struct str chunk = { bytes, MIN(size * count, room) };
    transfer->cut = chunk.len < size * count;
    if (transfer->cut && success && !request->cut_at_max)
        return fail(&job->err, ERR_TOO_LARGE, "it is larger than the limit of %s",
                    text_bytes(job->arena, request->max_bytes));
    sha256_add(&transfer->hash, chunk);
    job->response.bytes += chunk.len;
    if (!success || !request->on_body)
        buf_add(&transfer->body, chunk);
    else if (!request->on_body(request->context, chunk, &job->err))
        return 0;
    if (success && request->progress) {
        curl_off_t total = 0, done = (curl_off_t)job->response.bytes;
        curl_easy_getinfo(transfer->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
        call_progress(transfer->http->call, done, total >= done ? total : 0, request->progress);
    }
    return chunk.len;
}

static bool add_headers(struct transfer *transfer, const char *const *headers, struct err *err)
{
    LIST_EACH (header, headers) {
        if (strpbrk(header, "\r\n"))
            return fail(err, ERR_INPUT, "the value for the header %.*s has a line break",
                        (int)strcspn(header, ":"), header);
        transfer->headers = curl_slist_append(transfer->headers, header);
    }
    return true;
}

static void set_options(struct transfer *transfer)
{
    CURL *easy = transfer->easy;
    curl_easy_setopt(easy, CURLOPT_CURLU, transfer->url);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->curl_error);
    curl_easy_setopt(easy, CURLOPT_USERAGENT, transfer->http->user_agent);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, transfer->headers);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)(128 * KIB));
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)MAX(transfer->deadline_ms - clock_steady_ms(), 1));
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT, (long)HTTP_STALL_SECONDS);
    /* A long download has a long time in all. Any other server may think for as long as the request allows.
     */
    if (transfer->job->request.on_body || transfer->job->request.progress) {
        curl_easy_setopt(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
        curl_easy_setopt(easy, CURLOPT_LOW_SPEED_TIME, (long)HTTP_STALL_SECONDS);
    }
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
    if (env_value("SSL_CERT_FILE"))
        curl_easy_setopt(easy, CURLOPT_CAINFO, env_value("SSL_CERT_FILE"));
    if (transfer->first.user && !transfer->left_origin) {
        curl_easy_setopt(easy, CURLOPT_USERNAME, transfer->first.user);
        curl_easy_setopt(easy, CURLOPT_PASSWORD, transfer->first.password);
    }
    if (transfer->posting) {
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)transfer->job->request.post.len);
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, transfer->job->request.post.ptr);
    }
}

static bool prepare_hop(struct transfer *transfer, const char *url, struct err *err)
{
    struct http_job *job = transfer->job;
    if (!target_parse(job->arena, url, &transfer->target, &transfer->url, err))
        return false;
    if (!transfer->redirects)
        transfer->first = transfer->target;
    job->response.url = transfer->target.url;
    transfer->left_origin = transfer->left_origin || !equal(transfer->target.origin, transfer->first.origin);
    if (transfer->posting && transfer->left_origin)
        return fail(err, ERR_DENIED, "a POST is not repeated to another origin");
    if (!(transfer->easy = curl_easy_init()))
        return fail(err, ERR_UNAVAILABLE, "libcurl cannot start");
    if (!guard_hop(transfer, err) || !add_headers(transfer, job->request.headers, err) ||
        !add_headers(transfer, transfer->left_origin ? NULL : job->request.credentials, err))
        return false;
    set_options(transfer);
    return true;
}

static void end_hop(struct transfer *transfer);

static void start_hop(struct transfer *transfer, const char *url)
{
    struct http_job *job = transfer->job;
    job->response = (struct http_response){ url, .headers = json_new_object(job->arena), .body = STR(""),
                                            .fetches = job->response.fetches };
    transfer->body = (struct buf){ job->arena };
    sha256_start(&transfer->hash);
    if (prepare_hop(transfer, url, &job->err))
        curl_multi_add_handle(transfer->http->multi, transfer->easy);
    else
        end_hop(transfer);
}

static void end_hop(struct transfer *transfer)
{
    struct http_job *job = transfer->job;
    const struct http_response *response = &job->response;
    const char *url = response->url;
    if (job->request.secret_redirects && transfer->redirects)
        url = transfer->target.origin ? transfer->target.origin : transfer->first.url;
    bool recorded = record_hop(transfer, url, &job->err);
    release_hop(transfer);
    if (recorded && !job->err.code && response->location && !job->request.no_redirects) {
        transfer->posting = transfer->posting && response->status >= 307;
        if (++transfer->redirects <= HTTP_MAX_REDIRECTS) {
            start_hop(transfer, response->location);
            return;
        }
        err_set(&job->err, ERR_TOO_LARGE, "it redirects more than %d times", HTTP_MAX_REDIRECTS);
    }
    if (job->err.code)
        err_prefix(&job->err, "cannot read %s",
                   text_shorten(job->arena, str_of(url_redact(job->arena, url)), 300));
    transfer->ended = true;
}

static bool explain(const struct transfer *transfer, CURLcode code, struct err *err)
{
    const char *detail = transfer->curl_error[0] ? transfer->curl_error : curl_easy_strerror(code);
    if (code == CURLE_OK || transfer->cut)
        return true;
    if (transfer->refused_kind && !transfer->socket_opened)
        return guard_refuse(transfer, err);
    if (code == CURLE_OPERATION_TIMEDOUT)
        return fail(err, ERR_TIMEOUT, "the server did not finish in time (%s); try again later", detail);
    return fail(err, ERR_IO, "%s", detail);
}

static void finish_hop(struct transfer *transfer, CURLcode code)
{
    struct http_job *job = transfer->job;
    struct http_response *response = &job->response;
    response->status = status_of(transfer);
    response->body = buf_str(&transfer->body);
    response->sha256 = sha256_finish(&transfer->hash);
    struct str location = json_get_str(response->headers, "location");
    bool redirect = (response->status >= 301 && response->status <= 303) || response->status == 307 ||
                    response->status == 308;
    if (!job->err.code && explain(transfer, code, &job->err) && redirect && location.len)
        response->location = url_resolve(job->arena, response->url, location);
    end_hop(transfer);
}

void http_start(struct http *http, struct http_job *job)
{
    struct http_request *request = &job->request;
    request->max_bytes = request->max_bytes ? request->max_bytes : (size_t)http->max_bytes;
    request->timeout_ms = request->timeout_ms ? request->timeout_ms : http->timeout_ms;
    job->err.code = ERR_NONE;
    job->response.fetches = json_new_array(job->arena);
    struct transfer *transfer = ARENA_NEW(job->arena, struct transfer);
    *transfer = (struct transfer){ .http = http,
                                   .job = job,
                                   .posting = request->post.ptr != NULL,
                                   .deadline_ms = clock_steady_ms() + request->timeout_ms };
    VEC_PUSH(http->call->arena, &http->transfers, transfer);
    start_hop(transfer, request->url);
}

static struct http_job *take_ended(struct http *http)
{
    VEC_EACH (transfer, &http->transfers) {
        struct http_job *job = (*transfer)->job;
        if ((*transfer)->ended) {
            *transfer = http->transfers.items[--http->transfers.count];
            return job;
        }
    }
    return NULL;
}

struct http_job *http_next(struct http *http, int64_t wait_ms)
{
    for (int64_t until_ms = clock_steady_ms() + wait_ms;;) {
        int count = 0;
        curl_multi_perform(http->multi, &count);
        for (const CURLMsg *message; (message = curl_multi_info_read(http->multi, &count));) {
            char *transfer = NULL;
            curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
            finish_hop((struct transfer *)transfer, message->data.result);
        }
        struct http_job *ended = take_ended(http);
        int64_t left_ms = until_ms - clock_steady_ms();
        if (ended || left_ms <= 0)
            return ended;
        curl_multi_poll(http->multi, NULL, 0, (int)MIN(left_ms, SECOND_MS), NULL);
    }
}

bool http_fetch(struct http *http, struct arena *arena, const struct http_request *request,
                struct http_response *response, struct err *err)
{
    if (http->transfers.count)
        BUG("http_fetch would take another job's end for its own");
    struct http_job *job = ARENA_NEW(arena, struct http_job);
    *job = (struct http_job){ arena, *request };
    http_start(http, job);
    while (!http_next(http, MINUTE_MS))
        continue;
    *response = job->response;
    return !job->err.code || fail(err, job->err.code, "%s", job->err.message);
}

bool http_expect_success(const struct http_response *response, struct err *err)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    return response->status / 100 == 2 ||
           fail(err, response->status == 404 || response->status == 410 ? ERR_NOT_FOUND : ERR_IO,
                "%s answered with status %d", url_redact(&scratch, response->url), response->status);
}

int64_t http_retry_after_ms(const struct http_response *response)
{
    const char *value = json_get_cstr(response->headers, "retry-after");
    int64_t seconds = 0;
    if (str_to_int(str_of(value), &seconds))
        return MIN(MAX(seconds, 0), 365 * DAY_MS / SECOND_MS) * SECOND_MS;
    int64_t at_ms = http_date_ms(value);
    return at_ms < 0 ? -1 : MAX(at_ms - clock_now_ms(), 0);
}

int64_t http_date_ms(const char *text)
{
    time_t at = text ? curl_getdate(text, NULL) : -1;
    return at < 0 ? -1 : at * SECOND_MS;
}
