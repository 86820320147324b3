/* Usage: grow SESSION COUNT. Appends receipts like the session's last one until it has COUNT. */
#include "ledger/ledger.h"
#include "ledger/reader.h"

#define APPENDS_PER_ARENA 100

static struct receipt draft_like(struct arena *arena, const struct json *model)
{
    struct receipt draft = { .verb = json_get_cstr(model, "verb"),
                             .tool = json_get_cstr(model, "tool"),
                             .reason = json_get_cstr(model, "reason"),
                             .status = STATUS_APPROVED,
                             .action_digest = json_get_cstr(model, "action_digest") };
    struct json *fields = json_copy(arena, model);
    JSON_EACH_MEMBER (standard, receipt_seal(arena, &draft, NULL, "", &(struct head){ 0 }))
        json_remove(fields, standard->key.ptr);
    json_set(fields, "body_sha256", json_get(model, "body_sha256"));
    draft.fields = fields;
    return draft;
}

static bool grow(const char *name, int64_t count, struct err *err)
{
    AUTO(reader_close) struct reader reader = { .fd = -1 };
    if (!reader_open(&reader, name, err))
        return false;
    reader.offset = reader.size;
    const struct json *model = reader_previous(&reader);
    struct receipt draft = draft_like(&reader.arena, model);
    for (int64_t seq = json_get_int(model, "seq", 0); seq < count;) {
        AUTO(arena_release) struct arena arena = { 0 };
        AUTO(session_close) struct session session = { .fd = -1 };
        if (!session_open(&arena, name, &session, err))
            return false;
        for (int i = 0; i < APPENDS_PER_ARENA && seq < count; i++, seq++)
            if (!session_append(&session, &draft, NULL, err))
                return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    struct err err = { .message = "usage: grow SESSION COUNT" };
    int64_t count = 0;
    if (argc == 3 && str_to_int(str_of(argv[2]), &count) && grow(argv[1], count, &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 2;
}
