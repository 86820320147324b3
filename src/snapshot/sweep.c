#include "snapshot/sweep.h"

#include <fcntl.h>
#include <limits.h>

#include "base/system/file.h"
#include "base/system/parallel.h"

#define ROWS_PER_TURN 256

struct pass {
    const struct index *index;
    bool *differs; /* for each row */
};

/* Looking a name up in an open folder spares the kernel the walk from the root. */
struct open_folder {
    struct str path; /* with its final slash */
    int fd;
};

static void open_folder_close(struct open_folder *folder)
{
    fd_close(&folder->fd);
}

static void move_to(struct open_folder *folder, struct str path)
{
    char name[PATH_MAX];
    int fd = -1;
    if (path.len < sizeof name) {
        bool descends = folder->fd >= 0 && str_starts(path, folder->path);
        struct str rest = str_from(path, descends ? folder->path.len : 0);
        memcpy(name, rest.ptr, rest.len);
        name[rest.len] = '\0';
        fd = openat(descends ? folder->fd : AT_FDCWD, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    }
    fd_close(&folder->fd);
    *folder = (struct open_folder){ path, fd };
}

static struct str folder_of_row(const struct index *index, size_t row)
{
    return str_slice(str_of(index_row_path(index, row)), 0, index->rows[row].name_offset);
}

/* Opening a folder costs about as much as three walks to it. */
static bool is_worth_opening(const struct index *index, size_t row, struct str folder)
{
    return row + 3 < index->row_count && str_eq(folder_of_row(index, row + 3), folder);
}

static void compare_rows(void *context, size_t thread, size_t first, size_t end)
{
    (void)thread;
    const struct pass *pass = context;
    const struct index *index = pass->index;
    AUTO(open_folder_close) struct open_folder open = { .fd = -1 };
    for (size_t row = first; row < end; row++) {
        if (!(index->rows[row].flags & ENTRY_SWEPT))
            continue;
        struct str folder = folder_of_row(index, row);
        if (!str_eq(folder, open.path) && is_worth_opening(index, row, folder))
            move_to(&open, folder);
        bool is_near = open.fd >= 0 && str_starts(folder, open.path);
        const char *name = index_row_path(index, row) + (is_near ? open.path.len : 0);
        struct stat info;
        pass->differs[row] = (index->rows[row].flags & ENTRY_RECHECK) ||
                             fstatat(is_near ? open.fd : AT_FDCWD, name, &info, AT_SYMLINK_NOFOLLOW) != 0 ||
                             stat_fingerprint(&info) != index->rows[row].fingerprint;
    }
}

void snapshot_sweep(const struct index *index, struct strings *suspects)
{
    struct pass pass = { index, ARENA_ARRAY(index->arena, bool, index->row_count) };
    parallel_for(index->row_count, ROWS_PER_TURN, compare_rows, &pass);
    for (size_t row = 0; row < index->row_count; row++)
        if (pass.differs[row] && !map_find(&index->updated, str_of(index_row_path(index, row))))
            strings_add(index->arena, suspects, index_row_path(index, row));
    /* The entries that were updated since the table was written are few, so each gets a look of its own. */
    VEC_EACH (slot, &index->updated.entries) {
        const struct entry *entry = slot->value;
        if (entry->flags & ENTRY_SWEPT)
            strings_add(index->arena, suspects, entry->path);
    }
}
