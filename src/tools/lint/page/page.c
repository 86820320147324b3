#include "tools/lint/page/page.h"

#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/encoding.h"
#include "base/text/utf8.h"
#include "formats/html/decode.h"
#include "formats/url.h"
#include "gate/own_calls/paths.h"
#include "tools/lint/files.h"
#include "tools/reach/net/http.h"

static const struct doctor_rule unread_style = {
    "stylesheet_unread", LEVEL_WARNING,
    "Check the built site's folder or its URL, so that every stylesheet is read."
};
static const struct doctor_rule unbuilt_page = { "page_unread", LEVEL_UNKNOWN,
                                                 "Check the built site's folder or its URL." };
static const struct doctor_rule unread_page = { "page_unread", LEVEL_UNKNOWN,
                                                "Repair the file, or leave it out." };

bool page_is_external(const struct web_page *page, struct str reference)
{
    struct str host = url_split(str_trim(reference)).authority;
    return host.len && !(page->http && str_eq_nocase(host, url_split(str_of(page->address)).authority));
}

static void fetch_asset(struct web_page *page, struct asset *asset)
{
    struct http_response response;
    struct err err;
    if (http_fetch(page->http, page->arena,
                   &(struct http_request){ asset->address, .max_bytes = MAX_ASSET_BYTES }, &response, &err) &&
        http_expect_success(&response, &err)) {
        asset->bytes = response.body;
        return;
    }
    asset->unread = format(page->arena, "%s", err.message);
    asset->missing = err.code == ERR_NOT_FOUND;
}

static void read_asset(struct web_page *page, struct asset *asset)
{
    struct call *call = page->report->call;
    const char *path = asset->address;
    struct err err;
    if (!is_file(path))
        asset->unread = "there is no such file";
    else if ((call->from_agent && !gate_admit_path(call, path, false, &path, &err)) ||
             !file_read(page->arena, path, MAX_ASSET_BYTES, &asset->bytes, &err))
        asset->unread = format(page->arena, "%s", err.message);
    /* A dangling link leads into another package, and a folder may have an index page. */
    asset->missing = !file_exists(path);
}

/* The site's root is not known for one file, so a path from the root is tried from each folder above. */
static const char *local_address(const struct web_page *page, const char *base, struct str reference)
{
    const char *path = percent_decode(page->arena, url_split(reference).path).ptr,
               *folder = path_parent(page->arena, base);
    if (*path == '/') {
        const char *root =
            page->site_root ? page->site_root : path_find_upward(page->arena, folder, LIST(path + 1));
        return path_normal(page->arena, root ? root : folder, path + 1);
    }
    return path_normal(page->arena, folder, path);
}

static bool has_placeholder(struct str text)
{
    return str_contains_any(text, LIST("{{", "{%", "${", "<%", "<?", "%PUBLIC_URL%"));
}

/* A site may be served below a prefix, or beside other things, so its root is known only by what is in it. */
static bool lies_outside_site(const struct web_page *page, struct str reference)
{
    struct str path = url_split(reference).path, first = { 0 };
    if (!str_skip(&path, STR("/")) || !str_next(&path, '/', &first) || !path.len)
        return false;
    const char *name = percent_decode(page->arena, first).ptr;
    if (page->site_root)
        return !file_exists(path_join(page->arena, page->site_root, name));
    const char *root = path_find_upward(page->arena, path_parent(page->arena, page->address), LIST(name));
    return !root || equal(root, "/");
}

const struct asset *page_asset(struct web_page *page, const char *file, struct str reference)
{
    reference = str_trim(reference);
    struct url url = url_split(reference);
    if (!reference.len || *reference.ptr == '#' || has_placeholder(reference) ||
        (url.scheme.len && !str_starts_nocase(url.scheme, STR("http"))))
        return NULL;
    const char *base = map_get(&page->sheet_bases, str_of(file));
    base = base ? base : page->base;
    struct asset *asset = ARENA_NEW(page->arena, struct asset);
    bool remote = url_is_http(base) || url.authority.len;
    asset->address = remote ? url_resolve(page->arena, url_is_http(base) ? base : NULL, reference)
                            : local_address(page, base, reference);
    if (map_find(&page->assets, str_of(asset->address)))
        return NULL;
    map_entry(&page->assets, str_of(asset->address))->value = asset;
    if (page->assets.entries.count > MAX_ASSETS)
        asset->unread = "the page links to too many files";
    else if (page->http)
        fetch_asset(page, asset);
    else if (remote)
        asset->unread = "it is on another host";
    else
        read_asset(page, asset);
    asset->uncertain = asset->missing && !page->http && lies_outside_site(page, reference);
    return asset;
}

static void link_style(void *context, const struct css_link *link)
{
    struct web_page *page = context;
    const struct asset *asset = page_asset(page, link->file, link->url);
    if (!asset)
        return;
    const char *unread = (page->style_bytes += asset->bytes.len) > MAX_STYLE_BYTES
                             ? "the page has too much style"
                             : asset->unread;
    if (!unread) {
        const char *name = page->http ? asset->address : report_path(page->report, asset->address);
        map_entry(&page->sheet_bases, str_of(name))->value = format(page->arena, "%s", asset->address);
        css_parse(&page->sheet, text_decode(page->arena, asset->bytes, "UTF-8"), name, 1, link->applies);
    } else if (link->applies && !str_contains(link->url, STR("//fonts."))) {
        page->sheet.incomplete = true;
        report_add(page->report, &unread_style, (struct place){ link->file, link->line },
                   "%.*s is not read: %s", STR_ARG(link->url), unread);
    }
}

