#include "reach/formats/page.h"

#include "base/path.h"
#include "base/process.h"
#include "html/decode.h"
#include "html/link.h"
#include "html/scan.h"
#include "html/writer.h"
#include "reach/formats/feed.h"
#include "reach/formats/gzip.h"
#include "reach/formats/xml.h"

#define SNIFF_BYTES (4 * KIB)

static bool read_html(struct arena *arena, struct str text, const struct content_options *options,
                      struct page *page, struct err *err)
{
    if (!html_content(arena, text, options, &page->content, err))
        return false;
    const struct metadata *metadata = &page->content.metadata;
    page->kind = "html";
    page->title = metadata->title;
    page->text = page->content.text;
    json_set_cstr(page->details, "mode", page->content.mode);
    json_set_optional(page->details, "obstacle", page->content.obstacle);
    json_set_optional(page->details, "advice", page->content.advice);
    json_set_optional(page->details, "description", metadata->description);
    json_set_optional(page->details, "author", metadata->author);
    json_set_optional(page->details, "published", metadata->published);
    json_set_optional(page->details, "site", metadata->site);
    json_set_optional(page->details, "language", metadata->language);
    json_set_optional(page->details, "canonical", metadata->canonical);
    if (metadata->feeds.count)
        json_set(page->details, "feeds", json_new_list(arena, metadata->feeds.items));
    if (metadata->noindex)
        json_set_bool(page->details, "noindex", true);
    return true;
}

static void write_item(struct writer *writer, const struct json *item)
{
    size_t opened = writer_open(writer, "## ");
    writer_text(writer, str_of(json_get_or(item, "title", "(no title)")));
    writer_close(writer, opened, "");
    LIST_EACH (key, LIST("link", "date", "summary")) {
        writer_break(writer, 1);
        if (equal(key, "link") && url_is_http(json_get_cstr(item, key)))
            writer_raw(writer, json_get_str(item, key));
        else
            writer_text(writer, json_get_str(item, key));
    }
    writer_break(writer, 2);
}

static void take_feed(struct arena *arena, struct json *feed, bool plain, struct page *page)
{
    page->kind = json_get_cstr(feed, "kind");
    page->title = json_get_cstr(feed, "title");
    page->list_name = "items";
    page->list = json_get(feed, "items");
    json_set_optional(page->details, "link", json_get_cstr(feed, "link"));
    json_set_optional(page->details, "description", json_get_cstr(feed, "description"));
    struct writer writer = writer_new(arena, plain);
    JSON_EACH (item, page->list) {
        VEC_PUSH(arena, &page->starts, writer.out.len + (writer.out.len ? 2 : 0));
        write_item(&writer, item);
    }
    page->text = buf_str(&writer.out);
}

static void take_sitemap(struct arena *arena, const struct node *root, const char *url, struct page *page)
{
    page->kind = equal(root->name, "urlset") ? "urlset" : "index";
    page->list_name = "urls";
    page->list = json_new_array(arena);
    struct buf text = { arena };
    size_t base_bytes = 0;
    CHILD_EACH (entry, root) {
        const char *location = xml_child_text(arena, entry, "loc");
        if (!location)
            continue;
        location = link_resolve(arena, url, str_of(location), &base_bytes);
        json_push_cstr(page->list, location);
        VEC_PUSH(arena, &page->starts, text.len);
        buf_printf(&text, "%s\n", location);
    }
    page->text = buf_str(&text);
}

static struct feed_options feed_options_of(const struct content_options *options)
{
    return (struct feed_options){ options->url, options->whole ? SIZE_MAX : FEED_SUMMARY_BYTES };
}

static bool read_listing(struct arena *arena, struct str text, const struct content_options *options,
                         struct page *page, struct err *err)
{
    const struct node *root = NULL;
    if (!xml_parse(arena, text, &root, err))
        return false;
    struct feed_options feed_options = feed_options_of(options);
    struct json *feed = feed_from_xml(arena, root, &feed_options);
    if (feed)
        take_feed(arena, feed, options->plain, page);
    else if (among(root->name, "urlset sitemapindex"))
        take_sitemap(arena, root, options->url, page);
    return true;
}

