#include "tools/lint/page/aria.h"

#define CONTROL (ROLE_NAMED_BY_CONTENT | ROLE_WIDGET)
#define FIELD (ROLE_FIELD | ROLE_WIDGET)
#define CHOICE (CONTROL | ROLE_FIELD | ROLE_FLAT)
#define RANGE "valuemax valuemin valuenow valuetext "
#define IN_SET "posinset setsize "
#define CELL "colindex colindextext colspan rowindex rowindextext rowspan "
#define GRID_CELL CELL "expanded readonly required selected "
#define GRID "activedescendant colcount rowcount multiselectable readonly "
#define SELECT "activedescendant orientation "
#define TEXT_BOX "activedescendant autocomplete multiline placeholder readonly required"
#define MENUS "menu menubar group"
#define MENU_ITEMS "menuitem menuitemcheckbox menuitemradio group separator menu"
#define ROWS "row rowgroup caption"

/* clang-format off */
static const struct role roles[] = {
    { "alert" }, { "alertdialog", 0, "modal" },
    { "application", 0, "activedescendant expanded" },
    { "article", 0, IN_SET "level" }, { "banner" }, { "blockquote" },
    { "button", CONTROL | ROLE_FLAT, "expanded pressed" },
    { "caption", ROLE_UNNAMED },
    { "cell", ROLE_NAMED_BY_CONTENT, CELL, .parents = "row" },
    { "checkbox", CHOICE, "checked expanded readonly required", "checked" },
    { "code", ROLE_UNNAMED },
    { "columnheader", ROLE_NAMED_BY_CONTENT, GRID_CELL "sort", .parents = "row" },
    { "combobox", FIELD, "activedescendant autocomplete expanded readonly required", "expanded" },
    { "comment", 0, IN_SET "level" }, { "complementary" }, { "contentinfo" }, { "definition" },
    { "deletion", ROLE_UNNAMED }, { "dialog", 0, "modal" }, { "directory" }, { "doc-abstract" },
    { "doc-acknowledgments" }, { "doc-afterword" }, { "doc-appendix" },
    { "doc-backlink", CONTROL | ROLE_LINK, "expanded" },
    { "doc-biblioentry", 0, IN_SET "level" }, { "doc-bibliography" },
    { "doc-biblioref", CONTROL | ROLE_LINK, "expanded" },
    { "doc-chapter" }, { "doc-colophon" }, { "doc-conclusion" }, { "doc-cover" }, { "doc-credit" },
    { "doc-credits" }, { "doc-dedication" }, { "doc-endnote", 0, IN_SET "level" }, { "doc-endnotes" },
    { "doc-epigraph" }, { "doc-epilogue" }, { "doc-errata" }, { "doc-example" }, { "doc-footnote" },
    { "doc-foreword" }, { "doc-glossary" },
    { "doc-glossref", CONTROL | ROLE_LINK, "expanded" },
    { "doc-index" }, { "doc-introduction" },
    { "doc-noteref", CONTROL | ROLE_LINK, "expanded" },
    { "doc-notice" }, { "doc-pagebreak", 0, RANGE "orientation" }, { "doc-pagefooter" },
    { "doc-pageheader" }, { "doc-pagelist" }, { "doc-part" }, { "doc-preface" }, { "doc-prologue" },
    { "doc-pullquote" }, { "doc-qna" }, { "doc-subtitle" }, { "doc-tip" }, { "doc-toc" }, { "document" },
    { "emphasis", ROLE_UNNAMED }, { "feed", 0, .children = "article" }, { "figure" }, { "form" },
    { "generic", ROLE_UNNAMED }, { "graphics-document" }, { "graphics-object" },
    { "graphics-symbol", ROLE_FLAT },
    { "grid", ROLE_WIDGET, GRID, .children = ROWS },
    { "gridcell", CONTROL, GRID_CELL, .parents = "row" },
    { "group", 0, "activedescendant" },
    { "heading", ROLE_NAMED_BY_CONTENT, "level", "level" },
    { "img", ROLE_FLAT }, { "insertion", ROLE_UNNAMED }, { "link", CONTROL | ROLE_LINK, "expanded" },
    { "list", 0, .children = "listitem" },
    { "listbox", FIELD, SELECT "expanded multiselectable readonly required", .children = "option group" },
    { "listitem", 0, IN_SET "level", .parents = "list directory" },
    { "log" }, { "main" }, { "mark" }, { "marquee" }, { "math" },
    { "menu", ROLE_WIDGET, SELECT, .children = MENU_ITEMS },
    { "menubar", ROLE_WIDGET, SELECT, .children = MENU_ITEMS },
    { "menuitem", CONTROL, IN_SET "expanded", .parents = MENUS },
    { "menuitemcheckbox", CHOICE, IN_SET "checked expanded", "checked", MENUS },
    { "menuitemradio", CHOICE, IN_SET "checked expanded", "checked", MENUS },
    { "meter", ROLE_FLAT, RANGE, "valuenow" }, { "navigation" }, { "none", ROLE_UNNAMED }, { "note" },
    { "option", CONTROL | ROLE_FLAT, IN_SET "checked selected", .parents = "listbox group" },
    { "paragraph", ROLE_UNNAMED }, { "progressbar", ROLE_FLAT, RANGE },
    { "radio", CHOICE, IN_SET "checked", "checked" },
    { "radiogroup", ROLE_WIDGET, SELECT "readonly required" },
    { "region" },
    { "row", ROLE_NAMED_BY_CONTENT, IN_SET CELL "activedescendant expanded level selected",
      .parents = "grid rowgroup table treegrid", "cell columnheader gridcell rowheader" },
    { "rowgroup", 0, .parents = "grid table treegrid", "row" },
    { "rowheader", ROLE_NAMED_BY_CONTENT, GRID_CELL "sort", .parents = "row" },
    { "scrollbar", ROLE_WIDGET | ROLE_FLAT, RANGE "orientation", "controls valuenow" },
    { "search" }, { "searchbox", FIELD, TEXT_BOX }, { "sectionfooter" }, { "sectionheader" },
    { "separator", ROLE_FLAT, RANGE "orientation", "valuenow" },
    { "slider", FIELD | ROLE_FLAT, RANGE "orientation readonly", "valuenow" },
    { "spinbutton", FIELD, RANGE "activedescendant readonly required" },
    { "status" }, { "strong", ROLE_UNNAMED }, { "subscript", ROLE_UNNAMED }, { "suggestion" },
    { "superscript", ROLE_UNNAMED },
    { "switch", CHOICE, "checked expanded readonly required", "checked" },
    { "tab", CONTROL | ROLE_FLAT, IN_SET "expanded selected", .parents = "tablist" },
    { "table", 0, "colcount rowcount", .children = ROWS },
    { "tablist", ROLE_WIDGET, SELECT "multiselectable", .children = "tab" },
    { "tabpanel" }, { "term" }, { "textbox", FIELD, TEXT_BOX }, { "time" }, { "timer" },
    { "toolbar", 0, SELECT }, { "tooltip", ROLE_NAMED_BY_CONTENT },
    { "tree", ROLE_WIDGET, SELECT "multiselectable required", .children = "treeitem group" },
    { "treegrid", ROLE_WIDGET, GRID "orientation required", .children = ROWS },
    { "treeitem", CONTROL, IN_SET "checked expanded level selected", .parents = "tree group" },
};

