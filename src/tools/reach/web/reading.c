#include "tools/reach/web/reading.h"

#include "formats/url.h"

static void set_obstacle(struct page *page, const char *obstacle, const char *advice)
{
    json_set_cstr(page->details, "obstacle", obstacle);
    json_set_cstr(page->details, "advice", advice);
}

bool visit_read(struct visit *visit, const struct call *call, const char *asked, struct page *page,
                struct err *err)
{
    struct arena *arena = &visit->arena;
    const struct http_response *response = &visit->job.response;
    struct content_options options = page_options(call, visit->target.url, asked);
    if (visit->job.err.code)
        return fail(err, visit->job.err.code, "%s", visit->job.err.message);
    *page = (struct page){ .text = STR(""), .details = json_new_object(arena) };
    if (is_bot_check(arena, response))
        set_obstacle(page, "bot_check", BOT_CHECK_ADVICE);
    else if (response->status == 401 || response->status == 407)
        set_obstacle(page, "login", "The server asks for a login.");
    else if (response->status / 100 != 2)
        set_obstacle(page, "status", format(arena, "The server answered with status %d.", response->status));
    else if (!page_read(arena, response->body, json_get_cstr(response->headers, "content-type"), &options,
                        page, err))
        return fail_in(err, "cannot read %s", url_redact(arena, visit->target.url));
    return true;
}

void visit_describe(struct visit *visit, struct json *result)
{
    const struct http_response *response = &visit->job.response;
    json_set_cstr(result, "url",
                  url_redact(&visit->arena, visit->target.url ? visit->target.url : visit->wish->url));
    json_set_int(result, "status", response->status);
    if (!visit->job.err.code)
        json_set_cstr(result, "bytes_sha256", response->sha256.hex);
}

const char *address_as_typed(struct arena *arena, const char *text)
{
    struct url url = url_split(str_trim(str_of(text)));
    bool scheme_is_host = !url.authority.ptr && url.path.len && is_digit(url.path.ptr[0]);
    if (url.scheme.len ? !scheme_is_host : !url.path.len || url.path.ptr[0] == '/')
        return text;
    return format(arena, "https://%.*s", STR_ARG(str_trim(str_of(text))));
}
