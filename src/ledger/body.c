#include "ledger/body.h"

#include <fcntl.h>

#include "base/os/os.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "ledger/ledger.h"
#include "ledger/state.h"
#include "secrets/redact.h"

const char *body_folder(struct arena *arena, const char *session)
{
    return state_path(arena, format(arena, "bodies/%s", session));
}

/*
 * Written in place, without a rename: every writer of a name writes the same bytes, a reader checks
 * the digest, and no receipt names a body before it is whole.
 */
static bool store(struct arena *arena, const char *session, struct str bytes, bool durable,
                  struct digest *digest, struct err *err)
{
    if (bytes.len > BODY_MAX_BYTES)
        return fail(err, ERR_TOO_LARGE, "a body would be larger than %zu MiB", BODY_MAX_BYTES / MIB);
    *digest = sha256_of(bytes);
    const char *name = format(arena, "bodies/%s/%s", session, digest->hex);
    AUTO(fd_close) int fd = -1;
    if (!state_open(arena, name, O_WRONLY | O_CREAT, &fd, err))
        return false;
    if (!fd_write_all(fd, bytes) || (durable && !os_sync_data(fd)))
        return fail_errno(err, "cannot write %s", state_path(arena, name));
    return !durable || folder_sync(body_folder(arena, session), err);
}

bool body_put_json(struct arena *arena, const char *session, const struct json *value, bool durable,
                   struct digest *digest, struct err *err)
{
    return store(arena, session, json_dump(arena, redact_json(arena, value), JSON_COMPACT), durable, digest,
                 err);
}

bool body_put_text(struct arena *arena, const char *session, struct str text, bool durable,
                   struct digest *digest, struct err *err)
{
    return store(arena, session, redact(arena, text), durable, digest, err);
}

bool body_read(struct arena *arena, const char *folder, const char *digest, struct str *out, struct err *err)
{
    const char *path = path_join(arena, folder, digest);
    if (!file_read(arena, path, BODY_MAX_BYTES, out, err))
        return false;
    if (!equal(sha256_of(*out).hex, digest))
        return fail(err, ERR_INPUT, "%s was changed after it was recorded", path);
    return true;
}

bool body_get(struct arena *arena, const char *session, const char *digest, struct str *out, struct err *err)
{
    if (!session_name_valid(session) || !is_digest(str_of(digest)))
        return fail(err, ERR_NOT_FOUND, "the receipt names no body");
    return body_read(arena, body_folder(arena, session), digest, out, err);
}

bool receipt_body(struct arena *arena, const struct json *receipt, struct json **body, struct err *err)
{
    struct str text;
    return body_get(arena, json_get_cstr(receipt, "session_id"), json_get_cstr(receipt, "body_sha256"), &text,
                    err) &&
           json_parse(arena, text, body, err);
}
