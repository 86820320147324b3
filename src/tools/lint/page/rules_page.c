/* The page's title, languages, zoom and refresh, and the purpose of its fields. */
#include <math.h>

#include "base/system/embedded.h"
#include "tools/lint/page/audit.h"

#define TWENTY_HOURS 72000

extern const struct embedded_file language_subtags[];

static bool is_language(struct str tag)
{
    struct str code = { 0 };
    if (!str_next(&tag, '-', &code) || code.len < 2 || code.len > 3 || !is_alpha(code.ptr[code.len - 1]))
        return false;
    const char key[] = { ' ', to_lower(code.ptr[0]), to_lower(code.ptr[1]), ':', 0 };
    const char *entry = strstr(language_subtags[0].content.ptr, key);
    return entry && memchr(entry + 4, code.len == 2 ? '.' : to_lower(code.ptr[2]), strcspn(entry + 4, " \n"));
}

static bool has_text_in_its_language(const struct audit *audit, const struct node *node)
{
    if (is_exposed(audit, node) &&
        (attribute_text(node, "alt").len || attribute_text(node, "aria-label").len))
        return true;
    CHILD_EACH (child, node) {
        if (child->tag == TAG_TEXT
                ? !facts_of(audit, child)->unrendered && !is_blank(child->text)
                : !str_of(node_attribute(child, "lang")).len && has_text_in_its_language(audit, child))
            return true;
    }
    return false;
}

void check_language(const struct audit *audit, const struct node *node)
{
    static const char fix[] = "Use a language tag such as lang=\"en\" or lang=\"pt-BR\".";
    const char *tag = node_attribute(node, "lang");
    if (!node->parent && !str_trim(str_of(tag)).len)
        audit_fail(audit, ACT_RULE("b5c3f8", "3.1.1", 1, "html_lang", fix), node, "<html> has no lang");
    else if (!tag || !*tag || is_language(str_trim(str_of(tag))))
        return;
    else if (!node->parent)
        audit_fail(audit, ACT_RULE("bf051a", "3.1.1", 1, "html_lang_valid", fix), node,
                   "\"%s\" is not a language", tag);
    else if (has_text_in_its_language(audit, node))
        audit_fail(audit, ACT_RULE("de46e4", "3.1.2", 2, "lang_valid", fix), node, "\"%s\" is not a language",
                   tag);
}

static bool limits_zoom(struct str name, struct str value)
{
    double number = 0;
    struct str unit;
    bool numeric = css_number(value, &number, &unit);
    if (str_starts_nocase(value, STR("device-")))
        return false;
    if (str_eq_nocase(name, STR("maximum-scale")))
        return !numeric || (number >= 0 && number < 2);
    return str_eq_nocase(name, STR("user-scalable")) &&
           (numeric ? fabs(number) < 1 : !str_eq_nocase(value, STR("yes")));
}

static void check_viewport(const struct audit *audit, const struct node *node)
{
    struct str name = { 0 };
    for (struct str rest = attribute_text(node, "content"), word; css_next(&rest, ",;= \t\n", &word);
         name = word)
        if (limits_zoom(name, word)) {
            audit_fail(
                audit,
                ACT_RULE("b4f0c3", "1.4.4", 2, "viewport_zoom", "Remove user-scalable and maximum-scale."),
                node, "%.*s=%.*s keeps users from zooming", STR_ARG(name), STR_ARG(word));
            return;
        }
}

/* False if browsers ignore it, so that a later one counts. */
static bool check_refresh(const struct audit *audit, const struct node *node)
{
    static const char fix[] = "Redirect on the server, or let the user choose when to go on.";
    const char *content = attribute_text(node, "content").ptr;
    if (!content || !is_digit(*content) || !strchr(";, \t\n", content[strspn(content, "0123456789.")]))
        return false;
    long long seconds = strtoll(content, NULL, 10);
    if (seconds && seconds <= TWENTY_HOURS)
        audit_fail(audit, ACT_RULE("bc659a", "2.2.1", 1, "refresh_delay", fix), node,
                   "the page refreshes after %lld s", seconds);
    if (seconds)
        audit_fail(audit, ACT_RULE("bisz58", "2.2.4", 3, "refresh_any_delay", fix), node,
                   "the page refreshes after %lld s", seconds);
    return true;
}

void check_document(const struct audit *audit)
{
    const struct node *root = audit->page->document.root, *title = NULL;
    bool refreshes = false;
    NODE_EACH (node, root) {
        if (!title && node->tag == TAG_TITLE && node->space == SPACE_HTML &&
            !node_closest(node, TAG_TEMPLATE))
            title = node;
        if (node->tag != TAG_META || node_closest(node, TAG_NOSCRIPT))
            continue;
        if (attribute_is(node, "name", "viewport"))
            check_viewport(audit, node);
        if (!refreshes && attribute_is(node, "http-equiv", "refresh"))
            refreshes = check_refresh(audit, node);
    }
    if (!title || !has_own_text(title))
        audit_fail(audit,
                   ACT_RULE("2779a5", "2.4.2", 1, "page_title", "Add a <title> that says what the page is."),
                   title ? title : root, "the page has no title");
}

/* The grammar of HTML's autofill detail tokens. */
static bool is_autofill(struct arena *arena, struct str value)
{
    static const char contact[] = "tel tel-country-code tel-national tel-area-code tel-local "
                                  "tel-local-prefix tel-local-suffix tel-extension email impp";
    static const char other[] =
        "name honorific-prefix given-name additional-name family-name honorific-suffix nickname username "
        "new-password current-password one-time-code organization-title organization street-address "
        "address-line1 address-line2 address-line3 address-level1 address-level2 address-level3 "
        "address-level4 country country-name postal-code cc-name cc-given-name cc-additional-name "
        "cc-family-name cc-number cc-exp cc-exp-month cc-exp-year cc-csc cc-type transaction-currency "
        "transaction-amount language bday bday-day bday-month bday-year sex url photo";
    const char *words[8] = { 0 }, **at = words;
    size_t count = 0;
    for (struct str word; count < ARRAY_SIZE(words) - 1 && str_next_word(&value, &word);)
        words[count++] = str_lower(arena, word);
    at += starts_with(*at, "section-");
    at += equal(*at, "shipping") || equal(*at, "billing");
    bool of_contact = *at && among(*at, "home work mobile fax pager");
    at += of_contact;
    if (!*at || !(among(*at, contact) || (!of_contact && among(*at, other))))
        return false;
    return !at[1] || (equal(at[1], "webauthn") && !at[2]);
}

void check_autocomplete(const struct audit *audit, const struct node *node)
{
    const struct facts *facts = facts_of(audit, node);
    if (node->tag != TAG_INPUT && node->tag != TAG_SELECT && node->tag != TAG_TEXTAREA)
        return;
    struct str value = attribute_text(node, "autocomplete");
    bool unused = facts->unrendered || (facts->aria_hidden && facts->off_screen) || facts->disabled ||
                  attribute_is(node, "aria-disabled", "true") ||
                  (!facts->tabbable && facts->stated && !role_has(facts->stated, ROLE_WIDGET));
    if (!value.len || unused || attribute_is(node, "autocomplete", "on") ||
        attribute_is(node, "autocomplete", "off") ||
        among(input_type(node), "button checkbox file image radio reset submit"))
        return;
    if (!is_autofill(audit->arena, value))
        audit_fail(audit,
                   ACT_RULE("73f2c2", "1.3.5", 2, "autocomplete_valid",
                            "Use one of HTML's autofill names, such as email or postal-code."),
                   node, "\"%.*s\" is not an autocomplete value", STR_ARG(value));
}
