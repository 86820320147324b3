#include "tools/reach/formats/feed.h"

#include "base/text/encoding.h"
#include "base/text/text.h"
#include "formats/html/content.h"
#include "formats/html/link.h"
#include "formats/html/markdown.h"
#include "tools/reach/formats/date.h"
#include "tools/reach/formats/xml.h"

#define MAX_TITLE_BYTES (4 * KIB)

struct reading {
    const struct feed_options *options;
    size_t base_bytes; /* for link_resolve */
};

static struct str plain_of(struct arena *arena, struct str html)
{
    return html_fragment(arena, html, &(struct content_options){ .plain = true });
}

/* Atom states what its text is. In RSS a description is HTML, and a title only where it shows signs of it. */
static struct str text_of(struct arena *arena, const struct node *node)
{
    if (!node)
        return STR("");
    const char *stated = node_attribute(node, "type"), *type = stated ? stated : "text";
    struct str text = node_text(arena, node);
    if (strstr(type, "xhtml"))
        return html_render(arena, node, &(struct rendering){ .plain = true });
    bool encoded = equal(type, "application/octet-stream") || equal(node_attribute(node, "mode"), "base64");
    if (encoded)
        base64_decode(arena, str_trim(text), BASE64, &text);
    bool html = encoded || strstr(type, "html");
    if (!stated && !starts_with(node->name, "atom:"))
        html =
            !ends_with(node->name, "title") || str_contains(text, STR("</")) ||
            (str_contains(text, STR("&")) && str_contains(text, STR(";")) && !str_contains(text, STR("<")));
    return html ? plain_of(arena, text) : text;
}

static void set_text(struct json *object, const char *key, struct str text, size_t max_bytes)
{
    text = text_collapse(object->arena, text);
    json_set_cstr(object, key, text.len ? text_shorten(object->arena, text, max_bytes) : NULL);
}

static const char *base_at(struct arena *arena, const struct node *node, struct reading *reading)
{
    const char *outer = node->parent ? base_at(arena, node->parent, reading) : reading->options->url;
    const char *own = reading->base_bytes < LINK_MAX_BASE_BYTES ? node_attribute(node, "xml:base") : NULL;
    reading->base_bytes += str_of(own).len;
    return own ? link_resolve(arena, outer, str_of(own), &reading->base_bytes) : outer;
}

static const char *address_at(struct arena *arena, const struct node *node, struct str reference,
                              struct reading *reading)
{
    reference = str_trim(reference);
    if (!reference.len)
        return NULL;
    const char *base = base_at(arena, node, reading);
    return base || url_split(reference).scheme.len
               ? link_resolve(arena, base, reference, &reading->base_bytes)
               : str_dup(arena, reference);
}

static const char *link_of(struct arena *arena, const struct node *item, struct reading *reading)
{
    const struct node *own = xml_child(item, "link"), *guid = xml_child(item, "guid"), *alternate = NULL;
    if (own)
        return address_at(arena, own, node_text(arena, own), reading);
    CHILD_EACH (child, item) {
        const char *rel = node_attribute(child, "rel"), *type = node_attribute(child, "type");
        if (among(child->name, "link atom:link") && (!rel || equal(rel, "alternate")) &&
            (!alternate ||
             (type && strstr(type, "html") && !equal(node_attribute(alternate, "type"), "text/html"))))
            alternate = child;
    }
    if (alternate)
        return address_at(arena, alternate, str_of(node_attribute(alternate, "href")), reading);
    CHILD_EACH (child, item)
        if (equal(child->name, "atom:content") && node_attribute(child, "src"))
            return address_at(arena, child, str_of(node_attribute(child, "src")), reading);
    const char *id = xml_child_text(arena, item, "guid");
    return url_is_http(id) && !node_has_word(guid, "isPermaLink", "false") ? id : NULL;
}

static void set_dates(struct json *item, const char *published, const char *updated)
{
    published = feed_date(item->arena, published);
    updated = feed_date(item->arena, updated);
    json_set_cstr(item, "date", published ? published : updated);
    json_set_optional(item, "published", published);
    json_set_optional(item, "updated", updated);
}

static void add_people_and_files(struct arena *arena, struct json *item, const struct node *node,
                                 struct reading *reading)
{
    struct strings authors = { 0 }, files = { 0 };
    CHILD_EACH (child, node) {
        const struct node *name = xml_child(child, "atom:name name");
        if (among(child->name, "atom:author author dc:creator") && child->first_child)
            strings_add(arena, &authors, text_collapse(arena, node_text(arena, name ? name : child)).ptr);
        const char *file = equal(child->name, "enclosure")            ? node_attribute(child, "url")
                           : node_has_word(child, "rel", "enclosure") ? node_attribute(child, "href")
                                                                      : NULL;
        if ((file = address_at(arena, child, str_of(file), reading)))
            strings_add(arena, &files, file);
    }
    json_set_optional(item, "author", authors.count ? list_join(arena, authors.items, ", ") : NULL);
    if (files.count)
        json_set(item, "enclosures", json_new_list(item->arena, files.items));
}

