#include "base/buf.h"
#include "tools/lint/page/audit.h"

#define MAX_NAME_BYTES (4 * KIB)
#define MAX_NAME_NODES 20000

struct naming {
    const struct audit *audit;
    const struct node *subject;
    struct buf text;
    size_t visited;
};

enum route {
    BY_REFERENCE = 1 << 0, /* aria-labelledby is followed only once */
    WITH_HIDDEN = 1 << 1,  /* a hidden element was referred to, so its content counts */
    IN_CONTENT = 1 << 2,
    IN_LABEL = 1 << 3,
};

static void add_name(struct naming *naming, const struct node *node, unsigned route);

static bool grew(const struct naming *naming, size_t start)
{
    return naming->text.len > start &&
           !is_blank((struct str){ naming->text.ptr + start, naming->text.len - start });
}

static bool add_text(struct naming *naming, struct str text)
{
    buf_add(&naming->text, str_slice(text, 0, MAX_NAME_BYTES));
    return !is_blank(text);
}

static bool add_attribute(struct naming *naming, const struct node *node, const char *name)
{
    return add_text(naming, attribute_text(node, name));
}

static bool add_referred(struct naming *naming, const struct node *node, unsigned route)
{
    size_t start = naming->text.len;
    add_name(naming, node, route | IN_CONTENT | (is_exposed(naming->audit, node) ? 0 : WITH_HIDDEN));
    buf_putc(&naming->text, ' ');
    return grew(naming, start);
}

static bool add_labelled_by(struct naming *naming, const struct node *node)
{
    bool found = false;
    for (struct str rest = attribute_text(node, "aria-labelledby"), id; str_next_word(&rest, &id);) {
        const struct node *label = map_get(&naming->audit->ids, id);
        found |= label && add_referred(naming, label, BY_REFERENCE);
    }
    return found;
}

static bool add_child_named(struct naming *naming, const struct node *node, const char *name)
{
    CHILD_EACH (child, node)
        if (equal(child->name, name))
            return add_text(naming, node_text(naming->audit->arena, child));
    return false;
}

static bool add_input_name(struct naming *naming, const struct node *node)
{
    const char *type = input_type(node);
    if (equal(type, "image"))
        return add_attribute(naming, node, "alt");
    if (among(type, "submit reset") && !node_attribute(node, "value"))
        return add_text(naming, str_of(type));
    return among(type, "submit reset button") && add_attribute(naming, node, "value");
}

/* What HTML and SVG themselves offer as a name. */
static bool add_native(struct naming *naming, const struct node *node, unsigned route)
{
    const struct facts *facts = facts_of(naming->audit, node);
    bool found = false;
    for (const struct node *label = facts->label; label && !(route & IN_LABEL);
         label = facts_of(naming->audit, label)->next_label)
        found |= add_referred(naming, label, route | IN_LABEL);
    if (found || role_is(facts->role, "none"))
        return found;
    if (node->space == SPACE_SVG)
        return add_child_named(naming, node, "title") || add_attribute(naming, node, "xlink:title");
    switch (node->tag) {
    case TAG_IMG:
    case TAG_AREA:
        return add_attribute(naming, node, "alt");
    case TAG_INPUT:
        return add_input_name(naming, node);
    case TAG_FIELDSET:
        return add_child_named(naming, node, "legend");
    case TAG_TABLE:
        return add_child_named(naming, node, "caption");
    default:
        return false;
    }
}

static bool add_content(struct naming *naming, const struct node *node, unsigned route)
{
    size_t start = naming->text.len;
    add_text(naming, style_at(naming->audit, node)->generated);
    CHILD_EACH (child, node) {
        if (child == naming->subject || naming->visited > MAX_NAME_NODES)
            continue;
        struct str gap = child->tag != TAG_TEXT && starts_line(naming->audit, child) ? STR(" ") : STR("");
        buf_add(&naming->text, gap);
        add_name(naming, child, route | IN_CONTENT);
        buf_add(&naming->text, gap);
    }
    return grew(naming, start);
}

static void add_name(struct naming *naming, const struct node *node, unsigned route)
{
    const struct role *role = facts_of(naming->audit, node)->role;
    if (++naming->visited > MAX_NAME_NODES || naming->text.len > MAX_NAME_BYTES || node->tag == TAG_STYLE ||
        node->tag == TAG_SCRIPT)
        return;
    if (!(route & WITH_HIDDEN) && !is_exposed(naming->audit, node))
        return;
    if (node->tag == TAG_TEXT) {
        add_text(naming, node->text);
        return;
    }
    if (!(route & BY_REFERENCE) && add_labelled_by(naming, node))
        return;
    bool is_typed_in = node != naming->subject && role_is(role, "textbox searchbox spinbutton slider");
    if ((is_typed_in && add_attribute(naming, node, "value")) || add_attribute(naming, node, "aria-label") ||
        add_native(naming, node, route))
        return;
    if ((route & IN_CONTENT || role_has(role, ROLE_NAMED_BY_CONTENT) || node->tag == TAG_SUMMARY) &&
        add_content(naming, node, route))
        return;
    if (!role_is(role, "none") && !add_attribute(naming, node, "title") &&
        (node->tag == TAG_INPUT || node->tag == TAG_TEXTAREA))
        add_attribute(naming, node, "placeholder");
}

struct str accessible_name(const struct audit *audit, const struct node *node)
{
    struct naming naming = { audit, node, { audit->arena } };
    if (*audit->naming_steps < 0)
        return STR("");
    add_name(&naming, node, 0);
    *audit->naming_steps -= (int64_t)(naming.visited + naming.text.len);
    return grew(&naming, 0) ? str_trim(buf_str(&naming.text)) : STR("");
}
