#include "tools/reach/formats/page.h"

#include "base/text/encoding.h"
#include "base/text/unicode.h"
#include "formats/html/decode.h"
#include "formats/html/link.h"
#include "formats/html/scan.h"
#include "formats/html/writer.h"
#include "tools/reach/formats/feed.h"
#include "tools/reach/formats/gzip.h"
#include "tools/reach/formats/pdf.h"
#include "tools/reach/formats/xml.h"

#define SNIFF_BYTES (4 * KIB)
#define NOTABLE_PERCENT 20 /* of a page's words: where more are left out, the result says so */
#define NOTABLE_WORDS 50

static bool read_html(struct arena *arena, struct str text, const struct content_options *options,
                      struct page *page, struct err *err)
{
    if (!html_content(arena, text, options, &page->content, err))
        return false;
    const struct metadata *metadata = &page->content.metadata;
    page->kind = "html";
    page->title = metadata->title;
    page->text = page->content.text;
    page->start = page->content.start;
    json_set_cstr(page->details, "mode", page->content.mode);
    size_t left_out = page->content.words_left_out, percent = 100 * left_out / MAX(page->content.words, 1);
    if (left_out >= NOTABLE_WORDS && percent >= NOTABLE_PERCENT)
        json_set_size(page->details, "left_out_percent", percent);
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

/* "L12", as forges write it, or the slug of a Markdown heading. */
static void start_in_text(struct arena *arena, struct str fragment, struct page *page)
{
    struct str number = str_slice(fragment, 1, str_find(fragment, STR("-")));
    int64_t wanted = 0, at = 0;
    bool by_line = str_starts(fragment, STR("L")) && str_to_int(number, &wanted);
    struct str words = unicode_words(arena, percent_decode(arena, fragment));
    for (struct str rest = page->text, line; str_next_line(&rest, &line);) {
        if (by_line ? ++at == wanted
                    : str_starts(line, STR("#")) && str_eq(unicode_words(arena, line), words)) {
            page->start = line.ptr;
            return;
        }
    }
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
    *page = (struct page){ "text", .has_fragment = options->fragment.len, .details = json_new_object(arena) };
    if (is_gzip(bytes)) {
        content_type = NULL;
        if (!gunzip(arena, bytes, PAGE_MAX_UNPACKED_BYTES, &bytes, err))
            return false;
    }
    if (str_starts(bytes, STR("%PDF-")))
        return pdf_read(arena, bytes, options->fragment, page, err);
    struct str stated = str_of(content_type);
    const char *type = str_lower(arena, str_trim(str_slice(stated, 0, str_find(stated, STR(";")))));
    const char *encoding = encoding_of_content_type(stated);
    encoding = encoding ? encoding : encoding_of_xml_declaration(bytes);
    /* The kind shows in ASCII, so it can be told before a page's <meta> or a guess has its say. */
    struct str text = text_decode(arena, bytes, encoding ? encoding : "UTF-8"),
               start = str_slice(text, 0, SNIFF_BYTES);
    const char *root = root_name(arena, text);
    bool is_listing = among(root, "rss rdf feed entry urlset sitemapindex");
    bool may_be_json = str_trim(start).len && is_one_of(*str_trim(start).ptr, "[{");

    if (may_be_json && json_parse(arena, text, &page->data, NULL)) {
        page->text = text;
        read_json(arena, options, page);
        return true;
    }
    if (!is_listing && (is_html(type, root, start) || !bytes.len))
        return read_html(arena, html_decode(arena, bytes, content_type), options, page, err);
    if (!is_listing && (memchr(start.ptr, 0, start.len) || (starts_with(type, "image/") && !root)))
        return fail(err, ERR_INPUT, "it is not text but %s", *type ? type : "binary data");
    page->text = encoding ? text : text_decode(arena, bytes, NULL);
    if (is_listing)
        return read_listing(arena, page->text, options, page, err);
    if (options->fragment.len)
        start_in_text(arena, options->fragment, page);
    return true;
}
