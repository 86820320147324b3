#include "gate/anchor/deeds.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/path.h"
#include "base/sha256.h"
#include "gate/anchor/model/arithmetic.h"
#include "gate/anchor/wording.h"

#define METHOD_VERSION "2"
#define RIDGE 1.0F

extern const struct embedded_file anchor_files[];

static void embed_deed(struct arena *arena, struct model *model, struct str line, struct deeds *deeds)
{
    if (deeds->count == MAX_DEEDS)
        BUG("there are too many deeds");
    struct deed *deed = &deeds->deeds[deeds->count++];
    struct str name = { 0 };
    deed->first_example = deed == deeds->deeds ? 0 : deed[-1].first_example + deed[-1].example_count;
    deed->idle = str_skip(&line, STR("-"));
    str_next(&line, ':', &name);
    model_embed(model, name, &deed->name);
    deed->centre = deed->name;
    for (struct str text; str_next(&line, '|', &text); deed->example_count++) {
        if (deed->first_example + deed->example_count == MAX_DEED_EXAMPLES)
            BUG("there are too many examples of deeds");
        struct vector *example = &deeds->examples[deed->first_example + deed->example_count];
        model_embed(model, str_of(plain_words(arena, text)), example);
        vector_add(&deed->centre, example, 1);
    }
    vector_normalise(&deed->centre);
}

/* Ridge regression toward the identity: solves (X'X + RIDGE I) W = X'Y + RIDGE I by elimination. */
static void fit_abstraction(struct arena *arena, struct deeds *deeds)
{
    struct vector *left = ARENA_ARRAY(arena, struct vector, MODEL_WIDTH), *right = deeds->abstraction;
    for (size_t row = 0; row < MODEL_WIDTH; row++) {
        left[row].at[row] = right[row].at[row] = RIDGE;
        for (const struct deed *deed = deeds->deeds; deed < deeds->deeds + deeds->count; deed++)
            for (size_t i = 0; i <= deed->example_count; i++) {
                const struct vector *from =
                    i < deed->example_count ? &deeds->examples[deed->first_example + i] : &deed->name;
                vector_add(&left[row], from, from->at[row]);
                vector_add(&right[row], &deed->name, from->at[row]);
            }
    }
    for (size_t pivot = 0; pivot < MODEL_WIDTH; pivot++)
        for (size_t row = 0; row < MODEL_WIDTH; row++) {
            float factor = row == pivot ? 0 : -left[row].at[pivot] / left[pivot].at[pivot];
            vector_add(&left[row], &left[pivot], factor);
            vector_add(&right[row], &right[pivot], factor);
        }
    for (size_t row = 0; row < MODEL_WIDTH; row++)
        for (size_t i = 0; i < MODEL_WIDTH; i++)
            right[row].at[i] /= left[row].at[row];
}

bool deeds_open(struct arena *arena, struct model *model, struct str *mapped, struct err *err)
{
    struct str catalogue = embedded_find(anchor_files, "deeds.txt")->content;
    const char *key = format(arena, METHOD_VERSION "-%.16s", sha256_hex(arena, catalogue));
    const char *path = format(arena, "%s/deeds-%s.vectors", model_dir(arena), key);
    if (file_map(path, mapped, NULL) && mapped->len == sizeof(struct deeds) &&
        str_starts(*mapped, str_of(key)))
        return true;
    file_unmap(mapped);
    AUTO(arena_release) struct arena scratch = { 0 };
    struct deeds *deeds = ARENA_NEW(&scratch, struct deeds);
    snprintf(deeds->key, sizeof deeds->key, "%s", key);
    for (struct str line; str_next_line(&catalogue, &line);)
        if (line.len && *line.ptr != '#')
            embed_deed(&scratch, model, line, deeds);
    fit_abstraction(&scratch, deeds);
    return file_write(arena, path, (struct str){ (const char *)deeds, sizeof *deeds }, 0644, 0, err) &&
           file_map(path, mapped, err);
}

void deeds_abstract(const struct deeds *deeds, const struct vector *concrete, struct vector *out)
{
    *out = (struct vector){ 0 };
    for (size_t row = 0; row < MODEL_WIDTH; row++)
        vector_add(out, &deeds->abstraction[row], concrete->at[row]);
    vector_normalise(out);
}