static const struct aria_attribute attributes[] = {
    { "activedescendant" }, { "atomic", true, "true false" },
    { "autocomplete", false, "inline list both none" },
    { "braillelabel", true }, { "brailleroledescription", true }, { "busy", true, "true false" },
    { "checked", false, "true false mixed undefined" },
    { "colcount", false, "#integer" }, { "colindex", false, "#integer" }, { "colindextext" },
    { "colspan", false, "#integer" }, { "controls", true },
    { "current", true, "page step location date time true false" },
    { "describedby", true }, { "description", true }, { "details", true },
    { "disabled", true, "true false" },
    { "dropeffect", true, "copy execute link move none popup" },
    { "errormessage", true },
    { "expanded", false, "true false undefined" },
    { "flowto", true }, { "grabbed", true, "true false undefined" },
    { "haspopup", true, "true false menu listbox tree grid dialog" },
    { "hidden", true, "true false undefined" },
    { "invalid", true, "true false grammar spelling" },
    { "keyshortcuts", true }, { "label", true }, { "labelledby", true }, { "level", false, "#integer" },
    { "live", true, "assertive off polite" }, { "modal", false, "true false" },
    { "multiline", false, "true false" }, { "multiselectable", false, "true false" },
    { "orientation", false, "horizontal vertical undefined" },
    { "owns", true }, { "placeholder" }, { "posinset", false, "#integer" },
    { "pressed", false, "true false mixed undefined" },
    { "readonly", false, "true false" },
    { "relevant", true, "additions all removals text" },
    { "required", false, "true false" }, { "roledescription", true }, { "rowcount", false, "#integer" },
    { "rowindex", false, "#integer" }, { "rowindextext" }, { "rowspan", false, "#integer" },
    { "selected", false, "true false undefined" },
    { "setsize", false, "#integer" },
    { "sort", false, "ascending descending none other" },
    { "valuemax", false, "#number" }, { "valuemin", false, "#number" }, { "valuenow", false, "#number" },
    { "valuetext" },
};

