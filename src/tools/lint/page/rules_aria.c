/* Roles, states, the structure that roles need, and focus. */
#include "tools/lint/page/audit.h"

#define MAX_OWNER_HOPS 500 /* aria-owns can form a ring */

static bool is_permitted(const struct facts *facts, const struct node *node, const char *name)
{
    const struct role *role = facts->role;
    if (!role && node->tag == TAG_INPUT)
        role = role_named(STR("textbox"));
    else if (!role && node->tag == TAG_SUMMARY)
        role = role_named(STR("button"));
    else if (!role && (node->tag == TAG_AUDIO || node->tag == TAG_VIDEO))
        role = role_named(STR("application"));
    return role && role->supported && among(name, role->supported);
}

static bool is_prohibited(const struct role *role, const char *name)
{
    return (role_has(role, ROLE_UNNAMED) && among(name, "label labelledby braillelabel")) ||
           (role_is(role, "generic") && among(name, "roledescription brailleroledescription"));
}

static void check_attribute(const struct audit *audit, const struct node *node, const struct attribute *given)
{
    const struct facts *facts = facts_of(audit, node);
    const struct aria_attribute *known = aria_attribute_named(given->name);
    struct str value = str_trim(str_of(given->value));
    if (!known) {
        audit_fail(
            audit,
            ACT_RULE("5f99a7", "4.1.2", 1, "aria_attribute_known", "Correct its spelling, or remove it."),
            node, "%s is not an ARIA attribute", given->name);
        return;
    }
    if (value.len && !aria_value_valid(known, value))
        audit_fail(
            audit,
            ACT_RULE("6a7281", "4.1.2", 1, "aria_value_valid", "Use a value that the attribute takes."), node,
            "%s is \"%s\"; it takes: %s", given->name, given->value, known->values + (*known->values == '#'));
    if (!is_exposed(audit, node))
        return;
    const char *role = facts->role ? facts->role->name : "none";
    if (!known->global && !is_permitted(facts, node, known->name))
        audit_fail(audit,
                   ACT_RULE("5c01ea", "4.1.2", 1, "aria_permitted",
                            "Remove it, or give the element a role that has this state."),
                   node, "the role %s of <%s> has no %s", role, node->name, given->name);
    else if (value.len && is_prohibited(facts->role, known->name))
        audit_fail(audit,
                   ACT_RULE("kb1m8s", "4.1.2", 1, "aria_prohibited",
                            "Remove it, or give the element a role that can be named."),
                   node, "%s is not allowed on <%s> with the role %s", given->name, node->name, role);
}

static void check_required_states(const struct audit *audit, const struct node *node, const struct role *role)
{
    const char *required = role->required;
    if (role_is(role, "separator") && !facts_of(audit, node)->focusable)
        return;
    if (node->tag == TAG_INPUT && among(input_type(node), "checkbox radio range"))
        return;
    if (role_is(role, "combobox") && attribute_is(node, "aria-expanded", "true"))
        required = "controls";
    for (struct str rest = str_of(required), state; str_next_word(&rest, &state);) {
        const char *name = format(audit->arena, "aria-%.*s", STR_ARG(state));
        if (!attribute_text(node, name).len)
            audit_fail(audit,
                       ACT_RULE("4e8ab6", "4.1.2", 1, "aria_required_state",
                                "Add the attribute, or use the native element."),
                       node, "the role %s needs %s", role->name, name);
    }
}

/* Whether browsers leave it out of the accessibility tree, and lift its children. */
static bool is_wrapper(const struct facts *facts)
{
    return (!facts->role || role_is(facts->role, "none generic")) && !facts->has_global_aria &&
           !facts->focusable;
}

static const struct node *tree_parent(const struct audit *audit, const struct node *node)
{
    for (int hops = 0; hops < MAX_OWNER_HOPS; hops++) {
        node = facts_of(audit, node)->owner ? facts_of(audit, node)->owner : node->parent;
        if (!node || !is_wrapper(facts_of(audit, node)))
            return node;
    }
    return NULL;
}

static const struct node *stray_child(const struct audit *audit, const struct node *parent,
                                      const char *allowed)
{
    CHILD_EACH (child, parent) {
        const struct facts *facts = facts_of(audit, child);
        const struct node *stray = NULL;
        if (!is_exposed(audit, child) || (facts->owner && facts->owner != parent))
            continue;
        if (child->tag == TAG_TEXT)
            stray = is_blank(child->text) ? NULL : parent;
        else if (is_wrapper(facts))
            stray = !child->first_child && role_is(facts->role, "generic") && parent->tag != TAG_DIV &&
                            !facts_of(audit, parent)->stated
                        ? child
                        : stray_child(audit, child, allowed);
        else if (!role_is(facts->role, allowed))
            stray = child;
        else if (role_is(facts->role, "group"))
            stray = stray_child(audit, child, allowed);
        if (stray)
            return stray;
    }
    return NULL;
}

