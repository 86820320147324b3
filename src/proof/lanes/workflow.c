/* Workflow ledgers: one unsigned document whose entries are chained in the spaced canonical form. */
#include "ledger/receipt.h"
#include "proof/lanes/lanes.h"

struct digest workflow_link(const struct json *ledger, const struct json *entry, const char *previous,
                            bool whole_entry)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct buf text = { &scratch };
    const struct json *step = json_get(entry, "step");
    buf_puts(&text, previous);
    if (whole_entry) {
        struct json *covered = json_new_object(&scratch);
        LIST_EACH (name, LIST("schema", "hash_version", "runId", "name"))
            json_set(covered, name, json_get(ledger, name));
        struct json *content = json_set(covered, "entry", json_copy(&scratch, entry));
        json_remove(content, "chain");
        json_remove(content, "chain_ok");
        json_write(&text, covered, JSON_CANONICAL_SPACED);
    } else {
        buf_add(&text, json_cstr(step) ? step->text : json_dump(&scratch, step, JSON_CANONICAL));
        json_write(&text, json_get(entry, "result"), JSON_CANONICAL_SPACED);
    }
    return sha256_of(buf_str(&text));
}

void workflow_check(struct proof *proof)
{
    const struct json *ledger = proof->packet, *entries = json_get(ledger, "entries");
    const struct json *count = json_get(ledger, "count"), *stated_version = json_get(ledger, "hash_version");
    int64_t version = json_present(stated_version) ? json_int(stated_version, 0) : 1;
    const char *previous = GENESIS_SEAL;
    proof_check(proof, "chain");
    if (version != 1 && version != 2) {
        proof_gap(proof, "unknown-hash-version", "hash_version");
        return;
    }
    json_set_cstr(proof->report, "integrity_scope",
                  version == 1 ? "legacy-step-and-result-only" : "entry-and-session-metadata");
    json_set_size(proof->report, "count", json_count(entries));
    if (!equal(json_get_cstr(ledger, "genesis"), GENESIS_SEAL))
        proof_drift(proof, "bad-genesis", "genesis");
    if (!json_is(entries, JSON_ARRAY) || !entries->count)
        proof_gap(proof, "bad-entries", "entries");
    else if (count && json_int(count, -1) != (int64_t)entries->count)
        proof_drift(proof, "bad-entries", "count");
    for (size_t i = 0; i < json_count(entries); i++) {
        const struct json *entry = json_at(entries, i);
        const char *chain = json_get_cstr(entry, "chain");
        if (json_get(entry, "prev") && !equal(json_get_cstr(entry, "prev"), previous))
            proof_drift(proof, "linkage", "entries[%zu].prev", i);
        if (!chain || !equal(chain, workflow_link(ledger, entry, previous, version == 2).hex)) {
            proof_drift(proof, "chain-broken", "entries[%zu].chain", i);
            return;
        }
        previous = chain;
    }
}
