#include "anchor/model/tuning.h"

#include "base/system/embedded.h"

/* Raise it when the same weights would give another score, as after a change to the wording or the plain
 * cases. */
#define METHOD_VERSION "3"

extern const struct embedded_file anchor_files[];

static struct str tuning_bytes(void)
{
    struct str bytes = embedded_find(anchor_files, "model/tuning.bin")->content;
    if (bytes.len != sizeof(struct tuning))
        BUG("tuning.bin has another layout");
    return bytes;
}

const struct tuning *tuning_load(struct arena *arena)
{
    /* An embedded file is not aligned. */
    return memcpy(ARENA_NEW(arena, struct tuning), tuning_bytes().ptr, sizeof(struct tuning));
}

const char *tuning_name(struct arena *arena)
{
    return format(arena, METHOD_VERSION "-%s", tuning_bytes().ptr + offsetof(struct tuning, id));
}
