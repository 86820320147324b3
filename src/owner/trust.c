#include "owner/trust.h"

#include "base/sha256.h"
#include "base/system/clock.h"
#include "base/system/file.h"
#include "ledger/state.h"
#include "owner/key.h"

#define TRUST_SCHEMA "telos.trust/v1"

static const char *record_name(struct arena *arena, const char *path)
{
    return format(arena, "trust/%s.json", sha256_hex(arena, str_of(path)));
}

bool trust_holds(struct arena *arena, const char *path, struct str content)
{
    const struct json *record = state_read_json(arena, record_name(arena, path), 64 * KIB);
    return equal(json_get_cstr(record, "schema"), TRUST_SCHEMA) &&
           equal(json_get_cstr(record, "path"), path) &&
           equal(json_get_cstr(record, "sha256"), sha256_hex(arena, content)) && owner_signed(arena, record);
}

bool trust_give(struct arena *arena, const struct keypair *owner, const char *path, struct str content,
                struct err *err)
{
    struct json *record = json_new_object(arena), *fields = json_new_object(arena);
    json_set_cstr(record, "schema", TRUST_SCHEMA);
    json_set_cstr(record, "path", path);
    json_set_cstr(record, "sha256", sha256_hex(arena, content));
    json_set_cstr(record, "trusted_at", time_to_iso(arena, clock_now_ms()));
    owner_sign(owner, record);
    json_set(fields, "content_sha256", json_get(record, "sha256"));
    return owner_record(arena, "owner.trust", path, fields, err) &&
           state_write(arena, record_name(arena, path), json_line(arena, record), WRITE_DURABLE, err);
}

bool trust_withdraw(struct arena *arena, const char *path, struct err *err)
{
    return tree_remove(state_path(arena, record_name(arena, path)), err) &&
           owner_record(arena, "owner.distrust", path, NULL, err);
}