static const struct {
    const char *element, *role;
} element_roles[] = {
    { "article", "article" }, { "aside", "complementary" }, { "b", "generic" }, { "bdi", "generic" },
    { "bdo", "generic" }, { "blockquote", "blockquote" }, { "body", "generic" }, { "button", "button" },
    { "caption", "caption" }, { "code", "code" }, { "data", "generic" }, { "dd", "definition" },
    { "del", "deletion" }, { "details", "group" }, { "dialog", "dialog" }, { "div", "generic" },
    { "dt", "term" }, { "em", "emphasis" }, { "fieldset", "group" }, { "figure", "figure" },
    { "footer", "contentinfo" }, { "form", "form" }, { "h1", "heading" }, { "h2", "heading" },
    { "h3", "heading" }, { "h4", "heading" }, { "h5", "heading" }, { "h6", "heading" },
    { "header", "banner" }, { "hr", "separator" }, { "i", "generic" }, { "ins", "insertion" },
    { "li", "listitem" }, { "main", "main" }, { "math", "math" }, { "menu", "list" }, { "meter", "meter" },
    { "nav", "navigation" }, { "ol", "list" }, { "optgroup", "group" }, { "option", "option" },
    { "output", "status" }, { "p", "paragraph" }, { "pre", "generic" }, { "progress", "progressbar" },
    { "q", "generic" }, { "s", "deletion" }, { "samp", "generic" }, { "search", "search" },
    { "section", "region" }, { "small", "generic" }, { "span", "generic" }, { "strong", "strong" },
    { "sub", "subscript" }, { "sup", "superscript" }, { "table", "table" }, { "tbody", "rowgroup" },
    { "textarea", "textbox" }, { "tfoot", "rowgroup" }, { "thead", "rowgroup" }, { "time", "time" },
    { "tr", "row" }, { "u", "generic" }, { "ul", "list" },
};
/* clang-format on */

/* Each table is sorted, and its rows start with their name. */
static int by_name(const void *name, const void *row)
{
    return strcmp(name, *(const char *const *)row);
}

#define FIND(table, name) bsearch(name, table, ARRAY_SIZE(table), sizeof *(table), by_name)

