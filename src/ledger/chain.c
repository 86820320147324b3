#include "ledger/chain.h"

#include <inttypes.h>

#include "base/text/utf8.h"
#include "ledger/keys.h"

#define MAX_UNSIGNED_RUN 32

bool chain_stop(struct chain *chain, enum verdict verdict, size_t line, const char *pattern, ...)
{
    int used = line ? snprintf(chain->reason, sizeof chain->reason, "line %zu: ", line) : 0;
    va_list args;
    va_start(args, pattern);
    vsnprintf(chain->reason + used, sizeof chain->reason - (size_t)used, pattern, args);
    va_end(args);
    chain->verdict = verdict;
    chain->break_at = line;
    return false;
}

#define drift(chain, ...) (chain_stop(chain, VERDICT_DRIFT, (chain)->line, __VA_ARGS__), failed())

static bool check_held_signature(struct chain *chain)
{
    const struct json *line = chain->unchecked_signature;
    chain->unchecked_signature = NULL;
    if (!line || signature_line_valid(&chain->scratch, line))
        return true;
    chain->inexact = chain->skipped_signature;
    return chain_stop(chain, VERDICT_DRIFT, chain->signature_line, "the signature is not valid");
}

#define TYPE(type) (1U << (type))
#define TEXT TYPE(JSON_STRING)
#define TEXT_OR_NULL (TYPE(JSON_STRING) | TYPE(JSON_NULL))

enum field {
    F_VERSION = 1,
    F_SESSION = 3,
    F_SEQ = 4,
    F_PREV_SEAL = 5,
    F_TIER = 7,
    F_STATUS = 15,
    F_EXECUTED = 17,
    F_CAVEAT = 20,
    F_SEAL = 21,
    FIELD_COUNT = 22
};

static const struct {
    struct str name;
    unsigned types;
} required[FIELD_COUNT] = {
    { STR_INIT("schema"), TEXT },
    [F_VERSION] = { STR_INIT("hash_version"), TYPE(JSON_INT) },
    { STR_INIT("receipt_id"), TEXT },
    [F_SESSION] = { STR_INIT("session_id"), TEXT },
    [F_SEQ] = { STR_INIT("seq"), TYPE(JSON_INT) },
    [F_PREV_SEAL] = { STR_INIT("prev_seal"), TEXT },
    { STR_INIT("ts"), TEXT },
    [F_TIER] = { STR_INIT("tier"), TEXT },
    { STR_INIT("verb"), TEXT },
    { STR_INIT("tool"), TEXT_OR_NULL },
    { STR_INIT("module"), TEXT_OR_NULL },
    { STR_INIT("module_version"), TEXT_OR_NULL },
    { STR_INIT("grant_id"), TEXT_OR_NULL },
    { STR_INIT("scope_sha256"), TEXT_OR_NULL },
    { STR_INIT("action_digest"), TEXT_OR_NULL },
    [F_STATUS] = { STR_INIT("status"), TEXT },
    { STR_INIT("reason"), TEXT_OR_NULL },
    [F_EXECUTED] = { STR_INIT("executed"), TYPE(JSON_BOOL) },
    { STR_INIT("spawned"), TYPE(JSON_ARRAY) },
    { STR_INIT("monitor"), ~0U },
    [F_CAVEAT] = { STR_INIT("does_not_prove"), TEXT },
    [F_SEAL] = { STR_INIT("seal"), TEXT },
};

static bool check_form(struct chain *chain, const struct json *receipt, const struct json **fields)
{
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        /* In the written order the last three follow the optional members. */
        size_t usual = i + 3 < FIELD_COUNT ? i : receipt->count + i - FIELD_COUNT;
        bool in_place = usual < receipt->count && str_eq(receipt->items[usual].key, required[i].name);
        fields[i] = in_place ? receipt->items[usual].value : json_lookup(receipt, required[i].name);
        if (!fields[i] || !(required[i].types & TYPE(fields[i]->type)))
            return drift(chain, "the receipt's %s is missing or of the wrong type", required[i].name.ptr);
    }
    int status = list_index(status_names, fields[F_STATUS]->text.ptr);
    if (fields[F_VERSION]->integer != RECEIPT_HASH_VERSION || status < 0 ||
        list_index(tier_names, fields[F_TIER]->text.ptr) < 0 || !fields[F_CAVEAT]->text.len)
        return drift(chain, "the receipt has an unknown hash_version, tier or status, or no caveat");
    if (fields[F_EXECUTED]->boolean && status >= STATUS_APPROVED)
        return drift(chain, "a receipt with status %s says that it was executed", status_names[status]);
    return receipt_numbers_valid(receipt) ||
           drift(chain, "the receipt has a number that is not a safe integer");
}

