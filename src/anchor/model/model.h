/* all-MiniLM-L6-v2 in int8: text in, a unit vector out, with the same bits on every CPU. */
#pragma once

#include "base/err.h"
#include "base/str.h"

#define MODEL_NAME "all-MiniLM-L6-v2"
#define MODEL_WIDTH 384
#define MODEL_MAX_TOKENS 256

struct vector {
    float at[MODEL_WIDTH];
};

/* Start one as `{ 0 }`, with AUTO(model_close). */
struct model {
    struct str mapped;
    const struct model_file *file;
    const struct tuning *tuning; /* NULL for the model as it was published */
    struct arena scratch;
    struct workspace *workspace;
};

/* TELOS_MODEL_DIR, else in the cache. */
const char *model_dir(struct arena *arena);
const char *model_path(struct arena *arena);

/* ERR_NOT_FOUND if it has not been fetched. */
MUST_USE bool model_open(struct arena *arena, struct model *model, struct err *err);
void model_close(struct model *model);

struct token_ids {
    VEC_FIELDS(uint16_t);
};

/* BERT's uncased WordPiece, between [CLS] and [SEP], and cut at max_tokens in all. */
struct token_ids model_tokenize(struct arena *arena, const struct model *model, struct str text,
                                size_t max_tokens);
/* The mean over at most MODEL_MAX_TOKENS tokens, at unit length. Returns how many there were. */
size_t model_embed(struct model *model, struct str text, struct vector *out);

/* The published files, by name and pinned SHA-256. */
struct model_source {
    const char *name, *sha256;
};
extern const struct model_source model_sources[2]; /* the weights, then the vocabulary */

/* Quantises them into the file that model_open maps. */
MUST_USE bool model_convert(struct arena *arena, struct str weights, struct str vocabulary, struct err *err);
