#include "tools/lint/css/cascade.h"

#include "base/buf.h"
#include "tools/lint/css/sketch.h"

#define MAX_SUBSTITUTIONS 32
#define MAX_VALUE_BYTES (4 * KIB)
#define UNLAYERED 0xffffU

/* What browsers declare, as far as the checks can tell it. */
static const char browser_style[] =
    "[hidden],head,script,style,template,title,meta,link,datalist,noscript,noembed,noframes,param,rp,"
    "input[type=hidden],dialog:not([open]),[popover],audio:not([controls]){display:none}"
    "h1,h2,h3,h4,h5,h6,b,strong,th{font-weight:bold}h1{font-size:2em}h2{font-size:1.5em}"
    "h3{font-size:1.17em}h5,small,sub,sup{font-size:.83em}h6{font-size:.67em}a:link{color:#00e}"
    "button{color:#000;background:#efefef;font-size:13.333px}mark{color:#000;background:#ff0}";

struct variables {
    struct map own;
    const struct variables *inherited;
};

/* A rule's declarations are read when it first matches, which most rules never do. */
struct lazy_rule {
    struct str body;
    struct declarations declarations;
    bool read;
};

struct entry {
    struct sketch needs;
    const struct selector *selector;
    struct lazy_rule *rule;
    uint64_t rank; /* the layer, then specificity */
    size_t order;
    const struct entry *next;
};

struct cascade {
    struct arena *arena;
    struct map index[TEST_CLASS + 1]; /* entries by the tag, id or class that their subject needs */
    const struct entry *general;
    size_t entry_count;
    int64_t steps;
    struct sketch *sketches; /* by node index */
    VEC(const struct entry *) matched;
};

static void add_entry(struct cascade *cascade, const struct selector *selector, struct lazy_rule *rule,
                      uint64_t layer)
{
    struct entry *entry = ARENA_NEW(cascade->arena, struct entry);
    *entry = (struct entry){ .needs = sketch_of_selector(selector),
                             .selector = selector,
                             .rule = rule,
                             .rank = layer << 32 | selector->specificity,
                             .order = cascade->entry_count++ };
    const struct selector_test *key = NULL;
    VEC_EACH (test, &selector->tests)
        if (test->kind <= TEST_CLASS && (!key || key->kind == TEST_TAG))
            key = test;
    if (key) {
        struct map_entry *slot = map_entry(&cascade->index[key->kind], str_of(key->name));
        entry->next = slot->value;
        slot->value = entry;
    } else {
        entry->next = cascade->general;
        cascade->general = entry;
    }
}

static void index_rules(struct cascade *cascade, const struct stylesheet *sheet, bool of_browser)
{
    VEC_EACH (rule, &sheet->rules) {
        struct lazy_rule *lazy = ARENA_NEW(cascade->arena, struct lazy_rule);
        lazy->body = rule->body;
        for (struct str rest = rule->selectors, text; rule->applies && css_next(&rest, ",", &text);) {
            const struct selector *selector = selector_parse(cascade->arena, text, 0);
            if (selector)
                add_entry(cascade, selector, lazy, of_browser ? 0 : rule->layer ? rule->layer : UNLAYERED);
        }
    }
}

static void try_entries(struct cascade *cascade, const struct entry *entry, const struct node *node)
{
    for (; entry; entry = entry->next) {
        cascade->steps--;
        if (!sketch_may_match(&entry->needs, &cascade->sketches[node->index]) ||
            !selector_matches(entry->selector, node, &cascade->steps))
            continue;
        if (!entry->rule->read)
            entry->rule->declarations = css_declarations(cascade->arena, entry->rule->body);
        entry->rule->read = true;
        if (entry->rule->declarations.count)
            VEC_PUSH(cascade->arena, &cascade->matched, entry);
    }
}

static int by_rank(const void *left, const void *right)
{
    const struct entry *a = *(const struct entry *const *)left, *b = *(const struct entry *const *)right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->order > b->order) - (a->order < b->order);
}

static void match_rules(struct cascade *cascade, const struct node *node)
{
    const struct sketch *parent = node->parent ? &cascade->sketches[node->parent->index] : NULL;
    cascade->sketches[node->index] = sketch_of_element(node, parent);
    cascade->matched.count = 0;
    try_entries(cascade, cascade->general, node);
    try_entries(cascade, map_get(&cascade->index[TEST_TAG], str_of(node->name)), node);
    try_entries(cascade, map_get(&cascade->index[TEST_ID], str_of(node_attribute(node, "id"))), node);
    for (struct str rest = str_of(node_attribute(node, "class")), word; str_next_word(&rest, &word);)
        try_entries(cascade, map_get(&cascade->index[TEST_CLASS], word), node);
    VEC_SORT(&cascade->matched, by_rank);
}

static void apply(struct computed *style, struct variables *variables,
                  const struct declarations *declarations)
{
    VEC_EACH (declaration, declarations) {
        if (declaration->property == CSS_VARIABLE) {
            map_entry(&variables->own, declaration->name)->value = declaration;
            continue;
        }
        const struct declaration **winner = &style->values[declaration->property];
        if (!*winner || declaration->important || !(*winner)->important)
            *winner = declaration;
    }
}