static void read_json(struct arena *arena, const struct content_options *options, struct page *page)
{
    struct feed_options feed_options = feed_options_of(options);
    struct json *feed = feed_from_json(arena, page->data, &feed_options);
    page->kind = "json";
    if (feed) {
        take_feed(arena, feed, options->plain, page);
        page->data = NULL;
    }
}

static bool read_pdf(struct arena *arena, struct str bytes, struct page *page, struct err *err)
{
    if (!path_find_program(arena, "pdftotext"))
        return fail(err, ERR_UNAVAILABLE, "it is a PDF, which needs pdftotext: install poppler-utils");
    struct process process = { LIST("pdftotext", "-enc", "UTF-8", "-nopgbrk", "-", "-"), .input = bytes,
                               .timeout_ms = PDF_TIMEOUT_MS, .max_output_bytes = PAGE_MAX_UNPACKED_BYTES };
    struct process_result result;
    if (!process_run(arena, &process, &result, err))
        return false;
    if (result.timed_out || result.cut)
        return fail(err, ERR_TOO_LARGE, "the PDF takes too long to read, or has too much text");
    if (result.exit_code)
        return fail(err, ERR_INPUT, "pdftotext cannot read it: %.*s",
                    STR_ARG(str_trim(str_slice(result.err, 0, 300))));
    page->kind = "pdf";
    page->text = str_trim(result.out);
    if (!page->text.len) {
        json_set_cstr(page->details, "obstacle", "blank");
        json_set_cstr(page->details, "advice", "The PDF has no text; it may be a scan.");
    }
    return true;
}

/* The name of the first element, without its prefix, if the text starts with markup. */
static const char *root_name(struct arena *arena, struct str text)
{
    text = str_trim(text);
    if (!str_starts(text, STR("<")))
        return NULL;
    struct scanned scanned;
    while (scan_tag(&text, &scanned) && !scanned.name.len)
        continue;
    const char *name = str_lower(arena, scanned.name);
    return strchr(name, ':') ? strchr(name, ':') + 1 : name;
}

static bool is_html(const char *type, const char *root, struct str start)
{
    if (strstr(type, "html"))
        return true;
    if (*type && !among(type, "application/octet-stream application/xml text/xml"))
        return false;
    if (*type || str_starts(str_trim(start), STR("<?xml")))
        return equal(root, "html");
    return root || str_contains(start, STR("<html")) || str_contains(start, STR("<body"));
}

bool page_read(struct arena *arena, struct str bytes, const char *content_type,
               const struct content_options *options, struct page *page, struct err *err)
{
    *page = (struct page){ "text", .details = json_new_object(arena) };
    if (is_gzip(bytes)) {
        content_type = NULL;
        if (!gunzip(arena, bytes, PAGE_MAX_UNPACKED_BYTES, &bytes, err))
            return false;
    }
    if (str_starts(bytes, STR("%PDF-")))
        return read_pdf(arena, bytes, page, err);
    struct str stated = str_of(content_type), label = charset_of(stated);
    const char *type = str_lower(arena, str_trim(str_slice(stated, 0, str_find(stated, STR(";")))));
    label = label.len ? label : xml_declared_encoding(bytes);
    struct str text = page->text = text_decode(arena, bytes, label), start = str_slice(text, 0, SNIFF_BYTES);
    const char *root = root_name(arena, text);

    if (among(root, "rss rdf feed entry urlset sitemapindex"))
        return read_listing(arena, text, options, page, err);
    if (str_trim(start).len && is_one_of(*str_trim(start).ptr, "[{") &&
        json_parse(arena, text, &page->data, NULL))
        read_json(arena, options, page);
    else if (is_html(type, root, start) || !bytes.len)
        return read_html(arena, label.len ? text : html_decode(arena, bytes, NULL), options, page, err);
    else if (memchr(start.ptr, 0, start.len) || (starts_with(type, "image/") && !root))
        return fail(err, ERR_INPUT, "it is not text but %s", *type ? type : "binary data");
    return true;
}