static bool check_link(struct chain *chain, const struct json *const *fields)
{
    const char *session = fields[F_SESSION]->text.ptr;
    int64_t seq = fields[F_SEQ]->integer, due = chain->head.seq + 1;
    if (!chain->head.seq && !session_name_valid(session))
        return drift(chain, "the session id is not valid");
    if (!*chain->session)
        snprintf(chain->session, sizeof chain->session, "%s", session);
    if (!equal(session, chain->session))
        return drift(chain, "a receipt of session %.80s is in the ledger of %s", session, chain->session);
    if (seq != due)
        return drift(chain, "receipt %" PRId64 " stands where %" PRId64 " is due: one was %s", seq, due,
                     seq > due ? "deleted or moved" : "inserted or moved");
    if (!equal(fields[F_PREV_SEAL]->text.ptr, due == 1 ? GENESIS_SEAL : chain->head.seal.hex))
        return drift(chain, "receipt %" PRId64 " does not link to the one before it", seq);
    return true;
}

/* Another spelling of the same JSON has the same seal, but is still a change to what Telos wrote. */
static bool is_as_written(struct chain *chain, const struct json *receipt, struct str line,
                          size_t canonical_len)
{
    return line.len == canonical_len && (!memchr(line.ptr, '\\', line.len) ||
                                         str_eq(line, json_dump(&chain->scratch, receipt, JSON_COMPACT)));
}

static bool check_sealed_signature(struct chain *chain, const struct json *sealed)
{
    bool covered = chain->unchecked_signature && equal(json_cstr(sealed), chain->head.signature_sha256.hex);
    if (covered && !chain->every_signature) {
        chain->unchecked_signature = NULL;
        chain->skipped_signature = true;
    }
    size_t signature_line = chain->unchecked_signature ? chain->signature_line : 0;
    if (!check_held_signature(chain))
        return false;
    if (covered || !json_cstr(sealed))
        return true;
    if (signature_line)
        return chain_stop(chain, VERDICT_DRIFT, signature_line, "the signature line was edited");
    return drift(chain, "the signature line before this receipt was deleted");
}

/* Of the last receipt, once its signature line has had the chance to name a foreign key. */
static bool check_expectations(struct chain *chain)
{
    for (size_t i = 0; i < chain->expected_count && !chain->expected[i].seq; i++)
        chain->expected[i].met =
            chain->expected[i].met || equal(chain->expected[i].seal.hex, chain->head.seal.hex);
    for (; chain->next_expected < chain->expected_count; chain->next_expected++) {
        struct expectation *expected = &chain->expected[chain->next_expected];
        if (expected->seq > chain->head.seq)
            break;
        if (expected->seq && !(expected->met = equal(expected->seal.hex, chain->head.seal.hex)))
            return chain_stop(chain, VERDICT_DRIFT, chain->receipt_line,
                              "receipt %" PRId64 " differs from %s: the ledger was rewritten", expected->seq,
                              expected->source);
    }
    return true;
}

static bool feed_receipt(struct chain *chain, const struct json *receipt, struct str line)
{
    const struct json *fields[FIELD_COUNT];
    if (!check_expectations(chain) || !check_form(chain, receipt, fields))
        return false;
    size_t canonical_len = 0;
    struct digest seal = receipt_digest(&chain->scratch, receipt, &canonical_len);
    const struct json *sealed_signature = json_get(receipt, "prev_signature_sha256");
    if (!str_eq(fields[F_SEAL]->text, (struct str){ seal.hex, DIGEST_HEX_LEN }))
        return drift(chain, "the receipt was edited: its seal does not match its content");
    if (sealed_signature && !is_as_written(chain, receipt, line, canonical_len))
        return drift(chain, "the receipt was edited: it is not spelled as Telos wrote it");
    if (!check_link(chain, fields) || !check_sealed_signature(chain, sealed_signature))
        return false;
    chain->head = (struct head){ chain->head.seq + 1, seal };
    chain->receipt_line = chain->line;
    chain->receipt = receipt;
    return true;
}

static bool check_signer(struct chain *chain, const struct json *line)
{
    const char *key_id = json_get_or(line, "key_id", ""), *key = json_get_or(line, "public_key", "");
    if (*chain->key_id.hex)
        return (equal(key_id, chain->key_id.hex) && equal(key, chain->public_key)) ||
               drift(chain, "signed by a second key, %.16s, after %.16s", key_id, chain->key_id.hex);
    if (!is_digest(str_of(key_id)) || strlen(key) != sizeof chain->public_key - 1)
        return drift(chain, "the signature line states no valid key");
    const char *trusted = chain->pinned ? public_key_id(&chain->scratch, chain->pinned) : key_id;
    if (!equal(key_id, trusted))
        return drift(chain, "signed by the foreign key %.16s, not by %.16s; pass --pubkey to trust another",
                     key_id, trusted);
    memcpy(chain->key_id.hex, key_id, sizeof chain->key_id.hex);
    memcpy(chain->public_key, key, sizeof chain->public_key);
    return true;
}