static void add_entry(struct json *items, const struct node *node, struct reading *reading)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct arena *arena = &scratch;
    struct json *item = json_push_object(items);
    const char *id = xml_child_text(arena, node, "guid atom:id id");
    const char *summary =
        "atom:summary summary description dc:description content:encoded atom:content content";
    set_text(item, "title", text_of(arena, xml_child(node, "title atom:title dc:title")), MAX_TITLE_BYTES);
    json_set_cstr(item, "link", link_of(arena, node, reading));
    set_dates(
        item,
        xml_child_text(arena, node, "pubDate atom:published published atom:issued dcterms:issued dc:date"),
        xml_child_text(arena, node, "atom:updated updated atom:modified dcterms:modified"));
    json_set_optional(item, "id", id ? id : node_attribute(node, "rdf:about"));
    add_people_and_files(arena, item, node, reading);
    set_text(item, "summary", text_of(arena, xml_child(node, summary)), reading->options->summary_bytes);
}

struct json *feed_from_xml(struct arena *arena, const struct node *root, const struct feed_options *options)
{
    bool atom = among(root->name, "atom:feed feed atom:entry"), lone = equal(root->name, "atom:entry");
    const struct node *channel = atom ? root : xml_child(root, "channel");
    if (!atom && !equal(root->name, "rss") &&
        !(equal(root->name, "rdf:RDF") && (channel || xml_child(root, "item"))))
        return NULL;
    struct reading reading = { options };
    struct json *feed = json_new_object(arena);
    const struct node *head = lone ? NULL : channel;
    json_set_cstr(feed, "kind", atom ? "atom" : "rss");
    set_text(feed, "title", text_of(arena, xml_child(head, "title atom:title dc:title")), MAX_TITLE_BYTES);
    json_set_optional(feed, "link", head ? link_of(arena, head, &reading) : NULL);
    set_text(feed, "description", text_of(arena, xml_child(head, "description atom:subtitle dc:description")),
             options->summary_bytes);
    struct json *items = json_set_array(feed, "items");
    NODE_EACH (node, root)
        if (among(node->name, "item entry atom:entry") &&
            (node == root || node->parent == root || node->parent == channel))
            add_entry(items, node, &reading);
    return feed;
}

static void add_json_item(struct json *items, const struct json *from, struct reading *reading)
{
    const struct feed_options *options = reading->options;
    struct arena *arena = items->arena;
    struct json *item = json_push_object(items);
    struct str link = json_get_str(from, json_get_cstr(from, "url") ? "url" : "external_url");
    struct str summary = json_get_str(from, json_get_cstr(from, "summary") ? "summary" : "content_text");
    const struct json *author =
        json_get(from, "authors") ? json_at(json_get(from, "authors"), 0) : json_get(from, "author");
    set_text(item, "title", json_get_str(from, "title"), MAX_TITLE_BYTES);
    json_set_cstr(item, "link",
                  link.len ? link_resolve(arena, options->url, link, &reading->base_bytes) : NULL);
    set_dates(item, json_get_cstr(from, "date_published"), json_get_cstr(from, "date_modified"));
    json_set(item, "id", json_get(from, "id"));
    json_set_optional(item, "author", json_get_cstr(author, "name"));
    struct json *files = json_new_array(arena);
    JSON_EACH (attachment, json_get(from, "attachments"))
        json_push_cstr(
            files, link_resolve(arena, options->url, json_get_str(attachment, "url"), &reading->base_bytes));
    if (json_count(files))
        json_set(item, "enclosures", files);
    set_text(item, "summary", summary.len ? summary : plain_of(arena, json_get_str(from, "content_html")),
             options->summary_bytes);
}

struct json *feed_from_json(struct arena *arena, const struct json *root, const struct feed_options *options)
{
    if (!str_contains(json_get_str(root, "version"), STR("jsonfeed.org/version/")))
        return NULL;
    struct reading reading = { options };
    struct json *feed = json_new_object(arena);
    json_set_cstr(feed, "kind", "jsonfeed");
    set_text(feed, "title", json_get_str(root, "title"), MAX_TITLE_BYTES);
    json_set_optional(feed, "link", json_get_cstr(root, "home_page_url"));
    set_text(feed, "description", json_get_str(root, "description"), options->summary_bytes);
    struct json *items = json_set_array(feed, "items");
    JSON_EACH (item, json_get(root, "items"))
        add_json_item(items, item, &reading);
    return feed;
}
