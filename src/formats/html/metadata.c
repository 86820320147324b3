#include "formats/html/metadata.h"

#include "base/map.h"
#include "formats/html/link.h"

#define MAX_HEADINGS_TRIED 5
#define MAX_VALUE_BYTES (2 * KIB)

struct reader {
    struct arena *arena;
    struct metadata found;
    struct map meta; /* the first content of each name */
    struct buf types;
};

static const char *cleaned(struct arena *arena, struct str text)
{
    text = text_collapse(arena, str_slice(text, 0, MAX_VALUE_BYTES));
    return text.len ? text.ptr : NULL;
}

static void set_once(struct reader *reader, const char **member, struct str text)
{
    if (!*member)
        *member = cleaned(reader->arena, text);
}

static void read_robots(struct reader *reader, const char *content)
{
    const char *words =
        str_replace(reader->arena, str_of(str_lower(reader->arena, str_of(content))), STR(","), STR(" "));
    reader->found.noindex |= among("noindex", words) || among("none", words);
    reader->found.nofollow |= among("nofollow", words) || among("none", words);
}

static void read_meta(struct reader *reader, const struct node *node)
{
    const char *content = node_attribute(node, "content");
    LIST_EACH (key, content ? LIST("name", "property", "itemprop", "http-equiv") : NULL) {
        const char *name = str_lower(reader->arena, str_of(node_attribute(node, key)));
        struct map_entry *entry = map_entry(&reader->meta, str_of(name));
        if (!entry->value && *content && !node_closest(node, TAG_NOSCRIPT))
            entry->value = (void *)content;
        if (among(name, "robots telos"))
            read_robots(reader, content);
    }
}

static void read_link(struct reader *reader, const struct node *node)
{
    const char *href = node_attribute(node, "href");
    if (href && node_has_word(node, "rel", "canonical"))
        set_once(reader, &reader->found.canonical, str_of(href));
    if (href && node_has_word(node, "rel", "alternate") &&
        among(node_attribute(node, "type"), "application/rss+xml application/atom+xml application/feed+json"))
        strings_add(reader->arena, &reader->found.feeds, href);
}

static const struct json *first_of(const struct json *value)
{
    return json_is(value, JSON_ARRAY) ? json_at(value, 0) : value;
}

static void read_linked_data(struct reader *reader, const struct json *item)
{
    JSON_EACH (part, json_is(item, JSON_ARRAY) ? item : json_get(item, "@graph"))
        read_linked_data(reader, part);
    const char *type = str_lower(reader->arena, json_str(first_of(json_get(item, "@type"))));
    buf_printf(&reader->types, "%s ", type);
    if (!strstr(type, "article") && !strstr(type, "posting") && !strstr(type, "product"))
        return;
    const struct json *author = first_of(json_get(item, "author"));
    set_once(reader, &reader->found.author,
             json_str(json_is(author, JSON_OBJECT) ? json_get(author, "name") : author));
    set_once(reader, &reader->found.published, json_get_str(item, "datePublished"));
    LIST_EACH (key, LIST("articleBody", "text", "description"))
        if (json_get_str(item, key).len > str_of(reader->found.data_text).len)
            reader->found.data_text = json_get_cstr(item, key);
}

static void read_script(struct reader *reader, const struct node *node)
{
    struct json *data = NULL;
    if (!node->first_child || !json_parse(reader->arena, node->first_child->text, &data, NULL))
        reader->found.has_scripts = true;
    read_linked_data(reader, data);
}

static void read_node(struct reader *reader, const struct node *node)
{
    if (node->tag == TAG_META)
        read_meta(reader, node);
    else if (node->tag == TAG_LINK)
        read_link(reader, node);
    else if (node->tag == TAG_SCRIPT)
        read_script(reader, node);
    else if (node->tag == TAG_TITLE && node->space == SPACE_HTML)
        set_once(reader, &reader->found.title, node_text(reader->arena, node));
    else if (node->tag == TAG_BASE)
        set_once(reader, &reader->found.base, str_of(node_attribute(node, "href")));
    else if (node->tag == TAG_INPUT && node_has_word(node, "type", "password"))
        reader->found.asks_password = true;
}