static void apply_generated(struct computed *style, const struct declarations *declarations)
{
    VEC_EACH (declaration, declarations) {
        if (declaration->property == CSS_CONTENT && is_one_of(*declaration->value.ptr, "\"'") &&
            declaration->value.len > 2)
            style->generated = css_unquote(declaration->value);
        style->has_painted_layer |= declaration->property == CSS_POSITION;
    }
}

static struct str variable_value(const struct variables *variables, struct str name, struct str fallback)
{
    for (; variables; variables = variables->inherited) {
        const struct declaration *found = map_get(&variables->own, name);
        if (found)
            return found->value;
    }
    return fallback;
}

static const struct declaration *substitute(struct arena *arena, const struct declaration *given,
                                            const struct variables *variables)
{
    struct declaration *filled = ARENA_NEW(arena, struct declaration);
    *filled = *given;
    for (int round = 0; round < MAX_SUBSTITUTIONS && filled->value.len < MAX_VALUE_BYTES; round++) {
        size_t start = str_find(filled->value, STR("var("));
        if (start == STR_NOT_FOUND)
            break;
        struct str inside = css_arguments(str_from(filled->value, start)), fallback = inside, name = { 0 };
        css_next(&fallback, ",", &name);
        struct str before = str_slice(filled->value, 0, start),
                   after = str_from(filled->value, start + sizeof "var(" + inside.len);
        struct str value = variable_value(variables, name, str_trim(fallback));
        filled->value =
            !before.len && !after.len
                ? value
                : str_of(format(arena, "%.*s%.*s%.*s", STR_ARG(before), STR_ARG(value), STR_ARG(after)));
    }
    return filled;
}

static void inherit(struct arena *arena, struct computed *style, const struct computed *parent)
{
    bool sets_size = style->values[CSS_FONT_SIZE] && !css_is(style, CSS_FONT_SIZE, "inherit");
    for (enum property property = 0; property < CSS_COUNT; property++) {
        if (style->values[property] && str_contains(css_value(style, property), STR("var(")))
            style->values[property] = substitute(arena, style->values[property], style->variables);
        bool unset =
            !style->values[property] || css_is(style, property, "unset") || css_is(style, property, "revert");
        if (unset || css_is(style, property, "inherit"))
            style->values[property] = !unset || property < CSS_DISPLAY ? parent->values[property] : NULL;
    }
    style->font_pixels = parent->font_pixels;
    if (sets_size && !css_length(css_value(style, CSS_FONT_SIZE), parent->font_pixels, &style->font_pixels))
        style->font_pixels = 0;
}

/* Old attributes that browsers still read as style. */
static struct declarations presentation_hints(struct arena *arena, const struct node *node)
{
    const char *background = node_attribute(node, "bgcolor");
    const char *colour = node->tag == TAG_BODY       ? node_attribute(node, "text")
                         : equal(node->name, "font") ? node_attribute(node, "color")
                                                     : NULL;
    if (!background && !colour)
        return (struct declarations){ 0 };
    return css_declarations(arena, str_of(format(arena, "background-color:%s;color:%s",
                                                 background ? background : "", colour ? colour : "")));
}

static const struct computed *compute(struct cascade *cascade, const struct node *node,
                                      const struct computed *parent)
{
    struct arena *arena = cascade->arena;
    struct computed *style = ARENA_NEW(arena, struct computed);
    struct variables variables = { { arena }, parent->variables };
    struct declarations hints = presentation_hints(arena, node),
                        own = css_declarations(arena, str_of(node_attribute(node, "style")));
    apply(style, &variables, &hints);
    match_rules(cascade, node);
    VEC_EACH (matched, &cascade->matched) {
        const struct entry *entry = *matched;
        if (entry->selector->generated)
            apply_generated(style, &entry->rule->declarations);
        else
            apply(style, &variables, &entry->rule->declarations);
    }
    VEC_EACH (declaration, &own)
        declaration->in_attribute = true;
    apply(style, &variables, &own);
    style->variables = variables.own.entries.count
                           ? memcpy(ARENA_NEW(arena, struct variables), &variables, sizeof variables)
                           : parent->variables;
    inherit(arena, style, parent);
    return style;
}

bool css_cascade(const struct stylesheet *sheet, const struct document *document,
                 const struct computed ***styles, struct err *err)
{
    static const struct computed initial = { .font_pixels = 16 };
    struct arena *arena = sheet->arena;
    struct cascade cascade = { .arena = arena,
                               .index = { { arena }, { arena }, { arena } },
                               .steps = CSS_MAX_STEPS,
                               .sketches = ARENA_ARRAY(arena, struct sketch, document->nodes.count) };
    struct stylesheet browser = { arena };
    css_parse(&browser, str_of(browser_style), NULL, 0, true);
    index_rules(&cascade, &browser, true);
    index_rules(&cascade, sheet, false);
    *styles = ARENA_ARRAY(arena, const struct computed *, document->nodes.count);
    NODE_EACH (node, document->root) {
        const struct computed *parent = node->parent ? (*styles)[node->parent->index] : &initial;
        (*styles)[node->index] = node->tag == TAG_TEXT ? parent : compute(&cascade, node, parent);
        if (cascade.steps < 0)
            return fail(err, ERR_TOO_LARGE, "its selectors take more than %d steps to match", CSS_MAX_STEPS);
    }
    return true;
}
