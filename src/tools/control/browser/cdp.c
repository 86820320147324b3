#include "tools/control/browser/cdp.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/system/file.h"

#define READ_BYTES (256 * KIB)

struct json *object_of(struct arena *arena, const struct field *fields)
{
    struct json *object = json_new_object(arena);
    for (const struct field *field = fields; field && field->key; field++) {
        if (field->type == JSON_STRING)
            json_set_optional(object, field->key, field->text);
        else if (field->type == JSON_BOOL)
            json_set_bool(object, field->key, field->number != 0);
        else if (field->type == JSON_REAL)
            json_set_real(object, field->key, field->number);
        else if (field->value)
            json_set(object, field->key, field->value);
    }
    return object;
}

struct json *array_of(struct arena *arena, const struct field *fields)
{
    struct json *array = json_new_array(arena);
    json_push(array, object_of(arena, fields));
    return array;
}

int64_t cdp_send(struct cdp *cdp, const char *session, const char *method, const struct field *fields)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct json *command =
        object_of(&scratch, FIELDS(NUMBER("id", ++cdp->last_id), TEXT("sessionId", session),
                                   TEXT("method", method), VALUE("params", object_of(&scratch, fields))));
    /* This form writes a whole number without a fraction, as Chrome wants it. */
    struct str text = json_dump(&scratch, command, JSON_CANONICAL);
    struct str framed =
        cdp->websocket ? websocket_frame(&scratch, text) : (struct str){ text.ptr, text.len + 1 };
    cdp->gone = cdp->gone || !fd_write_all(cdp->out, framed);
    return cdp->last_id;
}

static bool take_message(struct cdp *cdp, struct str *message)
{
    struct str all = { cdp->received.ptr, cdp->received.len }, rest = str_from(all, cdp->taken);
    if (cdp->websocket) {
        bool whole = websocket_take(&rest, message);
        cdp->taken = all.len - rest.len;
        return whole;
    }
    const char *end =
        cdp->scanned < all.len ? memchr(all.ptr + cdp->scanned, 0, all.len - cdp->scanned) : NULL;
    cdp->scanned = end ? (size_t)(end - all.ptr) + 1 : all.len;
    if (!end)
        return false;
    *message = str_slice(all, cdp->taken, cdp->scanned - 1);
    cdp->taken = cdp->scanned;
    return true;
}

static void drop_taken(struct cdp *cdp)
{
    struct buf *received = &cdp->received;
    if (cdp->taken)
        memmove(received->ptr, received->ptr + cdp->taken, received->len - cdp->taken);
    received->len -= cdp->taken;
    cdp->scanned -= MIN(cdp->scanned, cdp->taken);
    cdp->taken = 0;
    if (!received->len && received->capacity > 4 * READ_BYTES) {
        arena_release(&cdp->memory);
        *received = (struct buf){ 0 };
    }
    received->arena = &cdp->memory;
}

static void read_more(struct cdp *cdp, int64_t timeout_ms)
{
    drop_taken(cdp);
    if (cdp->gone || poll(&(struct pollfd){ cdp->in, POLLIN }, 1, (int)MAX(timeout_ms, 0)) <= 0)
        return;
    ssize_t got = read(cdp->in, buf_reserve(&cdp->received, READ_BYTES), READ_BYTES);
    cdp->received.len += (size_t)MAX(got, 0);
    cdp->overflowed = cdp->received.len > CDP_MAX_MESSAGE_BYTES;
    cdp->gone = got == 0 || (got < 0 && errno != EINTR) || cdp->overflowed;
}

/* Every event that is already here is handled, so that none waits unseen by poll. */
struct json *cdp_receive(struct cdp *cdp, struct arena *arena, int64_t id, int64_t timeout_ms)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct json *reply = NULL;
    read_more(cdp, timeout_ms);
    for (struct str message; take_message(cdp, &message); arena_reset(&scratch)) {
        struct str rest = message, number;
        struct json *event = NULL;
        int64_t replied = 0;
        if (!str_skip(&rest, STR("{\"id\":"))) {
            if (json_parse(&scratch, message, &event, NULL))
                cdp->on_event(cdp->context, event);
        } else if (str_next(&rest, ',', &number) && str_to_int(number, &replied) && replied == id) {
            if (!json_parse(arena, message, &reply, NULL))
                reply = json_new_object(arena);
        } else if (cdp->other_replies && json_parse(arena, message, &event, NULL)) {
            json_push(cdp->other_replies, event);
        }
    }
    return reply;
}

void cdp_close(struct cdp *cdp)
{
    if (cdp->out != cdp->in)
        fd_close(&cdp->out);
    fd_close(&cdp->in);
    arena_release(&cdp->memory);
    *cdp = (struct cdp){ .in = -1, .out = -1, .gone = true };
}
