/* The one user of gumbo. */
#include <gumbo.h>
#include <setjmp.h>

#include "base/system/clock.h"
#include "base/text/text.h"
#include "formats/html/dom.h"
#include "formats/html/scan.h"
#include "formats/html/skeleton.h"

#define SIZE_STEP sizeof(size_t)
#define SIZE_CLASSES 32
#define ALLOCATIONS_PER_CHECK 1024

/* Gumbo frees small buffers by the million. Reusing them keeps a parse within the processor's cache. */
struct pool {
    struct arena arena;
    void *freed[SIZE_CLASSES];
    size_t allocations, bytes;
    int64_t deadline_ms;
    jmp_buf give_up;
};

static void *pool_take(void *context, size_t size)
{
    struct pool *pool = context;
    size_t steps = MAX((size + SIZE_STEP - 1) / SIZE_STEP, 1);
    if (++pool->allocations % ALLOCATIONS_PER_CHECK == 0 &&
        (pool->bytes > HTML_MAX_PARSE_BYTES || clock_steady_ms() > pool->deadline_ms))
        longjmp(pool->give_up, 1); /* NOLINT(cert-err52-cpp): gumbo has no other way to stop */
    if (steps < SIZE_CLASSES && pool->freed[steps]) {
        void *reused = pool->freed[steps];
        pool->freed[steps] = *(void **)reused;
        return reused;
    }
    pool->bytes += size;
    size_t *header = arena_bytes(&pool->arena, (steps + 1) * SIZE_STEP);
    *header = steps;
    return header + 1;
}

static void pool_give(void *context, void *memory)
{
    struct pool *pool = context;
    size_t steps = memory ? ((size_t *)memory)[-1] : SIZE_CLASSES;
    if (steps < SIZE_CLASSES) {
        *(void **)memory = pool->freed[steps];
        pool->freed[steps] = memory;
    }
}

static GumboOutput *run_gumbo(struct pool *pool, struct str text)
{
    if (setjmp(pool->give_up)) /* NOLINT(cert-err52-cpp) */
        return NULL;
    GumboOptions options = kGumboDefaultOptions;
    options.allocator = pool_take;
    options.deallocator = pool_give;
    options.userdata = pool;
    options.max_errors = 0;
    options.tab_stop = 1;
    return gumbo_parse_with_options(&options, text.ptr, text.len);
}

static void copy_name(struct arena *arena, const GumboElement *element, struct node *node)
{
    node->name = gumbo_normalized_tagname(element->tag);
    if (element->tag == GUMBO_TAG_UNKNOWN) {
        struct str source = { element->original_tag.data, element->original_tag.length };
        struct scanned scanned;
        while (scan_tag(&source, &scanned) && !scanned.name.len)
            continue;
        node->name = str_lower(arena, scanned.name);
    }
    node->tag = tag_named(str_of(node->name));
    node->space = element->tag_namespace == GUMBO_NAMESPACE_SVG      ? SPACE_SVG
                  : element->tag_namespace == GUMBO_NAMESPACE_MATHML ? SPACE_MATHML
                                                                     : SPACE_HTML;
}

static void copy_attributes(struct arena *arena, const GumboElement *element, struct node *node)
{
    struct attribute *attributes = ARENA_ARRAY(arena, struct attribute, element->attributes.length);
    for (unsigned i = 0; i < element->attributes.length; i++) {
        const GumboAttribute *from = element->attributes.data[i];
        attributes[i].name =
            from->attr_namespace == GUMBO_ATTR_NAMESPACE_NONE
                ? str_dup(arena, str_of(from->name))
                : str_lower(arena, (struct str){ from->original_name.data, from->original_name.length });
        attributes[i].value = str_dup(arena, str_of(from->value));
    }
    node->attributes = attributes;
    node->attribute_count = element->attributes.length;
}

static bool is_element(const GumboNode *from)
{
    return from->type == GUMBO_NODE_ELEMENT || from->type == GUMBO_NODE_TEMPLATE;
}

static struct node *copy_node(struct arena *arena, struct skeleton *skeleton, const GumboNode *from)
{
    struct node *node = ARENA_NEW(arena, struct node);
    if (!is_element(from)) {
        node->name = "";
        node->text = skeleton_text(arena, skeleton, from->v.text.text);
        return node;
    }
    const GumboElement *element = &from->v.element;
    const struct bone *bone = skeleton_bone(skeleton, element->start_pos.offset);
    bool is_written = element->original_tag.length && bone->offset == element->start_pos.offset;
    node->line = bone->line;
    node->column = bone->column;
    copy_name(arena, element, node);
    if (is_written && bone->attribute_count) {
        node->attributes = bone->attributes;
        node->attribute_count = bone->attribute_count;
    } else {
        copy_attributes(arena, element, node);
    }
    return node;
}

/* Without recursion, since gumbo's tree may be far deeper than ours. */
static void copy_tree(struct arena *arena, struct skeleton *skeleton, const GumboNode *root,
                      struct document *document)
{
    struct frame {
        const GumboVector *children;
        unsigned next;
        struct node *parent;
    };
    VEC(struct frame) stack = { 0 };
    document->root = copy_node(arena, skeleton, root);
    document_attach(arena, document, NULL, document->root);
    VEC_PUSH(arena, &stack, (struct frame){ &root->v.element.children, 0, document->root });
    for (struct frame *top; (top = VEC_LAST(&stack));) {
        if (top->next == top->children->length) {
            top->parent->end = (uint32_t)document->nodes.count;
            stack.count--;
            continue;
        }
        const GumboNode *from = top->children->data[top->next++];
        if (from->type == GUMBO_NODE_COMMENT)
            continue;
        struct node *node = copy_node(arena, skeleton, from);
        document_attach(arena, document, top->parent, node);
        if (is_element(from))
            VEC_PUSH(arena, &stack,
                     (struct frame){ &from->v.element.children, 0,
                                     stack.count < HTML_MAX_DEPTH ? node : top->parent });
    }
}

bool html_parse(struct arena *arena, struct str text, unsigned flags, struct document *document,
                struct err *err)
{
    if (text.len > HTML_MAX_BYTES)
        return fail(err, ERR_TOO_LARGE, "the page is larger than %s", text_bytes(arena, HTML_MAX_BYTES));
    struct pool pool = { .deadline_ms = clock_steady_ms() + HTML_MAX_PARSE_MS };
    struct skeleton skeleton = skeleton_of(arena, &pool.arena, text, flags);
    bool too_deep = skeleton.depth > HTML_MAX_NESTING;
    const GumboOutput *output = too_deep ? NULL : run_gumbo(&pool, buf_str(&skeleton.html));
    *document = (struct document){ 0 };
    if (output)
        copy_tree(arena, &skeleton, output->root, document);
    arena_release(&pool.arena);
    if (too_deep)
        return fail(err, ERR_TOO_LARGE, "the page nests elements more than %d deep", HTML_MAX_NESTING);
    if (!output)
        return fail(err, ERR_TOO_LARGE,
                    "the page is too tangled to parse within the limits of time and memory");
    document->head = document->body = document->root;
    CHILD_EACH (child, document->root)
        if (child->tag == TAG_HEAD || child->tag == TAG_BODY)
            *(child->tag == TAG_HEAD ? &document->head : &document->body) = child;
    return true;
}
