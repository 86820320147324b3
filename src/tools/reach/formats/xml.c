#include "tools/reach/formats/xml.h"

#include <expat.h>

#include "base/buf.h"
#include "base/map.h"

#define SEPARATOR '\n'
#define MAX_ENTITY_BYTES 32
#define UNDECLARED "undeclared/" /* and the prefix, as the address of a namespace that the file lacks */

/* By the start of the namespace's address, after its scheme. */
static const char *const prefixes[][2] = {
    { "www.w3.org/2005/Atom", "atom:" },
    { "purl.org/atom/ns", "atom:" },
    { "purl.org/dc/elements/", "dc:" },
    { "purl.org/dc/terms", "dcterms:" },
    { "purl.org/rss/1.0/modules/content", "content:" },
    { "purl.org/rss/1.0/modules/", "other:" },
    { "purl.org/rss/1.0", "" },
    { "my.netscape.com/rdf/simple/", "" },
    { "backend.userland.com/rss", "" },
    { "blogs.law.harvard.edu/tech/rss", "" },
    { "www.sitemaps.org/schemas/sitemap", "" },
    { "www.google.com/schemas/sitemap/", "" },
    { "www.w3.org/1999/02/22-rdf-syntax-ns", "rdf:" },
    { "www.w3.org/1999/xhtml", "html:" },
    { "www.w3.org/XML/1998/namespace", "xml:" },
    { "a9.com/-/spec/opensearch/", "opensearch:" },
    { "search.yahoo.com/mrss", "media:" },
};

struct builder {
    struct arena *arena;
    XML_Parser parser;
    struct document document;
    struct node *open;
    struct buf text;
    struct map names;
    size_t depth;
    bool too_large;
};

static const char *prefix_of(struct str space)
{
    space = str_from(space, str_contains(space, STR("//")) ? str_find(space, STR("//")) + 2 : 0);
    bool undeclared = str_skip(&space, STR(UNDECLARED));
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (undeclared ? *prefixes[i][1] && str_starts(space, str_of(prefixes[i][1]))
                       : str_starts_nocase(space, str_of(prefixes[i][0])))
            return prefixes[i][1];
    return "other:";
}

static const char *usual_name(struct builder *builder, const char *expanded)
{
    const char *name = map_get(&builder->names, str_of(expanded)), *local = strrchr(expanded, SEPARATOR);
    if (name)
        return name;
    name = format(builder->arena, "%s%s", local ? prefix_of(str_of(expanded)) : "",
                  local ? local + 1 : expanded);
    map_entry(&builder->names, str_of(str_dup(builder->arena, str_of(expanded))))->value = (void *)name;
    return name;
}

static void end_text(struct builder *builder)
{
    if (!builder->text.len)
        return;
    struct node *node = ARENA_NEW(builder->arena, struct node);
    *node = (struct node){ .name = "",
                           .text = { str_dup(builder->arena, buf_str(&builder->text)), builder->text.len } };
    document_attach(builder->arena, &builder->document, builder->open, node);
    builder->text.len = 0;
}

static void on_text(void *context, const char *text, int len)
{
    buf_add(&((struct builder *)context)->text, (struct str){ text, (size_t)len });
}

static void on_start(void *context, const char *name, const char **pairs)
{
    struct builder *builder = context;
    end_text(builder);
    struct node *node = ARENA_NEW(builder->arena, struct node);
    node->name = usual_name(builder, name);
    node->tag =
        starts_with(node->name, "html:") ? tag_named(str_of(node->name + strlen("html:"))) : TAG_OTHER;
    VEC(struct attribute) attributes = { 0 };
    for (; *pairs; pairs += 2)
        VEC_PUSH(
            builder->arena, &attributes,
            (struct attribute){ usual_name(builder, pairs[0]), str_dup(builder->arena, str_of(pairs[1])) });
    node->attributes = attributes.items;
    node->attribute_count = (uint32_t)attributes.count;
    document_attach(builder->arena, &builder->document, builder->open, node);
    builder->open = node;
    if (++builder->depth > XML_MAX_DEPTH || node->index >= XML_MAX_NODES) {
        builder->too_large = true;
        XML_StopParser(builder->parser, XML_FALSE);
    }
}

static void on_end(void *context, const char *name)
{
    (void)name;
    struct builder *builder = context;
    end_text(builder);
    builder->open->end = (uint32_t)builder->document.nodes.count;
    builder->open = builder->open->parent;
    builder->depth--;
}

/* What to write for a named entity: HTML's meaning if it has one. XML's own stay as they are. */
static const char *entity_meaning(struct map *known, struct str entity)
{
    struct map_entry *entry = map_entry(known, entity);
    if (entry->value)
        return entry->value;
    AUTO(arena_release) struct arena scratch = { 0 };
    struct document document;
    struct str meaning = entity;
    if (html_parse(&scratch, entity, 0, &document, NULL))
        meaning = node_text(&scratch, document.root);
    bool foreign = meaning.len > 1 && !str_ends(meaning, STR(";"));
    return entry->value = str_dup(known->arena, foreign ? meaning : entity);
}