const struct role *role_named(struct str name)
{
    char lower[32] = { 0 };
    for (size_t i = 0; i < MIN(name.len, sizeof lower - 1); i++)
        lower[i] = to_lower(name.ptr[i]);
    return FIND(roles, equal(lower, "presentation") ? "none" : equal(lower, "image") ? "img" : lower);
}

const struct aria_attribute *aria_attribute_named(const char *name)
{
    return starts_with(name, "aria-") ? FIND(attributes, name + sizeof "aria-" - 1) : NULL;
}

static bool is_token(struct str word, const char *tokens)
{
    for (struct str rest = str_of(tokens), token; str_next_word(&rest, &token);)
        if (str_eq_nocase(word, token))
            return true;
    return false;
}

bool aria_value_valid(const struct aria_attribute *attribute, struct str value)
{
    int64_t integer = 0;
    double real = 0;
    if (!attribute->values)
        return true;
    if (*attribute->values == '#')
        return equal(attribute->values, "#integer") ? str_to_int(value, &integer) : str_to_real(value, &real);
    if (!among(attribute->name, "relevant dropeffect"))
        return is_token(value, attribute->values);
    for (struct str word; str_next_word(&value, &word);)
        if (!is_token(word, attribute->values))
            return false;
    return true;
}

const struct role *role_explicit(const struct node *node)
{
    const struct role *role = NULL;
    for (struct str rest = str_of(node_attribute(node, "role")), word; !role && str_next_word(&rest, &word);)
        role = role_named(word);
    return role;
}

static const struct {
    const char *type, *role;
} input_roles[] = {
    { "button", "button" },
    { "checkbox", "checkbox" },
    { "color" },
    { "date" },
    { "datetime-local" },
    { "email", "textbox" },
    { "file" },
    { "hidden" },
    { "image", "button" },
    { "month" },
    { "number", "spinbutton" },
    { "password" },
    { "radio", "radio" },
    { "range", "slider" },
    { "reset", "button" },
    { "search", "searchbox" },
    { "submit", "button" },
    { "tel", "textbox" },
    { "text", "textbox" },
    { "time" },
    { "url", "textbox" },
    { "week" },
};

const char *input_type(const struct node *node)
{
    for (size_t i = 0; i < ARRAY_SIZE(input_roles); i++)
        if (str_eq_nocase(str_of(node_attribute(node, "type")), str_of(input_roles[i].type)))
            return input_roles[i].type;
    return "text";
}

static const char *input_role(const struct node *node)
{
    const __typeof__(*input_roles) *row = FIND(input_roles, input_type(node));
    return row->role && ends_with(row->role, "box") && node_attribute(node, "list") ? "combobox" : row->role;
}

static const char *implicit_name(const struct node *node)
{
    const char *alt = NULL;
    switch (node->tag) {
    case TAG_A:
    case TAG_AREA:
        return node_attribute(node, "href") || node_attribute(node, "xlink:href") ? "link" : "generic";
    case TAG_IMG:
        return (alt = node_attribute(node, "alt")) && !*alt ? "none" : "img";
    case TAG_INPUT:
        return input_role(node);
    case TAG_SELECT:
        return node_attribute(node, "multiple") || node_attribute(node, "size") ? "listbox" : "combobox";
    case TAG_TH:
        return starts_with(node_attribute(node, "scope"), "row") ? "rowheader" : "columnheader";
    case TAG_TD: {
        const struct node *table = node_closest(node, TAG_TABLE);
        return table && role_is(role_explicit(table), "grid treegrid") ? "gridcell" : "cell";
    }
    default:
        break;
    }
    const __typeof__(*element_roles) *row = FIND(element_roles, node->name);
    return row ? row->role : NULL;
}

const struct role *role_implicit(const struct node *node)
{
    const char *name = implicit_name(node);
    return name ? FIND(roles, name) : NULL;
}
