#include "formats/url.h"

#include "base/buf.h"

static struct str take_until(struct str *rest, const char *stops)
{
    size_t end = 0;
    while (end < rest->len && !is_one_of(rest->ptr[end], stops))
        end++;
    struct str taken = str_slice(*rest, 0, end);
    *rest = str_from(*rest, end);
    return taken;
}

struct url url_split(struct str text)
{
    struct url url = { 0 };
    size_t end = 0;
    while (end < text.len && (is_alnum(text.ptr[end]) || is_one_of(text.ptr[end], "+-.")))
        end++;
    if (end < text.len && text.ptr[end] == ':' && is_alpha(text.ptr[0])) {
        url.scheme = str_slice(text, 0, end);
        text = str_from(text, end + 1);
    }
    if (str_skip(&text, STR("//")))
        url.authority = take_until(&text, "/?#");
    url.path = take_until(&text, "?#");
    if (str_skip(&text, STR("?")))
        url.query = take_until(&text, "#");
    if (str_skip(&text, STR("#")))
        url.fragment = text;
    return url;
}

static void add_part(struct buf *out, const char *before, struct str part, const char *after)
{
    if (!part.ptr)
        return;
    buf_puts(out, before);
    buf_add(out, part);
    buf_puts(out, after);
}

char *url_join(struct arena *arena, const struct url *url)
{
    struct buf out = { arena };
    add_part(&out, "", url->scheme, ":");
    add_part(&out, "//", url->authority, "");
    buf_add(&out, url->path);
    add_part(&out, "?", url->query, "");
    add_part(&out, "#", url->fragment, "");
    return buf_cstr(&out);
}

static bool needs_escape(char c)
{
    return (unsigned char)c <= ' ' || (unsigned char)c >= 0x7f || c == '"' || c == '<' || c == '>';
}

static struct str escaped(struct arena *arena, struct str part)
{
    size_t clean = 0;
    while (clean < part.len && !needs_escape(part.ptr[clean]))
        clean++;
    if (clean == part.len)
        return part;
    struct buf out = { arena };
    for (size_t i = 0; i < part.len; i++) {
        if (!needs_escape(part.ptr[i]))
            buf_putc(&out, part.ptr[i]);
        else if (!is_one_of(part.ptr[i], "\t\r\n"))
            buf_printf(&out, "%%%02X", (unsigned char)part.ptr[i]);
    }
    return buf_str(&out);
}

/* Section 5.2.4. */
static struct str without_dot_segments(struct arena *arena, struct str path)
{
    if (!str_starts(path, STR("/")) || !str_contains(path, STR("/.")))
        return path;
    struct buf out = { arena };
    while (str_skip(&path, STR("/"))) {
        struct str segment = take_until(&path, "/");
        bool up = str_eq(segment, STR(".."));
        while (up && out.len && out.ptr[--out.len] != '/')
            continue;
        if (!up && !str_eq(segment, STR(".")))
            add_part(&out, "/", segment, "");
        else if (!path.len)
            buf_putc(&out, '/');
    }
    return buf_str(&out);
}

static struct str merged_path(struct arena *arena, const struct url *base, struct str path)
{
    struct str folder = base->path;
    while (folder.len && folder.ptr[folder.len - 1] != '/')
        folder.len--;
    struct buf out = { arena };
    buf_add(&out, folder.len || !base->authority.ptr ? folder : STR("/"));
    buf_add(&out, path);
    return buf_str(&out);
}

char *url_resolve(struct arena *arena, const char *base, struct str reference)
{
    struct url url = url_split(str_trim(reference)), from = url_split(str_of(base));
    if (!url.scheme.ptr && !url.authority.ptr) {
        url.authority = from.authority;
        if (!url.path.len && !url.query.ptr)
            url.query = from.query;
        if (!url.path.len)
            url.path = from.path;
        else if (url.path.ptr[0] != '/')
            url.path = merged_path(arena, &from, url.path);
    }
    if (!url.scheme.ptr)
        url.scheme = from.scheme;
    url.path = without_dot_segments(arena, escaped(arena, url.path));
    url.query = escaped(arena, url.query);
    url.fragment = escaped(arena, url.fragment);
    return url_join(arena, &url);
}

bool url_is_http(const char *url)
{
    return str_starts_nocase(str_of(url), STR("http://")) || str_starts_nocase(str_of(url), STR("https://"));
}
