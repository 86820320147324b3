#include "owner/key.h"

#include "base/os/os.h"
#include "base/system/clock.h"
#include "base/system/file.h"
#include "base/text/encoding.h"
#include "command/terminal.h"
#include "ledger/keys.h"
#include "ledger/ledger.h"
#include "ledger/reader.h"
#include "ledger/state.h"

#define OWNER_KEY_SCHEMA "telos.owner-key/v1"
#define MIN_PASSPHRASE_BYTES 8
#define MAX_KEY_FILE_BYTES (16 * KIB)
#define CLOCK_SLACK_MS HOUR_MS

bool owner_key_exists(struct arena *arena)
{
    return file_exists(state_path(arena, OWNER_KEY_FILE));
}

static struct str decoded(struct arena *arena, const struct json *file, const char *key)
{
    struct str bytes = { 0 };
    return base64_decode(arena, json_get_str(file, key), BASE64_URL, &bytes) ? bytes : (struct str){ 0 };
}

static bool read_key_file(struct arena *arena, struct json **file, struct public_key *key, struct err *err)
{
    struct str text;
    if (!owner_key_exists(arena))
        return fail(err, ERR_NOT_FOUND, "there is no owner key yet; make one with 'telos keys init'");
    if (!state_read(arena, OWNER_KEY_FILE, MAX_KEY_FILE_BYTES, &text, err))
        return false;
    if (!json_parse(arena, text, file, NULL) || !equal(json_get_cstr(*file, "schema"), OWNER_KEY_SCHEMA) ||
        !public_key_from_bytes(decoded(arena, *file, "public_key"), key))
        return fail(err, ERR_INPUT, "%s is damaged; delete it and run 'telos keys init'",
                    state_path(arena, OWNER_KEY_FILE));
    return true;
}

bool owner_public_key(struct arena *arena, struct public_key *key, struct err *err)
{
    struct json *file = NULL;
    return read_key_file(arena, &file, key, err);
}

static void secret_wipe(struct str *secret)
{
    if (secret->len)
        wipe((char *)secret->ptr, secret->len);
}

static struct json *key_file(struct arena *arena, const struct public_key *key, const struct sealed *sealed)
{
    struct json *file = public_key_json(arena, key);
    json_set_cstr(file, "schema", OWNER_KEY_SCHEMA);
    json_set_cstr(file, "kdf", "argon2id");
    json_set_int(file, "passes", sealed->passes);
    json_set_int(file, "memory_bytes", sealed->memory_bytes);
    json_set_cstr(file, "salt", base64_encode(arena, sealed->salt, BASE64_URL));
    json_set_cstr(file, "nonce", base64_encode(arena, sealed->nonce, BASE64_URL));
    json_set_cstr(file, "sealed_seed", base64_encode(arena, sealed->box, BASE64_URL));
    return file;
}

bool owner_key_create(struct arena *arena, struct keypair *keypair, struct err *err)
{
    AUTO(secret_wipe) struct str passphrase = { 0 };
    AUTO(secret_wipe) struct str repeated = { 0 };
    if (owner_key_exists(arena))
        return fail(
            err, ERR_DENIED,
            "there is an owner key already. If its passphrase is lost, delete %s yourself and run this again",
            state_path(arena, OWNER_KEY_FILE));
    os_protect_memory();
    if (!terminal_ask_secret(arena, "New owner passphrase: ", &passphrase, err))
        return false;
    if (passphrase.len < MIN_PASSPHRASE_BYTES)
        return fail(err, ERR_USAGE, "a passphrase needs at least %d characters; no key was made",
                    MIN_PASSPHRASE_BYTES);
    if (!terminal_ask_secret(arena, "Repeat the passphrase: ", &repeated, err))
        return false;
    if (!str_eq(passphrase, repeated))
        return fail(err, ERR_USAGE, "the two passphrases differ; no key was made");

    unsigned char seed[SEED_BYTES];
    struct sealed sealed;
    random_bytes(seed, sizeof seed);
    keypair_from_seed(keypair, seed);
    bool made = passphrase_seal(arena, passphrase, BYTES(seed), &sealed, err);
    wipe(seed, sizeof seed);
    struct json *fields = json_new_object(arena);
    json_set_cstr(fields, "owner_key_id", public_key_id(arena, &keypair->public_key));
    return made &&
           state_write(arena, OWNER_KEY_FILE,
                       json_line(arena, key_file(arena, &keypair->public_key, &sealed)),
                       WRITE_DURABLE | WRITE_EXCLUSIVE, err) &&
           owner_record(arena, "owner.key", "the owner key was made", fields, err);
}