static void check_children(const struct audit *audit, const struct node *node, const struct role *role)
{
    const struct node *stray = stray_child(audit, node, role->children);
    for (struct str rest = attribute_text(node, "aria-owns"), id; !stray && str_next_word(&rest, &id);) {
        const struct node *owned = map_get(&audit->ids, id);
        if (owned && is_exposed(audit, owned) && !is_wrapper(facts_of(audit, owned)) &&
            !role_is(facts_of(audit, owned)->role, role->children))
            stray = owned;
    }
    for (const struct node *above = node; stray && above; above = above->parent)
        if (attribute_is(above, "aria-busy", "true"))
            return;
    if (stray)
        audit_fail(audit,
                   ACT_RULE("bc4a75", "1.3.1", 1, "aria_owned_elements",
                            "Move the other content out, or give it one of those roles."),
                   node, "the role %s may hold only: %s; see <%s> on line %u", role->name, role->children,
                   stray->name, stray->line);
}

static bool is_marked_as_decoration(const struct facts *facts, const struct node *node)
{
    if (facts->stated)
        return role_is(facts->stated, "none");
    return node->tag == TAG_IMG && role_is(role_implicit(node), "none");
}

static void check_role(const struct audit *audit, const struct node *node)
{
    const struct facts *facts = facts_of(audit, node);
    const struct role *role = facts->role;
    if (!facts->stated && attribute_text(node, "role").len)
        audit_fail(audit, ACT_RULE("674b10", "4.1.2", 1, "role_valid", "Correct its spelling, or remove it."),
                   node, "\"%s\" is not a role", node_attribute(node, "role"));
    if (is_marked_as_decoration(facts, node) && !role_is(role, "none"))
        audit_fail(audit,
                   ACT_RULE("46ca7f", NULL, 1, "decorative_exposed",
                            "Remove its tabindex and ARIA attributes, or do not mark it as decoration."),
                   node, "<%s> is marked as decoration but is still exposed", node->name);
    if (!role)
        return;
    if (role->children && (facts->stated || role_is(role, "list")))
        check_children(audit, node, role);
    if (role != facts->stated || role == role_implicit(node))
        return;
    check_required_states(audit, node, role);
    const struct node *parent = role->parents ? tree_parent(audit, node) : NULL;
    if (role->parents && !(parent && role_is(facts_of(audit, parent)->role, role->parents)))
        audit_fail(
            audit,
            ACT_RULE("ff89c9", "1.3.1", 1, "aria_context", "Put it directly in an element with such a role."),
            node, "the role %s belongs in one of: %s", role->name, role->parents);
}

/* A focus trap's sentinel hands the focus on at once, by script. */
static bool may_pass_focus_on(const struct audit *audit, const struct node *node)
{
    struct str id = attribute_text(node, "id");
    return node_attribute(node, "onfocus") || (id.len && map_find(&audit->focus_listeners, id));
}

static void check_frame_focus(const struct audit *audit, const struct node *node)
{
    const struct facts *facts = facts_of(audit, node);
    struct document inner;
    if (!has_negative_tabindex(node) || !is_visible(audit, node) || facts->inert ||
        attribute_is(node, "width", "1") || attribute_is(node, "width", "0"))
        return;
    if (!node_attribute(node, "srcdoc") ||
        !html_parse(audit->arena, attribute_text(node, "srcdoc"), 0, &inner, NULL)) {
        audit_cannot_tell(audit, "akn7bn: whether a frame with a negative tabindex holds controls");
        return;
    }
    NODE_EACH (control, inner.body)
        if (is_natively_focusable(control) && !has_negative_tabindex(control) &&
            !node_attribute(control, "disabled") && !node_attribute(control, "hidden")) {
            audit_fail(audit,
                       ACT_RULE("akn7bn", "2.1.1", 1, "iframe_tab_order", "Remove the frame's tabindex."),
                       node, "the keyboard cannot reach the <%s> in this frame", control->name);
            return;
        }
}

static void check_focus(const struct audit *audit, const struct node *node)
{
    const struct facts *facts = facts_of(audit, node);
    const struct node *stop = facts->tabbable ? node : facts->tab_stop_below;
    if (facts->tab_stop_below && role_has(facts->role, ROLE_FLAT))
        audit_fail(audit, ACT_RULE("307n5z", "4.1.2", 1, "nested_control", "Move the inner control out."),
                   node, "the role %s hides the <%s> in it from screen readers", facts->role->name,
                   facts->tab_stop_below->name);
    if (node->tag == TAG_IFRAME)
        check_frame_focus(audit, node);
    if (!stop || !attribute_is(node, "aria-hidden", "true"))
        return;
    if (audit->page->sheet.incomplete || may_pass_focus_on(audit, stop))
        audit_cannot_tell(audit,
                          "6cfa84: whether a script or unread style keeps the focus out of hidden content");
    else
        audit_fail(audit,
                   ACT_RULE("6cfa84", "4.1.2", 1, "hidden_focusable",
                            "Use inert instead, or take the control out of the tab order."),
                   node, "aria-hidden hides a <%s> that still takes the focus", stop->name);
}

void check_aria(const struct audit *audit, const struct node *node)
{
    for (uint32_t i = 0; i < node->attribute_count; i++)
        if (starts_with(node->attributes[i].name, "aria-"))
            check_attribute(audit, node, &node->attributes[i]);
    if (is_exposed(audit, node))
        check_role(audit, node);
    check_focus(audit, node);
}
