#include "formats/html/content/marks.h"

#include "base/map.h"

#define MAX_NAME_BYTES 24

/* "<" starts a tag's name. The rows are in the order of enum mark. */
static const char *const vocabulary[MARK_COUNT] = {
    "<template",
    "<nav navigation",
    "<footer contentinfo",
    "<aside complementary",
    "nav navbar menu menuitem submenu megamenu mega dropdown drawer flyout",
    "footer copyright legal colophon disclaimer disclosure",
    "cookie cookies consent gdpr privacy onetrust",
    "<dialog dialog modal popup overlay popover tooltip lightbox",
    "breadcrumb breadcrumbs crumbs",
    "<main main",
    "<article article entry story blog",
    "content body text prose markdown rich richtext rte wysiwyg copy docs doc documentation",
    "post posts message messages thread topic answer answers question discussion forum",
    "comment comments reply replies respond disqus commtext",
    "product products pdp",
    "card cards tile teaser result results listing item items",
    "<header banner",
    "<form <fieldset <label form input field",
    "<button button btn cta",
    "<li",
    "<table <dl",
    "<figure <figcaption caption credit image img gallery photo video",
    "<blockquote quote testimonial testimonials",
    "<noscript",
    "<section section",
    "<details accordion faq faqs collapse collapsible tab tabs tabpanel",
    "header masthead topbar announcement toolbar",
    "sidebar side aside widget widgets rail",
    ("related recommended recommendations recommendation similar popular trending recent latest "
     "more also upsell"),
    "share sharing social follow",
    "newsletter subscribe subscription signup login signin register account",
    "ad ads advert advertisement sponsor sponsored promo promotion",
    "author byline bio profile user username avatar",
    "<time meta date time timestamp published tags tag category categories",
    "toc contents",
    "filter filters facet facets sort refinement search",
    "pagination pager paging next prev previous",
    "review reviews rating ratings stars",
    "price prices pricing cart buy checkout shipping",
    "description desc summary excerpt intro overview details features specs specifications",
    "title heading headline hero subtitle",
    "carousel slider slide swiper slick",
    "hidden hide sr visually invisible skip mobile",
    "signature actions controls reactions vote stats badge",
};

struct marker {
    struct map marks_by_word;
    uint64_t found;
    struct marks *marks;
};

static void look_up(struct marker *marker, struct str word)
{
    const char *const *row = map_get(&marker->marks_by_word, word);
    if (row)
        marker->found |= (uint64_t)1 << (row - vocabulary);
}

/* The next run of letters; a capital after a small letter starts a new one. */
static bool next_name(struct str *rest, char *lower, struct str *name)
{
    size_t start = 0, len = 0;
    while (start < rest->len && !is_alpha(rest->ptr[start]))
        start++;
    const char *at = rest->ptr + start;
    for (; start + len < rest->len && len < MAX_NAME_BYTES && is_alpha(at[len]); len++) {
        if (len && is_upper(at[len]) && is_lower(at[len - 1]))
            break;
        lower[len] = to_lower(at[len]);
    }
    *rest = str_from(*rest, start + len);
    *name = (struct str){ lower, len };
    return len;
}

static void read_names(struct marker *marker, const char *value)
{
    struct marks *marks = marker->marks;
    char lower[MAX_NAME_BYTES];
    for (struct str rest = str_of(value), name; next_name(&rest, lower, &name);) {
        look_up(marker, name);
        if (name.len > 2 && marks->name_count < NAME_WORDS)
            marks->names[marks->name_count++] = word_hash(name);
    }
}

static bool hides(const struct node *node, const struct attribute *attribute)
{
    /* React streams finished parts of a page in hidden elements, which a script then moves into place. */
    if (equal(attribute->name, "hidden"))
        return !starts_with(node_attribute(node, "id"), "S:");
    if (equal(attribute->name, "style"))
        return strstr(attribute->value, "display:none") || strstr(attribute->value, "display: none");
    return equal(attribute->name, "aria-hidden") && equal(attribute->value, "true");
}

static bool holds_names(const struct attribute *attribute)
{
    LIST_EACH (name, LIST("class", "id", "role", "itemprop", "data-testid"))
        if (*name == *attribute->name && equal(name, attribute->name))
            return true;
    return false;
}

static void read_element(struct marker *marker, const struct node *node)
{
    char tag[MAX_NAME_BYTES] = "<";
    size_t len = strlen(tag_name(node->tag));
    memcpy(tag + 1, tag_name(node->tag), len + 1);
    marker->found = 0;
    look_up(marker, (struct str){ tag, len + 1 });
    if (node->tag == TAG_BODY || node->tag == TAG_HTML)
        return;
    if (node->tag == TAG_OTHER)
        read_names(marker, node->name);
    for (uint32_t i = 0; i < node->attribute_count; i++) {
        const struct attribute *attribute = &node->attributes[i];
        if (hides(node, attribute))
            marker->found |= 1 << MARK_HIDDEN;
        else if (holds_names(attribute))
            read_names(marker, attribute->value);
    }
}

struct marks *marks_of(const struct layout *layout, const struct totals *words)
{
    static const struct marks outside;
    struct marker marker = { { layout->arena } };
    for (size_t i = 0; i < MARK_COUNT; i++)
        for (struct str rest = str_of(vocabulary[i]), word; str_next_word(&rest, &word);)
            map_entry(&marker.marks_by_word, word)->value = (void *)&vocabulary[i];

    struct marks *all = ARENA_ARRAY(layout->arena, struct marks, layout->document->nodes.count);
    VEC_EACH (entry, &layout->document->nodes) {
        const struct node *node = *entry;
        struct region region = layout->regions[node->index];
        if (region.first == region.end)
            continue;
        const struct marks *parent = node->parent ? &all[node->parent->index] : &outside;
        struct marks *marks = marker.marks = &all[node->index];
        read_element(&marker, node);
        struct str classes = str_of(node_attribute(node, "class")), first_class = { 0 };
        str_next_word(&classes, &first_class);
        marks->kind = word_hash(first_class) + node->tag;
        marks->path = parent->path * 31 + node->tag + (node->parent ? parent->kind * 7 : 0);
        marks->depth = parent->depth + 1;
        memcpy(marks->reach, parent->reach, sizeof marks->reach);
        bool most = 2 * totals_over(words, region) > (double)layout->words;
        for (; marker.found; marker.found &= marker.found - 1)
            marks->reach[__builtin_ctzll(marker.found)] = most ? REACH_MOST : REACH_PART;
    }
    return all;
}