static void read_style(struct web_page *page)
{
    page->sheet = (struct stylesheet){ page->arena, .import = link_style, .context = page };
    NODE_EACH (node, page->document.root) {
        bool linked = node->tag == TAG_LINK && node_has_word(node, "rel", "stylesheet");
        if ((!linked && node->tag != TAG_STYLE) || node_closest(node, TAG_NOSCRIPT) ||
            node_closest(node, TAG_TEMPLATE))
            continue;
        bool applies =
            css_media_applies(attribute_text(node, "media")) && !node_has_word(node, "rel", "alternate");
        if (linked)
            link_style(page, &(struct css_link){ .url = attribute_text(node, "href"),
                                                 .applies = applies,
                                                 .file = page->name,
                                                 .line = node->line });
        else
            css_parse(&page->sheet, node_text(page->arena, node), page->name, node->line, applies);
    }
}

static bool examine(struct web_page *page, const char *content_type, void (*check)(struct web_page *page),
                    struct err *err)
{
    page->assets = page->sheet_bases = (struct map){ page->arena };
    if (!html_parse(page->arena, html_decode(page->arena, page->bytes, content_type), 0, &page->document,
                    err))
        return false;
    const struct node *base = node_find(page->document.head, TAG_BASE);
    page->base = base ? url_resolve(page->arena, page->address, attribute_text(base, "href")) : page->address;
    read_style(page);
    if (!css_cascade(&page->sheet, &page->document, &page->styles, err))
        return false;
    check(page);
    page->report->checked++;
    return true;
}

static bool visit_url(struct report *report, const char *url, void (*check)(struct web_page *page),
                      struct err *err)
{
    struct arena *arena = report->call->arena;
    AUTO(http_close) struct http *http = NULL;
    struct http_response response;
    if (!http_open(report->call, "doctor.fetch", &http, err) ||
        !http_fetch(http, arena, &(struct http_request){ url }, &response, err) ||
        !http_expect_success(&response, err))
        return false;
    const char *type = json_get_or(response.headers, "content-type", "text/html");
    if (!strstr(str_lower(arena, str_of(type)), "html"))
        return fail(err, ERR_INPUT, "that address holds %s, not a page", type);
    struct web_page page = { .arena = arena,
                             .report = report,
                             .name = url_redact(arena, response.url),
                             .address = response.url,
                             .http = http,
                             .bytes = response.body };
    return examine(&page, type, check, err);
}

/* It begins with front matter or a template's tag, so what a browser gets is made from it. */
static bool is_template(struct str bytes)
{
    struct str start = str_trim(utf8_skip_bom(bytes));
    return str_starts_any(start, LIST("---\n", "---\r\n", "{{", "{%", "{#", "<%", "<?php"));
}

bool pages_visit(struct report *report, void (*check)(struct web_page *page), struct err *err)
{
    struct call *call = report->call;
    const char *target = arg_text(call, "html");
    if (url_is_http(target))
        return visit_url(report, target, check, err);
    if (call->from_agent && !gate_admit_path(call, target, false, &target, err))
        return false;
    if (among(path_extension(target), ".svg .xml .png .jpg .pdf .gz .js .css .json .md"))
        return fail(err, ERR_INPUT, "%s is not an HTML page", target);
    struct strings paths = { 0 };
    bool folder = is_folder(target);
    if (!files_below(call->arena, target, ".html .htm .xhtml", &paths, err))
        return false;
    AUTO(arena_release) struct arena arena = { 0 };
    LIST_EACH (path, paths.items) {
        arena_reset(&arena);
        struct web_page page = { .arena = &arena,
                                 .report = report,
                                 .name = report_path(report, path),
                                 .address = path_normal(&arena, NULL, path),
                                 .site_root = folder ? path_normal(&arena, NULL, target) : NULL };
        bool is_read = input_read(&arena, path, HTML_MAX_BYTES, &page.bytes, err);
        if (is_read && is_template(page.bytes)) {
            report_add(report, &unbuilt_page, (struct place){ page.name }, "this is a template, not a page");
            continue;
        }
        if (is_read && examine(&page, NULL, check, err))
            continue;
        if (!folder)
            return false;
        report_add(report, &unread_page, (struct place){ page.name }, "%s", err->message);
    }
    return true;
}

void check_reduced_motion(struct web_page *page)
{
    static const struct doctor_rule rule = {
        "reduced_motion_media", LEVEL_WARNING,
        "Turn the animation off under @media (prefers-reduced-motion: reduce)."
    };
    if (page->sheet.has_motion_query || page->sheet.incomplete)
        return;
    NODE_EACH (node, page->document.root) {
        const struct computed *style = page->styles[node->index];
        if (style->values[CSS_ANIMATION] && !css_is(style, CSS_ANIMATION, "none")) {
            report_add(page->report, &rule, place_of(page, node),
                       "<%s> is animated even for users who ask for less motion", node->name);
            return;
        }
    }
}
