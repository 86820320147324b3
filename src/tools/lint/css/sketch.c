#include "tools/lint/css/sketch.h"

static void add_name(struct name_bits *bits, struct str name)
{
    uint64_t hash = hash_bytes(name);
    for (int probe = 0; probe < 2; probe++, hash >>= 16)
        bits->words[hash / 64 % SKETCH_WORDS] |= (uint64_t)1 << hash % 64;
}

struct sketch sketch_of_element(const struct node *node, const struct sketch *parent)
{
    struct sketch sketch = { 0 };
    for (size_t i = 0; parent && i < SKETCH_WORDS; i++)
        sketch.of_ancestors.words[i] = parent->of_ancestors.words[i] | parent->own.words[i];
    add_name(&sketch.own, str_of(node->name));
    for (uint32_t i = 0; i < node->attribute_count; i++)
        add_name(&sketch.own, str_of(node->attributes[i].name));
    if (node_attribute(node, "id"))
        add_name(&sketch.own, str_of(node_attribute(node, "id")));
    for (struct str rest = str_of(node_attribute(node, "class")), word; str_next_word(&rest, &word);)
        add_name(&sketch.own, word);
    return sketch;
}

static void add_tests(struct name_bits *bits, const struct selector *compound)
{
    VEC_EACH (test, &compound->tests)
        if (test->kind <= TEST_ATTRIBUTE)
            add_name(bits, str_of(test->name));
}

struct sketch sketch_of_selector(const struct selector *selector)
{
    struct sketch sketch = { 0 };
    add_tests(&sketch.own, selector);
    for (; selector->left; selector = selector->left)
        if (is_one_of(selector->combinator, " >"))
            add_tests(&sketch.of_ancestors, selector->left);
    return sketch;
}
