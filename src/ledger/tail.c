#include "ledger/tail.h"

#include <unistd.h>

#include "base/system/file.h"
#include "ledger/state.h"

#define USUAL_TAIL_BYTES 512
#define LONGEST_TAIL_BYTES (RECEIPT_MAX_BYTES + 4 * KIB)

/* Signatures are deterministic, and signing again costs a third of verifying. */
static bool head_from_line(const struct session *session, struct str line, struct head *head)
{
    struct json *parsed = NULL;
    if (!str_contains(line, STR(SIGNATURE_SCHEMA)) || !json_parse(session->arena, line, &parsed, NULL))
        return false;
    int64_t seq = json_get_int(parsed, "seq", 0);
    struct str seal = json_get_str(parsed, "head_seal");
    if (!is_digest(seal))
        return false;
    struct json *ours = NULL;
    struct str our_line = signature_line(session->arena, &session->keypair, session->name, seq, seal.ptr);
    if (!str_eq(line, our_line) &&
        !(json_parse(session->arena, our_line, &ours, NULL) && json_equal(ours, parsed)))
        return false;
    *head = (struct head){ seq, .signature_sha256 = sha256_of(line) };
    memcpy(head->seal.hex, seal.ptr, sizeof head->seal.hex);
    return true;
}

struct tail {
    struct str bytes;
    struct str after; /* what follows the last line that we signed, or all of `bytes` */
    struct str line;
    struct head head;
};

static bool read_tail(const struct session *session, size_t wanted, struct tail *tail, struct err *err)
{
    size_t len = MIN(wanted, (size_t)session->size);
    char *bytes = arena_bytes(session->arena, len);
    if (pread(session->fd, bytes, len, session->size - (int64_t)len) != (ssize_t)len)
        return fail_errno(err, "cannot read");
    *tail = (struct tail){ .bytes = { bytes, len },
                           .after = { bytes, len },
                           .head = { .seal = { GENESIS_SEAL } } };
    for (size_t end = len, start; end > 0; end = start) {
        for (start = end - 1; start && bytes[start - 1] != '\n';)
            start--;
        struct str line = str_trim(str_slice(tail->bytes, start, end));
        if (head_from_line(session, line, &tail->head)) {
            tail->line = line;
            tail->after = str_from(tail->bytes, end);
            break;
        }
    }
    return true;
}

/* An append is one write of two lines, so a torn one is the start of a receipt and at most one newline. */
static bool looks_torn(struct str rest)
{
    size_t newline = str_find(rest, STR("\n"));
    struct str start = STR("{\"schema\":\"" RECEIPT_SCHEMA);
    bool zeroed = rest.len && !rest.ptr[0]; /* what some file systems leave after a power cut */
    return (zeroed || str_starts(rest, str_slice(start, 0, rest.len))) &&
           (newline == STR_NOT_FOUND || !str_contains(str_from(rest, newline + 1), STR("\n")));
}

static bool set_aside(struct session *session, struct str torn, struct repair *repair, struct err *err)
{
    repair->set_aside =
        format(session->arena, "%s.torn-%.16s", session->name, sha256_hex(session->arena, torn));
    if (!state_write(session->arena, format(session->arena, "receipts/side/%s", repair->set_aside), torn,
                     WRITE_DURABLE, err))
        return false;
    session->size -= (int64_t)torn.len;
    return ftruncate(session->fd, session->size) == 0 || fail_errno(err, "cannot remove a torn line");
}

bool tail_recover(struct session *session, struct str kept, struct repair *repair, struct err *err)
{
    struct tail tail;
    session->size = lseek(session->fd, 0, SEEK_END);
    if (session->size < 0)
        return fail_errno(err, "cannot read");
    if (!read_tail(session, USUAL_TAIL_BYTES, &tail, err) ||
        (!tail.head.seq && session->size > USUAL_TAIL_BYTES &&
         !read_tail(session, LONGEST_TAIL_BYTES, &tail, err)))
        return false;
    session->head = tail.head;

    /* The kept head may be behind after a crash, but never ahead or on another branch. */
    struct head signed_last;
    if (!str_eq(kept, tail.line) && head_from_line(session, kept, &signed_last) &&
        signed_last.seq >= tail.head.seq && !equal(signed_last.seal.hex, tail.head.seal.hex)) {
        session->head = signed_last;
        repair->broken = true;
    }
    if (str_trim(tail.after).len && !repair->broken) {
        if (looks_torn(tail.after) && (tail.head.seq || tail.bytes.len == (size_t)session->size))
            return set_aside(session, tail.after, repair, err);
        repair->broken = true;
    }
    if (!tail.bytes.len || str_ends(tail.bytes, STR("\n")))
        return true;
    session->size++;
    return fd_write_all(session->fd, STR("\n")) || fail_errno(err, "cannot write");
}
