#include "proof/verify.h"

#include "base/file.h"
#include "base/path.h"
#include "base/utf8.h"
#include "ledger/keys.h"
#include "proof/governance.h"
#include "proof/lanes/lanes.h"
#include "proof/packet.h"
#include "proof/page/page.h"
#include "proof/signature.h"
#include "proof/witness.h"

static bool read_trust(struct call *call, struct trust *trust, struct err *err)
{
    trust->signature_required = arg_flag(call, "require_signature");
    LIST_EACH (path, arg_list(call, "pubkey").items) {
        struct public_key key;
        if (!public_key_read(call->arena, path, &key, err))
            return false;
        VEC_PUSH(call->arena, &trust->keys, key);
    }
    return true;
}

static int compare_sequences(const void *a, const void *b)
{
    int64_t first = json_int(json_path(((const struct json_member *)a)->value, "payload.sequence"), -1);
    int64_t second = json_int(json_path(((const struct json_member *)b)->value, "payload.sequence"), -1);
    return (first > second) - (first < second);
}

static bool read_folder(struct call *call, const char *folder, struct json **receipts, struct err *err)
{
    struct strings names = { 0 };
    *receipts = json_new_array(call->arena);
    if (!folder_list(call->arena, folder, &names, err))
        return false;
    LIST_EACH (name, names.items) {
        const char *path = path_join(call->arena, folder, name);
        struct json *receipt = NULL;
        if (!ends_with(name, ".json"))
            continue;
        if (call->from_agent && link_target(call->arena, path))
            return fail(err, ERR_DENIED, "%s is a link", path);
        if (!json_read_file(call->arena, path, PACKET_MAX_BYTES, &receipt, err))
            return false;
        json_push(*receipts, receipt);
    }
    VEC_SORT(*receipts, compare_sequences);
    return (*receipts)->count || fail(err, ERR_INPUT, "%s holds no packet.json and no receipts", folder);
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

static bool read_document(struct call *call, struct proof *proof, struct json **document, struct err *err)
{
    struct arena *arena = call->arena;
    struct str text;
    if (is_folder(proof->file)) {
        const char *inside = path_join(arena, proof->file, "packet.json");
        if (!is_file(inside) || link_target(arena, inside))
            return read_folder(call, proof->file, document, err);
        proof->file = inside;
    }
    if (!input_read(arena, proof->file, PACKET_MAX_BYTES, &text, err))
        return false;
    if (str_starts(str_trim(utf8_skip_bom(text)), STR("<"))) {
        proof->page = text;
        if (!packet_in_page(proof->page, &text))
            return fail(err, ERR_INPUT, "%s is a page that does not carry exactly one packet", proof->file);
    }
    return json_parse(arena, text, document, err) || parse_lines(arena, text, document, err) ||
           fail_in(err, "%s", proof->file);
}

static const struct lane *lane_find(const char *schema)
{
    for (const struct lane *const *area = lane_table; *area; area++)
        for (const struct lane *lane = *area; lane->name; lane++)
            if (equal(lane->schema, schema))
                return lane;
    return NULL;
}

static bool is_governance_receipt(const struct json *document)
{
    return !json_get(document, "schema") &&
           (json_get(document, "receipt_version") || json_get(document, "integrity_hash"));
}

static bool compare_checkout(struct proof *proof, const struct lane *lane, struct err *err)
{
    struct call *call = proof->call;
    if (!arg_given(call, "repo") && !arg_flag(call, "rerun"))
        return true;
    if (!lane || !lane->compare)
        return fail(err, ERR_USAGE, "--repo and --rerun are for the packet of a run, which this is not");
    const char *root = arg_given(call, "repo") ? path_resolve(call->arena, NULL, arg_text(call, "repo"))
                                               : call_project_root(call);
    if (proof->verdict == VERDICT_MATCH)
        lane->compare(proof, root, arg_flag(call, "rerun"));
    else
        json_set_cstr(proof->report, "checkout", "not compared, since the packet itself does not hold");
    return true;
}

bool verify_file(struct call *call, struct proof *proof, const struct lane **lane, struct err *err)
{
    struct json *document = NULL;
    *proof = proof_start(call->arena, NULL);
    proof->call = call;
    proof->file = arg_text(call, "file");
    if (!read_trust(call, &proof->trust, err) || !read_document(call, proof, &document, err))
        return false;
    proof->packet = document;
    *lane = NULL;
    bool many = json_is(document, JSON_ARRAY);
    const struct json *first = many ? json_at(document, 0) : document;
    if (is_governance_receipt(first)) {
        struct json *receipts = many ? document : json_new_array(call->arena);
        if (!many)
            json_push(receipts, document);
        governance_check_chain(proof, receipts, arg_text(call, "expected_head"));
        json_set_cstr(proof->report, "state",
                      proof->verdict == VERDICT_MATCH   ? "VERIFIED"
                      : proof->verdict == VERDICT_DRIFT ? "FAILED"
                                                        : "INCOMPLETE");
        return compare_checkout(proof, NULL, err);
    }
    const char *schema = json_get_or(first, "schema", AGENT_ACTION_SCHEMA);
    if (equal(schema, "telos.receipt/v1"))
        return fail(err, ERR_INPUT, "%s is a session's ledger; use 'telos receipts verify'", proof->file);
    *lane = json_is(document, JSON_OBJECT) ? lane_find(schema) : NULL;
    if (!*lane)
        return json_is(document, JSON_OBJECT)
                   ? fail(err, ERR_INPUT, "%s has the schema %.100s, which no lane of this Telos reads",
                          proof->file, schema)
                   : fail(err, ERR_INPUT, "%s is neither one packet nor a chain of governance receipts",
                          proof->file);
    if (arg_given(call, "expected_head"))
        return fail(err, ERR_USAGE,
                    "--expected-head is for a chain of governance receipts, which this is not");
    lane_verify(proof, *lane);
    report_check(proof);
    signature_check_trust(proof);
    if (!compare_checkout(proof, *lane, err))
        return false;
    if (!(*lane)->bare)
        witness_consult(proof);
    return true;
}

static void describe(struct call *call, const struct proof *proof, const struct lane *lane)
{
    if (lane) {
        const char *version = strrchr(lane->schema, '/');
        json_set_cstr(
            call->result, "schema",
            format(call->arena, "%.*s-verification%s", (int)(version - lane->schema), lane->schema, version));
        json_set_optional(call->result, "packet_id", json_get_cstr(proof->packet, "packet_id"));
        json_set_optional(call->result, "claim", packet_claim(proof->packet, "claim"));
    }
    json_set_cstr(call->result, "lane", lane ? lane->name : "governance");
    json_merge(call->result, proof->report);
}

bool proof_verify_run(struct call *call, struct err *err)
{
    struct proof proof;
    const struct lane *lane = NULL;
    if (!verify_file(call, &proof, &lane, err))
        return false;
    describe(call, &proof, lane);
    return true;
}

bool verify_records(struct call *call, const struct lane *lane, const char *list, struct err *err)
{
    struct proof proof = proof_start(call->arena, NULL);
    struct json *document = NULL;
    proof.file = arg_text(call, "check");
    if (!read_document(call, &proof, &document, err))
        return false;
    proof.packet = document;
    if (json_is(document, JSON_ARRAY)) {
        struct json *whole = json_new_object(call->arena);
        json_set(whole, list, document);
        proof.packet = whole;
    }
    lane_verify(&proof, lane);
    describe(call, &proof, lane);
    return true;
}

void records_show(const struct json *result, struct screen *screen)
{
    if (json_get(result, "failures"))
        proof_show(result, screen);
    else
        screen_block(screen, 0, json_dump(screen->text.arena, result, JSON_PRETTY));
}
