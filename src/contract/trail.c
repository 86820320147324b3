#include "contract/trail.h"

static bool sets_authority(const struct json *receipt)
{
    const char *verb = json_get_cstr(receipt, "verb");
    return among(verb, "run.open run.decision run.verdict run.stop") ||
           (equal(verb, "run.note") && among(json_get_cstr(receipt, "reason"), "diagnosis question"));
}

/* NULL if `receipt` has no mark, or if an editor has moved the lines since. The reader stays before it. */
static const struct json *follow_mark(struct reader *reader, const struct json *receipt)
{
    int64_t from = reader->offset, offset = json_get_int(receipt, "authority_offset", -1);
    int64_t seq = json_get_int(receipt, "authority_seq", -1);
    if (offset < 0 || offset >= from)
        return NULL;
    reader->offset = offset;
    const struct json *marked = reader_next(reader);
    bool found = json_get_int(marked, "seq", 0) == seq;
    reader->offset = found ? offset : from;
    return found ? marked : NULL;
}

/* The latest before the reader's offset, or NULL. */
static const struct json *previous_authority(struct reader *reader)
{
    for (const struct json *receipt; (receipt = reader_previous(reader));) {
        const struct json *found = sets_authority(receipt) ? receipt : follow_mark(reader, receipt);
        if (found)
            return found;
    }
    return NULL;
}

void trail_mark(struct reader *reader, struct json *fields)
{
    reader->offset = reader->size;
    json_set_int(fields, "authority_seq", json_get_int(previous_authority(reader), "seq", -1));
    json_set_int(fields, "authority_offset", reader->offset);
}

struct json *trail_read(struct arena *arena, struct reader *reader)
{
    struct json *newest_first = json_new_array(arena), *receipts = json_new_array(arena);
    reader->offset = reader->size;
    for (const struct json *receipt; (receipt = previous_authority(reader));)
        json_push(newest_first, json_copy(arena, receipt));
    for (size_t i = newest_first->count; i--;)
        json_push(receipts, json_at(newest_first, i));
    return receipts;
}
