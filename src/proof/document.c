#include "proof/document.h"

#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/utf8.h"
#include "proof/packet.h"

static int compare_sequences(const void *a, const void *b)
{
    int64_t first = json_int(json_path(((const struct json_member *)a)->value, "payload.sequence"), -1);
    int64_t second = json_int(json_path(((const struct json_member *)b)->value, "payload.sequence"), -1);
    return (first > second) - (first < second);
}

static bool read_folder(struct call *call, const char *folder, struct document *document, struct err *err)
{
    struct strings names = { 0 };
    struct json *receipts = document->value = json_new_array(call->arena);
    if (!folder_list(call->arena, folder, &names, err))
        return false;
    LIST_EACH (name, names.items) {
        const char *path = path_join(call->arena, folder, name);
        struct json *receipt = NULL;
        if (!ends_with(name, ".json"))
            continue;
        if (call->from_agent && link_target(call->arena, path))
            return fail(err, ERR_DENIED, "%s is a link", path);
        document->of_governance = true;
        if (!json_read_file(call->arena, path, PACKET_MAX_BYTES, &receipt, err))
            return false;
        json_push(receipts, receipt);
    }
    VEC_SORT(receipts, compare_sequences);
    return receipts->count || fail(err, ERR_INPUT, "%s holds no packet.json and no receipts", folder);
}

/* Leaves *items NULL unless the first line is JSON by itself. */
static bool parse_lines(struct arena *arena, struct str text, struct json **items, struct err *err)
{
    size_t number = 1;
    for (struct str line; str_next_line(&text, &line); number++) {
        struct json *item = NULL;
        if (!str_trim(line).len)
            continue;
        if (!json_parse(arena, line, &item, *items ? err : NULL))
            return *items && fail_in(err, "line %zu", number);
        *items = *items ? *items : json_new_array(arena);
        json_push(*items, item);
    }
    return *items;
}

static bool is_governance_receipt(const struct json *value)
{
    return !json_get(value, "schema") &&
           (json_get(value, "receipt_version") || json_get(value, "integrity_hash"));
}

static bool read_file(struct arena *arena, struct proof *proof, struct document *document, struct err *err)
{
    struct str text;
    if (!input_read(arena, proof->file, PACKET_MAX_BYTES, &text, err))
        return false;
    if (str_starts(str_trim(utf8_skip_bom(text)), STR("<"))) {
        proof->page = text;
        if (!packet_in_page(proof->page, &text))
            return fail(err, ERR_INPUT, "%s is a page that does not carry exactly one packet", proof->file);
    }
    if (json_parse(arena, text, &document->value, err) || parse_lines(arena, text, &document->value, err))
        return true;
    document->of_governance = str_contains(text, STR("\"receipt_version\""));
    return fail_in(err, "%s", proof->file);
}

bool document_read(struct call *call, struct proof *proof, struct document *document, struct err *err)
{
    const char *inside = path_join(call->arena, proof->file, "packet.json");
    *document = (struct document){ 0 };
    if (is_file(inside) && !link_target(call->arena, inside))
        proof->file = inside;
    if (is_folder(proof->file) ? !read_folder(call, proof->file, document, err)
                               : !read_file(call->arena, proof, document, err))
        return false;
    const struct json *value = document->value;
    document->of_governance = is_governance_receipt(json_is(value, JSON_ARRAY) ? json_at(value, 0) : value);
    return true;
}
