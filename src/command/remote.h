/* A call that another of Telos's programs serves, in frames over a socket. Only here is a call written out.
 */
#pragma once

#include "command/call.h"

/* How the other program ended the call. */
struct remote_end {
    bool done;
    struct json *result; /* in the call's arena */
    int exit_status;
    struct err err; /* if it was not done */
};

/*
 * Asks for the job `name`, passes what is reported meanwhile to the call's listener, and waits for the end.
 * False if the other program went away first.
 */
MUST_USE bool remote_call(struct call *call, const char *name, int fd, struct remote_end *end);

/*
 * Reads a call into `call`, whose arena is set, and *name. Fails with ERR_UNAVAILABLE if it comes from
 * another version of Telos, which remote_answer can tell the caller, and with ERR_INPUT if no call came.
 */
MUST_USE bool remote_receive(int fd, struct call *call, const char **name, struct err *err);
/* Reports to the caller on *fd, and ends this process once the caller is gone. */
struct listener remote_listener(int *fd);
/* Sends the call's result, or `err` if it was not done. False if the caller is gone. */
bool remote_answer(int fd, const struct call *call, bool done, const struct err *err);
