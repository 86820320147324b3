#include "tools/reach/web/cache.h"

#include <unistd.h>

#include "base/os/os.h"
#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/path.h"

#define CACHE_SCHEMA "telos.reach-cache/v1"
#define MAX_ENTRY_BYTES (64 * MIB)

static const char *cache_folder(struct arena *arena)
{
    if (env_value("TELOS_REACH_CACHE_DIR"))
        return path_join(arena, env_value("TELOS_REACH_CACHE_DIR"), "telos-reach");
    return cache_dir(arena) ? path_join(arena, cache_dir(arena), "reach") : NULL;
}

/* An entry is a line of JSON and then the body. */
struct cached cache_find(struct arena *arena, const char *scope, const char *url)
{
    const char *folder = cache_folder(arena),
               *key = sha256_hex(arena, str_of(format(arena, "%s %s", scope, url)));
    struct cached cached = { folder ? path_join(arena, folder, key) : NULL };
    struct str body, line;
    struct json *head = NULL;
    if (!cached.path || !file_read(arena, cached.path, MAX_ENTRY_BYTES, &body, NULL) ||
        !str_next(&body, '\n', &line) || !json_parse(arena, line, &head, NULL) ||
        !equal(json_get_cstr(head, "schema"), CACHE_SCHEMA))
        return cached;
    struct json *fetch = json_get(head, "fetch");
    cached.response = (struct http_response){ .url = url,
                                              .status = (int)json_get_int(head, "status", 0),
                                              .headers = json_get(head, "headers"),
                                              .body = body,
                                              .bytes = body.len,
                                              .sha256 = sha256_of(body),
                                              .fetches = json_new_array(arena) };
    cached.found = equal(json_get_cstr(head, "sha256"), cached.response.sha256.hex) &&
                   json_is(fetch, JSON_OBJECT) && json_is(cached.response.headers, JSON_OBJECT);
    int64_t age_ms = clock_now_ms() - json_get_int(head, "stored_ms", 0);
    cached.fresh = cached.found && age_ms >= 0 && age_ms < json_get_int(head, "lifetime_ms", 0);
    if (cached.fresh)
        json_set_cstr(json_push(cached.response.fetches, fetch), "cache", "fresh");
    return cached;
}

void cache_add_conditions(struct arena *arena, const struct cached *cached, struct strings *headers)
{
    const char *tag = json_get_cstr(cached->response.headers, "etag");
    const char *modified = json_get_cstr(cached->response.headers, "last-modified");
    if (cached->found && tag)
        strings_add(arena, headers, format(arena, "If-None-Match: %s", tag));
    if (cached->found && modified)
        strings_add(arena, headers, format(arena, "If-Modified-Since: %s", modified));
}

/* How long a response stays fresh, or -1 if it must not be kept. */
static int64_t lifetime_ms(struct arena *arena, const struct json *headers)
{
    const char *control = str_lower(arena, json_get_str(headers, "cache-control")),
               *age = strstr(control, "max-age=");
    if (strstr(control, "no-store") || strstr(control, "private") ||
        equal(json_get_cstr(headers, "vary"), "*"))
        return -1;
    if (strstr(control, "no-cache"))
        return 0;
    int64_t expires_ms = http_date_ms(json_get_cstr(headers, "expires"));
    int64_t lifetime = json_get(headers, "expires") ? expires_ms - clock_now_ms() : CACHE_DEFAULT_AGE_MS;
    if (age) {
        int64_t seconds = strtoll(age + strlen("max-age="), NULL, 10);
        int64_t spent = strtoll(json_get_or(headers, "age", "0"), NULL, 10);
        lifetime = spent >= 0 && seconds > spent ? MIN(seconds - spent, CACHE_MAX_AGE_MS) * SECOND_MS : 0;
    }
    return MIN(MAX(lifetime, 0), CACHE_MAX_AGE_MS);
}

static void store(struct arena *arena, const char *path, const struct http_response *response,
                  const struct json *fetch)
{
    int64_t lifetime = lifetime_ms(arena, response->headers);
    if (lifetime < 0) {
        unlink(path);
        return;
    }
    struct json *head = json_new_object(arena);
    json_set_cstr(head, "schema", CACHE_SCHEMA);
    json_set_int(head, "status", response->status);
    json_set_int(head, "stored_ms", clock_now_ms());
    json_set_int(head, "lifetime_ms", lifetime);
    json_set_cstr(head, "sha256", response->sha256.hex);
    json_set(head, "fetch", fetch);
    struct json *headers = json_set_object(head, "headers");
    LIST_EACH (name,
               LIST("content-type", "etag", "last-modified", "cache-control", "expires", "x-robots-tag"))
        json_set_optional(headers, name, json_get_cstr(response->headers, name));
    struct buf entry = { arena };
    buf_add(&entry, json_line(arena, head));
    buf_add(&entry, response->body);
    if (!folder_make(arena, path_parent(arena, path), 0700, NULL) ||
        !file_write(arena, path, buf_str(&entry), 0600, 0, NULL))
        unlink(path);
}

void cache_update(struct arena *arena, const struct cached *cached, struct http_response *response)
{
    struct json *fetches = response->fetches, *fetch = json_at(fetches, json_count(fetches) - 1);
    bool unchanged = response->status == 304 && cached->found;
    json_set_cstr(fetch, "cache", unchanged ? "revalidated" : "miss");
    if (unchanged) {
        json_remove(response->headers, "content-type");
        json_merge(cached->response.headers, response->headers);
        *response = cached->response;
        response->fetches = fetches;
    }
    if (cached->path)
        store(arena, cached->path, response, fetch);
}

static int64_t age_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? clock_now_ms() - os_modified_ns(&info) / 1000000 : INT64_MAX;
}

void cache_sweep(void)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    const char *folder = cache_folder(&scratch), *mark = folder ? path_join(&scratch, folder, "swept") : NULL;
    struct strings names = { 0 };
    if (!mark || age_of(mark) < DAY_MS || !file_write(&scratch, mark, STR(""), 0600, 0, NULL) ||
        !folder_list(&scratch, folder, &names, NULL))
        return;
    LIST_EACH (name, names.items) {
        const char *path = path_join(&scratch, folder, name);
        if (is_digest(str_of(name)) && age_of(path) > CACHE_KEEP_MS)
            unlink(path);
    }
}