static void set_from_meta(struct reader *reader, const char **member, const char *const *names)
{
    LIST_EACH (name, names)
        set_once(reader, member, str_of(map_get(&reader->meta, str_of(name))));
}

/* A title usually adds the site's name to the page's own heading. */
static const char *best_title(struct reader *reader, const struct document *document)
{
    const char *title = reader->found.title, *shared = NULL;
    set_from_meta(reader, &shared, LIST("og:title", "twitter:title"));
    int tried = 0;
    VEC_EACH (node, &document->nodes) {
        if ((*node)->tag != TAG_H1 || tried++ >= MAX_HEADINGS_TRIED)
            continue;
        const char *heading = cleaned(reader->arena, node_text(reader->arena, *node));
        if (heading && (!title || (starts_with(title, heading) && !equal(heading, reader->found.site))))
            return title || !shared ? heading : shared;
    }
    return shared && (!title || starts_with(title, shared)) ? shared : title;
}

static const char *refresh_target(struct reader *reader)
{
    struct str rest = str_of(map_get(&reader->meta, STR("refresh"))), delay;
    if (!str_next(&rest, '=', &delay) || !rest.len)
        return NULL;
    const char *target = str_replace(reader->arena, rest, STR("'"), STR(""));
    return url_resolve(reader->arena, reader->found.base, str_of(target));
}

static void resolve_addresses(struct reader *reader, const char *url)
{
    struct metadata *found = &reader->found;
    set_from_meta(reader, &found->canonical, LIST("og:url"));
    if (!url && url_is_http(found->canonical))
        url = found->canonical;
    const char *base = found->base ? url_resolve(reader->arena, url, str_of(found->base)) : NULL;
    found->base = url_is_http(base) ? base : url;
    if (found->canonical)
        found->canonical = url_resolve(reader->arena, found->base, str_of(found->canonical));
    size_t base_bytes = 0;
    VEC_EACH (feed, &found->feeds)
        *feed = link_resolve(reader->arena, found->base, str_of(*feed), &base_bytes);
    found->refresh = refresh_target(reader);
}

struct metadata html_metadata(struct arena *arena, const struct document *document, const char *url)
{
    struct reader reader = { arena, .meta = { arena }, .types = { arena } };
    struct metadata *found = &reader.found;
    VEC_EACH (node, &document->nodes)
        read_node(&reader, *node);
    set_from_meta(&reader, &found->description, LIST("description", "og:description", "twitter:description"));
    set_from_meta(&reader, &found->author, LIST("author", "citation_author", "dc.creator", "article:author"));
    set_from_meta(&reader, &found->published,
                  LIST("article:published_time", "datepublished", "date", "dc.date"));
    set_from_meta(&reader, &found->site, LIST("og:site_name", "application-name"));
    set_from_meta(&reader, &found->generator, LIST("generator"));
    set_once(&reader, &found->language, str_of(node_attribute(document->root, "lang")));
    buf_puts(&reader.types, str_lower(arena, str_of(map_get(&reader.meta, STR("og:type")))));
    found->type = cleaned(arena, buf_str(&reader.types));
    found->title = best_title(&reader, document);
    resolve_addresses(&reader, url);
    return reader.found;
}

struct strings html_links(struct arena *arena, const struct document *document, const char *base,
                          bool only_followable)
{
    struct strings links = { 0 };
    struct map seen = { arena };
    size_t base_bytes = 0;
    VEC_EACH (node, &document->nodes) {
        struct str href =
            str_of((*node)->tag == TAG_A || (*node)->tag == TAG_AREA ? node_attribute(*node, "href") : NULL);
        href = str_slice(href, 0, str_find(href, STR("#")));
        if (!href.len || (only_followable && node_has_word(*node, "rel", "nofollow")))
            continue;
        const char *url = link_resolve(arena, base, href, &base_bytes);
        if (url_is_http(url) && map_add(&seen, str_of(url)))
            strings_add(arena, &links, url);
    }
    return links;
}
