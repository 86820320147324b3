#include "tools/reach/net/target.h"

#include <curl/curl.h>

#include "base/text/text.h"
#include "formats/url.h"
#include "secrets/redact.h"

static void handle_release(CURLU **handle)
{
    curl_url_cleanup(*handle);
}

static const char *part_of(struct arena *arena, CURLU *handle, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    const char *copy = curl_url_get(handle, part, &text, flags) ? NULL : str_dup(arena, str_of(text));
    curl_free(text);
    return copy;
}

bool target_parse(struct arena *arena, const char *url, struct target *target, CURLU **handle,
                  struct err *err)
{
    if (strlen(url) > URL_MAX_BYTES)
        return fail(err, ERR_TOO_LARGE, "an address is longer than %s", text_bytes(arena, URL_MAX_BYTES));
    struct str scheme = url_split(str_trim(str_of(url))).scheme;
    if (scheme.len && !str_eq_nocase(scheme, STR("http")) && !str_eq_nocase(scheme, STR("https")))
        return fail(err, ERR_DENIED, "only http and https addresses are read, not %.*s:", STR_ARG(scheme));
    AUTO(handle_release) CURLU *parsed = curl_url();
    CURLUcode code = curl_url_set(parsed, CURLUPART_URL, url_resolve(arena, NULL, str_of(url)), 0);
    if (code)
        return fail(err, ERR_INPUT, "'%s' is not a web address (%s); write it as https://HOST/PATH",
                    url_redact(arena, url), curl_url_strerror(code));

    const char *port = part_of(arena, parsed, CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    const char *query = part_of(arena, parsed, CURLUPART_QUERY, 0);
    *target = (struct target){
        .scheme = part_of(arena, parsed, CURLUPART_SCHEME, 0),
        .host = str_lower(arena, str_of(part_of(arena, parsed, CURLUPART_HOST, 0))),
        .port = part_of(arena, parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT),
        .path = format(arena, "%s%s%s", part_of(arena, parsed, CURLUPART_PATH, 0), query ? "?" : "",
                       query ? query : ""),
        .user = part_of(arena, parsed, CURLUPART_USER, CURLU_URLDECODE),
        .password = part_of(arena, parsed, CURLUPART_PASSWORD, CURLU_URLDECODE),
    };
    target->origin =
        format(arena, "%s://%s%s%s", target->scheme, target->host, port ? ":" : "", port ? port : "");
    target->url = format(arena, "%s%s", target->origin, target->path);
    if (handle) {
        *handle = parsed;
        parsed = NULL;
    }
    return true;
}

static bool names_credential(struct arena *arena, struct str name)
{
    const char *lower = str_lower(arena, name);
    return is_secret_name(name) || among(lower, "key sig auth jwt") || ends_with(lower, "signature") ||
           ends_with(lower, "credential");
}

const char *url_redact(struct arena *arena, const char *url)
{
    struct url parts = url_split(str_of(url));
    for (size_t at; (at = str_find(parts.authority, STR("@"))) != STR_NOT_FOUND;)
        parts.authority = str_from(parts.authority, at + 1);
    struct buf query = { arena };
    for (struct str rest = parts.query, pair; str_next(&rest, '&', &pair);) {
        struct str name = str_slice(pair, 0, str_find(pair, STR("=")));
        buf_puts(&query, query.len ? "&" : "");
        if (name.len + 1 < pair.len && names_credential(arena, name))
            buf_printf(&query, "%.*s=" REDACTED, STR_ARG(name));
        else
            buf_add(&query, pair);
    }
    if (parts.query.ptr)
        parts.query = buf_str(&query);
    return url_join(arena, &parts);
}