static void add_reference(struct buf *out, struct str *rest, struct map *known)
{
    size_t end = 1;
    while (end < MIN(rest->len, MAX_ENTITY_BYTES) &&
           (is_alnum(rest->ptr[end]) || is_one_of(rest->ptr[end], "#_")))
        end++;
    bool whole = end > 1 && end < rest->len && rest->ptr[end] == ';';
    struct str entity = str_slice(*rest, 0, whole ? end + 1 : 1);
    if (whole && entity.ptr[1] == '#')
        buf_add(out, entity);
    else
        buf_puts(out, whole ? entity_meaning(known, entity) : "&amp;");
    *rest = str_from(*rest, entity.len);
}

static struct str with_xml_entities(struct arena *arena, struct str rest)
{
    struct buf out = { arena };
    struct map known = { arena };
    while (rest.len) {
        size_t len = 1;
        if (rest.ptr[0] == '&') {
            add_reference(&out, &rest, &known);
            continue;
        }
        if (str_starts(rest, STR("<![CDATA[")))
            len = MIN(str_find(rest, STR("]]>")), rest.len);
        while (len < rest.len && rest.ptr[len] != '&' && rest.ptr[len] != '<')
            len++;
        buf_add(&out, str_slice(rest, 0, len));
        rest = str_from(rest, len);
    }
    return buf_str(&out);
}

static void parser_release(XML_Parser *parser)
{
    XML_ParserFree(*parser);
}

/* The prefixes that a file uses, found without regard to namespaces. */
struct census {
    XML_Parser parser;
    struct map prefixes; /* to non-NULL where the root declares it */
    size_t root_name_end;
};

static void count_prefix(struct census *census, const char *name, bool at_root)
{
    struct str local = str_of(name), prefix;
    if (!strchr(name, ':') || !str_next(&local, ':', &prefix) || str_eq(prefix, STR("xml")))
        return;
    bool declares = str_eq(prefix, STR("xmlns"));
    struct str key = declares ? local : prefix;
    if (!map_find(&census->prefixes, key))
        map_add(&census->prefixes, str_of(str_dup(census->prefixes.arena, key)));
    if (declares && at_root)
        map_find(&census->prefixes, key)->value = census;
}

static void count_prefixes(void *context, const char *name, const char **pairs)
{
    struct census *census = context;
    bool at_root = !census->root_name_end;
    if (at_root)
        census->root_name_end = (size_t)XML_GetCurrentByteIndex(census->parser) + strlen("<") + strlen(name);
    count_prefix(census, name, at_root);
    for (; *pairs; pairs += 2)
        count_prefix(census, *pairs, at_root);
}

/* Declares on the root whatever it lacks. A declaration further in still overrides that. */
static struct str with_all_prefixes(struct arena *arena, struct str text)
{
    AUTO(parser_release) XML_Parser parser = XML_ParserCreate("UTF-8");
    if (!parser)
        BUG("out of memory");
    struct census census = { parser, { arena } };
    XML_SetUserData(parser, &census);
    XML_SetStartElementHandler(parser, count_prefixes);
    XML_Parse(parser, text.ptr, (int)text.len, XML_TRUE);
    struct buf out = { arena };
    buf_add(&out, str_slice(text, 0, census.root_name_end));
    VEC_EACH (prefix, &census.prefixes.entries)
        if (!prefix->value)
            buf_printf(&out, " xmlns:%s='" UNDECLARED "%s:'", prefix->key.ptr, prefix->key.ptr);
    buf_add(&out, str_from(text, census.root_name_end));
    return buf_str(&out);
}

static bool build_tree(struct arena *arena, struct str text, const struct node **root, bool *lacks_prefix,
                       struct err *err)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    AUTO(parser_release) XML_Parser parser = XML_ParserCreateNS("UTF-8", SEPARATOR);
    if (!parser)
        BUG("out of memory");
    struct builder builder = {
        .arena = arena, .parser = parser, .text = { &scratch }, .names = { &scratch }
    };
    XML_SetUserData(parser, &builder);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    if (XML_Parse(parser, text.ptr, (int)text.len, XML_TRUE) == XML_STATUS_OK) {
        *root = builder.document.nodes.items[0];
        return true;
    }
    *lacks_prefix = XML_GetErrorCode(parser) == XML_ERROR_UNBOUND_PREFIX;
    if (builder.too_large)
        return fail(err, ERR_TOO_LARGE, "its XML nests more than %d deep or has more than %d nodes",
                    XML_MAX_DEPTH, XML_MAX_NODES);
    return fail(err, ERR_INPUT, "its XML is broken at line %lu: %s",
                (unsigned long)XML_GetCurrentLineNumber(parser), XML_ErrorString(XML_GetErrorCode(parser)));
}

bool xml_parse(struct arena *arena, struct str text, const struct node **root, struct err *err)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    bool lacks_prefix = false;
    text = with_xml_entities(&scratch, str_trim(text));
    if (build_tree(arena, text, root, &lacks_prefix, err))
        return true;
    return lacks_prefix && build_tree(arena, with_all_prefixes(&scratch, text), root, &lacks_prefix, err);
}

const struct node *xml_child(const struct node *node, const char *names)
{
    if (!node)
        return NULL;
    for (struct str rest = str_of(names), name; str_next_word(&rest, &name);)
        CHILD_EACH (child, node)
            if (child->first_child && str_eq_nocase(str_of(child->name), name))
                return child;
    return NULL;
}

const char *xml_child_text(struct arena *arena, const struct node *node, const char *names)
{
    struct str text = str_trim(node_text(arena, xml_child(node, names)));
    return text.len ? str_dup(arena, text) : NULL;
}
