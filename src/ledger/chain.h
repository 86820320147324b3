/* Checks one session's lines in order, in flat memory, wherever they come from. */
#pragma once

#include "command/verdict.h"
#include "ledger/ledger.h"

/* A head that the chain must pass through. */
struct expectation {
    int64_t seq; /* 0: anywhere */
    struct digest seal;
    const char *source; /* such as "the kept head" */
    bool met;
};

/* Set the first members, feed every line, finish, read the rest, and release. */
struct chain {
    const struct public_key *pinned; /* NULL: any one key */
    struct expectation *expected;    /* sorted by seq */
    size_t expected_count;
    /*
     * A signature line that the next receipt seals is covered by the last signature, and is skipped.
     * If a signature then fails, `inexact` asks for a second pass with this set, to find the first.
     */
    bool every_signature;

    enum verdict verdict; /* NO_CHECKS until a break or the finish */
    char reason[512];
    size_t break_at; /* a line number, or 0 */
    bool inexact;
    char session[SESSION_NAME_MAX + 1];
    struct head head;
    int64_t signed_through;
    struct digest key_id;
    const struct json *receipt; /* the line just fed, if it was a sound receipt; or NULL */

    struct arena scratch, held;
    struct json *unchecked_signature;
    size_t line, receipt_line, signature_line, next_expected;
    char public_key[44];
    bool skipped_signature, torn;
};

/* False at a break. `unterminated` marks a last line with no newline, which may be a torn one. */
bool chain_feed(struct chain *chain, struct str line, bool unterminated);
void chain_finish(struct chain *chain);
void chain_release(struct chain *chain);

/* Ends the check with this verdict, at `line` if that is not 0. Returns false. */
PRINTF_LIKE(4, 5) bool chain_stop(struct chain *chain, enum verdict verdict, size_t line, const char *pattern,
                                  ...);

/* Both passes over a ledger that is in memory. */
void chain_check_text(struct chain *chain, struct str text);
/* Empties the chain for the second pass, if that is due. */
bool chain_needs_second_pass(struct chain *chain);
