#include "tools/reach/net/pace.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/sha256.h"
#include "base/system/file.h"
#include "ledger/state.h"

#define PACE_VERSION 1

struct record {
    int64_t version, written_ms;
    struct pause pause;
};

static struct pause still_to_wait(int fd, int64_t now_ms)
{
    struct record record;
    if (pread(fd, &record, sizeof record, 0) != sizeof record || record.version != PACE_VERSION)
        return (struct pause){ 0 };
    int64_t passed_ms =
        llabs(now_ms - record.written_ms); /* a clock that was set back must not lengthen it */
    return (struct pause){ record.pause.asked_ms - passed_ms, record.pause.courtesy_ms - passed_ms };
}

static bool update(const char *host, struct pause pause, bool follow_up, int64_t *wait_ms, struct err *err)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    AUTO(fd_close) int fd = -1;
    const char *name = format(&scratch, "reach/pace/%.32s", sha256_of(str_of(host)).hex);
    if (!state_lock(&scratch, name, O_RDWR | O_CREAT, &fd, err))
        return false;
    int64_t now_ms = clock_now_ms();
    struct pause left = still_to_wait(fd, now_ms);
    if (wait_ms && (*wait_ms = MAX(MAX(left.asked_ms, follow_up ? 0 : left.courtesy_ms), 0)))
        return true;
    struct record record = {
        PACE_VERSION, now_ms, { MAX(left.asked_ms, pause.asked_ms), MAX(left.courtesy_ms, pause.courtesy_ms) }
    };
    return pwrite(fd, &record, sizeof record, 0) == sizeof record || fail_errno(err, "cannot write %s", name);
}

bool pace_take_turn(const char *host, struct pause pause, bool follow_up, int64_t *wait_ms, struct err *err)
{
    return update(host, pause, follow_up, wait_ms, err);
}

bool pace_pause(const char *host, struct pause pause, struct err *err)
{
    return update(host, pause, false, NULL, err);
}