static bool feed_signature(struct chain *chain, struct json *line, struct str text)
{
    int64_t seq = json_get_int(line, "seq", -1);
    if (!check_held_signature(chain))
        return false;
    if (!chain->head.seq || seq != chain->head.seq || seq == chain->signed_through)
        return drift(chain,
                     "a signature of receipt %" PRId64 " follows %s %" PRId64
                     ": a line was deleted, inserted or moved",
                     seq, seq == chain->signed_through ? "another of" : "receipt", chain->head.seq);
    if (!equal(json_get_cstr(line, "session_id"), chain->session) ||
        !equal(json_get_cstr(line, "head_seal"), chain->head.seal.hex))
        return drift(chain, "the signature is for another session or another receipt");
    if (seq - chain->signed_through > MAX_UNSIGNED_RUN)
        return drift(chain, "more than %d receipts in a row are unsigned", MAX_UNSIGNED_RUN);
    if (!check_signer(chain, line))
        return false;
    chain->signed_through = seq;
    chain->signature_line = chain->line;
    chain->head.signature_sha256 = sha256_of(text);
    chain->unchecked_signature = line;
    /* The line must outlive the next one. */
    struct arena spare = chain->held;
    chain->held = chain->scratch;
    chain->scratch = spare;
    return true;
}

bool chain_feed(struct chain *chain, struct str line, bool unterminated)
{
    chain->receipt = NULL;
    line = chain->line++ ? line : utf8_skip_bom(line);
    if (!str_trim(line).len)
        return true;
    arena_reset(&chain->scratch);
    struct json *entry = NULL;
    if (!json_parse(&chain->scratch, line, &entry, NULL)) {
        chain->torn = unterminated;
        return unterminated || drift(chain, "not JSON");
    }
    const char *schema = json_get_cstr(entry, "schema");
    if (equal(schema, RECEIPT_SCHEMA))
        return feed_receipt(chain, entry, line);
    return equal(schema, SIGNATURE_SCHEMA) ? feed_signature(chain, entry, line)
                                           : drift(chain, "neither a receipt nor a signature");
}

static bool check_end(struct chain *chain)
{
    for (size_t i = 0; i < chain->expected_count; i++) {
        const struct expectation *expected = &chain->expected[i];
        if (!expected->met && !expected->seq)
            return chain_stop(chain, VERDICT_DRIFT, chain->line + 1,
                              "no receipt has %s: the ledger was cut or rewritten", expected->source);
        if (expected->seq > chain->signed_through)
            return chain_stop(chain, VERDICT_DRIFT, chain->line + !chain->torn,
                              "the tail was cut: the ledger is signed up to receipt %" PRId64
                              ", but %s is receipt %" PRId64,
                              chain->signed_through, expected->source, expected->seq);
    }
    if (chain->torn)
        return chain_stop(chain, VERDICT_UNVERIFIABLE, chain->line,
                          "the last line is torn; the next append sets it aside");
    if (!chain->head.seq)
        return chain_stop(chain, VERDICT_UNVERIFIABLE, 0, "there are no receipts");
    if (chain->signed_through < chain->head.seq)
        return chain_stop(chain, VERDICT_UNVERIFIABLE, 0,
                          "the receipts after number %" PRId64 " are unsigned", chain->signed_through);
    return true;
}

void chain_finish(struct chain *chain)
{
    if (chain->verdict == VERDICT_NO_CHECKS && check_held_signature(chain) && check_expectations(chain) &&
        check_end(chain))
        chain_stop(chain, VERDICT_MATCH, 0, "%" PRId64 " receipt%s, chained and signed", chain->head.seq,
                   chain->head.seq == 1 ? "" : "s");
}

void chain_release(struct chain *chain)
{
    arena_release(&chain->scratch);
    arena_release(&chain->held);
}

bool chain_needs_second_pass(struct chain *chain)
{
    if (!chain->inexact)
        return false;
    chain_release(chain);
    *chain = (struct chain){ .pinned = chain->pinned,
                             .expected = chain->expected,
                             .expected_count = chain->expected_count,
                             .every_signature = true };
    return true;
}

void chain_check_text(struct chain *chain, struct str text)
{
    do {
        for (struct str rest = text, line; str_next_line(&rest, &line);)
            if (!chain_feed(chain, line, !rest.len && !str_ends(text, STR("\n"))))
                break;
        chain_finish(chain);
    } while (chain_needs_second_pass(chain));
}