bool owner_unlock(struct arena *arena, struct keypair *keypair, struct err *err)
{
    if (!owner_key_exists(arena) &&
        terminal_confirm(
            arena,
            "This needs an owner key, which a passphrase seals so that no agent can use it. Make it now?",
            true))
        return owner_key_create(arena, keypair, err);
    struct json *file = NULL;
    struct public_key stated;
    AUTO(secret_wipe) struct str passphrase = { 0 };
    os_protect_memory();
    if (!terminal_present())
        return fail(err, ERR_DENIED, "this needs the owner's passphrase: run it at a terminal");
    if (!read_key_file(arena, &file, &stated, err) ||
        !terminal_ask_secret(arena, "Owner passphrase: ", &passphrase, err))
        return false;
    struct sealed sealed = { .salt = decoded(arena, file, "salt"),
                             .nonce = decoded(arena, file, "nonce"),
                             .box = decoded(arena, file, "sealed_seed"),
                             .passes = json_get_int(file, "passes", 0),
                             .memory_bytes = json_get_int(file, "memory_bytes", 0) };
    unsigned char seed[SEED_BYTES];
    if (!passphrase_open(passphrase, &sealed, seed, sizeof seed, err))
        return false;
    keypair_from_seed(keypair, seed);
    wipe(seed, sizeof seed);
    return str_eq(BYTES(stated.bytes), BYTES(keypair->public_key.bytes)) ||
           fail(err, ERR_DENIED,
                "the public key in %s was replaced; delete the file and run 'telos keys init'",
                state_path(arena, OWNER_KEY_FILE));
}

const char *owner_signature(struct arena *arena, const struct keypair *keypair, const struct json *value)
{
    return base64_encode(arena, keypair_sign(arena, keypair, json_dump(arena, value, JSON_CANONICAL)),
                         BASE64);
}

bool owner_signature_valid(struct arena *arena, const struct json *value, struct str signature)
{
    struct public_key key;
    struct str raw;
    return owner_public_key(arena, &key, NULL) && base64_decode(arena, signature, BASE64, &raw) &&
           signature_valid(&key, json_dump(arena, value, JSON_CANONICAL), raw);
}

void owner_sign(const struct keypair *keypair, struct json *document)
{
    const char *sig = owner_signature(document->arena, keypair, document);
    struct json *signature = json_set_object(document, "signature");
    json_set_cstr(signature, "alg", "ed25519");
    json_set_cstr(signature, "key_id", public_key_id(document->arena, &keypair->public_key));
    json_set_cstr(signature, "sig", sig);
}

bool owner_signed(struct arena *arena, const struct json *document)
{
    struct json *rest = json_new_object(arena);
    json_merge(rest, document);
    return json_remove(rest, "signature") &&
           owner_signature_valid(arena, rest, json_str(json_path(document, "signature.sig")));
}

bool owner_record(struct arena *arena, const char *verb, const char *subject, const struct json *fields,
                  struct err *err)
{
    struct json *body = json_new_object(arena);
    json_set_cstr(body, "subject", subject);
    return ledger_append(
        arena, OWNER_SESSION,
        &(struct receipt){ verb, .executed = true, .fields = fields, .body = body, .durable = true }, NULL,
        err);
}

struct json *owner_records(struct arena *arena, const char *verb, const char *key, const char *value,
                           int64_t since_ms)
{
    struct json *found = json_new_array(arena);
    AUTO(reader_close) struct reader reader = { .fd = -1, .query.verb = verb };
    if (!reader_open(&reader, OWNER_SESSION, NULL))
        return found;
    reader_seek_time(&reader, since_ms - CLOCK_SLACK_MS);
    for (const struct json *receipt; (receipt = reader_next(&reader));)
        if (equal(json_get_cstr(receipt, key), value))
            json_push(found, json_copy(arena, receipt));
    json_reverse(found);
    return found;
}
