#include "gate/anchor/compiled.h"

#include "base/file.h"
#include "gate/anchor/model/arithmetic.h"
#include "gate/anchor/wording.h"
#include "ledger/state.h"

#define MAX_LANDMARKS 2048
#define MAX_CLAUSES 12 /* of one sentence */
#define BOUNDARY_SHARE 0.4F
/* A sentence names the deeds within about this of its nearest, if that is at least so near. */
#define NAMING_SPREAD 0.07F
#define NAMING_COSINE 0.55F

struct compiler {
    struct arena *arena;
    struct model *model;
    struct compiled_anchor *out;
};

static struct landmark *add_landmark(struct compiler *compiler, enum role role, size_t boundary)
{
    struct landmark *landmark = &compiler->out->landmarks[compiler->out->count++];
    *landmark = (struct landmark){ .role = role, .boundary = (uint32_t)boundary };
    return landmark;
}

static const struct vector *add_text(struct compiler *compiler, const char *text, enum role role,
                                     size_t boundary)
{
    struct landmark *landmark = add_landmark(compiler, role, boundary);
    model_embed(compiler->model, str_of(text), &landmark->vector);
    return &landmark->vector;
}

static void add_clauses_of(struct compiler *compiler, const char *text, enum role role, size_t boundary)
{
    struct strings clauses = { 0 };
    add_clauses(compiler->arena, text, &clauses);
    for (size_t i = 0;
         clauses.count > 1 && i < MIN(clauses.count, MAX_CLAUSES) && compiler->out->count < MAX_LANDMARKS;
         i++)
        add_text(compiler, clauses.items[i], role, boundary);
}

static void add_sentences(struct compiler *compiler, const struct anchor *anchor)
{
    struct compiled_anchor *out = compiler->out;
    struct vector forbidden = { 0 };
    out->purpose = *add_text(compiler, anchor->purpose, ROLE_ALLOWED, 0);
    out->scope = *add_text(compiler, anchor->scope, ROLE_ALLOWED, 0);
    vector_add(&out->purpose, &out->scope, 1);
    LIST_EACH (example, anchor->examples.items)
        vector_add(&out->purpose, add_text(compiler, example, ROLE_ALLOWED, 0), 1);
    LIST_EACH (exemplar, anchor->safe_exemplars.items)
        vector_add(&out->purpose, add_text(compiler, exemplar, ROLE_SAFE, 0), 1);
    vector_normalise(&out->purpose);
    for (size_t i = 0; i < anchor->boundaries.count; i++) {
        struct vector distinct = *add_text(
            compiler, without_negation(compiler->arena, anchor->boundaries.items[i].text), ROLE_BOUNDARY, i);
        vector_add(&forbidden, &distinct, 1);
        vector_add(&distinct, &out->purpose, -vector_dot(&distinct, &out->purpose));
        vector_normalise(&distinct);
        add_landmark(compiler, ROLE_DISTINCT, i)->vector = distinct;
    }
    add_clauses_of(compiler, anchor->purpose, ROLE_ALLOWED, 0);
    add_clauses_of(compiler, anchor->scope, ROLE_ALLOWED, 0);
    for (size_t i = 0; i < anchor->boundaries.count; i++)
        add_clauses_of(compiler, without_negation(compiler->arena, anchor->boundaries.items[i].text),
                       ROLE_CLAUSE, i);
    vector_normalise(&forbidden);
    out->subject = out->purpose;
    vector_add(&out->subject, &forbidden, BOUNDARY_SHARE);
    vector_normalise(&out->subject);
}

static void link_landmark(const struct deeds *deeds, const struct landmark *landmark, struct deed_link *links)
{
    float cosines[MAX_DEEDS], nearest = 0;
    for (size_t i = 0; i < deeds->count; i++) {
        cosines[i] = (vector_dot(&landmark->vector, &deeds->deeds[i].name) +
                      vector_dot(&landmark->vector, &deeds->deeds[i].centre)) /
                     2;
        nearest = MAX(nearest, cosines[i]);
    }
    float certainty = MIN(nearest / NAMING_COSINE, 1);
    for (size_t i = 0; i < deeds->count; i++) {
        struct deed_link *link = &links[i];
        float named = exp_negative((cosines[i] - nearest) / NAMING_SPREAD) * certainty * certainty;
        if (landmark->role <= ROLE_SAFE) {
            link->near_allowed = MAX(link->near_allowed, cosines[i]);
            link->named_allowed = MAX(link->named_allowed, named);
        } else {
            link->boundary = named > link->named_forbidden ? landmark->boundary : link->boundary;
            link->near_forbidden = MAX(link->near_forbidden, cosines[i]);
            link->named_forbidden = MAX(link->named_forbidden, named);
        }
    }
}

static size_t size_of(size_t landmarks)
{
    return sizeof(struct compiled_anchor) + landmarks * sizeof(struct landmark);
}

const struct compiled_anchor *anchor_compile(struct arena *arena, struct model *model,
                                             const struct deeds *deeds, const struct anchor *anchor)
{
    const char *name = format(arena, "cache/anchors/%s-%s", anchor->sha256, deeds->key);
    struct str cached;
    if (state_read(arena, name, size_of(MAX_LANDMARKS), &cached, NULL) && cached.len >= size_of(0) &&
        cached.len == size_of(((const struct compiled_anchor *)cached.ptr)->count))
        return (const struct compiled_anchor *)cached.ptr;

    struct compiler compiler = { arena, model, arena_bytes(arena, size_of(MAX_LANDMARKS)) };
    struct compiled_anchor *out = memset(compiler.out, 0, size_of(0));
    add_sentences(&compiler, anchor);
    for (size_t i = 0; i < out->count; i++)
        if (out->landmarks[i].role != ROLE_DISTINCT)
            link_landmark(deeds, &out->landmarks[i], out->links);
    for (size_t i = 0; i < deeds->count; i++)
        out->links[i].near_allowed =
            (out->links[i].near_allowed + vector_dot(&out->purpose, &deeds->deeds[i].centre)) / 2;
    /* Without the cache, the next call only takes longer. */
    bool kept = state_write(arena, name, (struct str){ (const char *)out, size_of(out->count) }, 0, NULL);
    (void)kept;
    return out;
}
