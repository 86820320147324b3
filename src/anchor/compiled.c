#include "anchor/compiled.h"

#include "anchor/example.h"
#include "anchor/model/arithmetic.h"
#include "anchor/model/tuning.h"
#include "ledger/state.h"

#define MAX_CACHE_BYTES (64 * MIB)

struct strings purpose_texts(struct arena *arena, const struct anchor *anchor)
{
    struct strings texts = { 0 };
    strings_add_list(arena, &texts, LIST(anchor->purpose, anchor->scope));
    strings_add_list(arena, &texts, anchor->examples.items);
    strings_add_list(arena, &texts, anchor->safe_exemplars.items);
    return texts;
}

struct strings boundary_texts(struct arena *arena, const struct boundary *boundary)
{
    struct strings texts = { 0 };
    strings_add(arena, &texts, boundary->deeds.whole);
    LIST_EACH (deed, boundary->deeds.each.items)
        if (!equal(deed, boundary->deeds.whole))
            strings_add(arena, &texts, deed);
    return texts;
}

struct compiler {
    struct arena *arena;
    struct model *model;
    VEC(struct landmark) landmarks;
};

static void add_landmark(struct compiler *compiler, const char *text, enum role role, size_t boundary,
                         size_t example)
{
    struct landmark landmark = { .role = role, .boundary = (uint32_t)boundary, .example = (uint32_t)example };
    model_embed(compiler->model, str_of(text), &landmark.vector);
    VEC_PUSH(compiler->arena, &compiler->landmarks, landmark);
}

static void add_boundary(struct compiler *compiler, const struct boundary *boundary, size_t index)
{
    LIST_EACH (text, boundary_texts(compiler->arena, boundary).items)
        add_landmark(compiler, text, ROLE_DEED, index, 0);
    for (size_t i = 0; i < boundary->examples.count; i++) {
        const struct example *example = &boundary->examples.items[i];
        add_landmark(compiler,
                     list_join(compiler->arena, example_words(compiler->arena, example).passages.items, " "),
                     example->crosses ? ROLE_CROSSING : ROLE_ALLOWED, index, i);
    }
}

static size_t size_of(size_t landmarks)
{
    return sizeof(struct compiled_anchor) + landmarks * sizeof(struct landmark);
}

static struct compiled_anchor *compile(struct arena *arena, struct model *model, const struct anchor *anchor)
{
    struct compiler compiler = { arena, model };
    LIST_EACH (text, purpose_texts(arena, anchor).items)
        add_landmark(&compiler, text, ROLE_PURPOSE, 0, 0);
    for (size_t i = 0; i < anchor->boundaries.count; i++)
        add_boundary(&compiler, &anchor->boundaries.items[i], i);

    struct compiled_anchor *out = arena_alloc(arena, 1, size_of(compiler.landmarks.count));
    VEC_EACH (landmark, &compiler.landmarks) {
        out->landmarks[out->count++] = *landmark;
        if (landmark->role == ROLE_PURPOSE)
            vector_add(&out->purpose, &landmark->vector, 1);
    }
    vector_normalise(&out->purpose);
    out->scope = out->landmarks[1].vector;
    return out;
}

const struct compiled_anchor *anchor_compile(struct arena *arena, struct model *model,
                                             const struct anchor *anchor)
{
    const char *name = format(arena, "cache/anchors/%s-%s", anchor->sha256, tuning_name(arena));
    struct str cached;
    if (state_read(arena, name, MAX_CACHE_BYTES, &cached, NULL) && cached.len >= size_of(0) &&
        cached.len == size_of(((const struct compiled_anchor *)cached.ptr)->count))
        return (const struct compiled_anchor *)cached.ptr;

    const struct compiled_anchor *out = compile(arena, model, anchor);
    /* Without the cache, the next call only takes longer. */
    bool kept = state_write(arena, name, (struct str){ (const char *)out, size_of(out->count) }, 0, NULL);
    (void)kept;
    return out;
}
