/* Whole files, descriptors and folders. Every descriptor opened here closes on exec. */
#pragma once

#include <dirent.h>
#include <sys/stat.h>

#include "base/buf.h"
#include "base/err.h"

/* For AUTO. Leaves -1 behind. */
void fd_close(int *fd);
void dir_close(DIR **dir);

/* Each reads to the end into a NUL-terminated slice, and fails with ERR_TOO_LARGE beyond max_bytes. */
MUST_USE bool fd_read_all(struct arena *arena, int fd, size_t max_bytes, struct str *out, struct err *err);
MUST_USE bool file_read(struct arena *arena, const char *path, size_t max_bytes, struct str *out,
                        struct err *err);
/* A path that the user gave: "-" is standard input, and a pipe is waited for. */
MUST_USE bool input_read(struct arena *arena, const char *path, size_t max_bytes, struct str *out,
                         struct err *err);
MUST_USE bool input_open(const char *path, int *fd, struct err *err);

/* Up to `size` bytes from the offset, in `room`. An error reads as the end. */
struct str fd_read_at(int fd, int64_t offset, char *room, size_t size);

/* False with errno set. */
bool fd_write_all(int fd, struct str bytes);

/* A file that appears whole under its name, or not at all. Start one as `{ .fd = -1 }`, with AUTO. */
struct new_file {
    int fd;
    const char *temp_path;
};

enum write_flags {
    WRITE_DURABLE = 1 << 0,   /* reaches the disk before the call returns */
    WRITE_EXCLUSIVE = 1 << 1, /* never replaces: fails with ERR_DENIED if the name is taken */
};

/* `folder` is on the file system of the final name. */
MUST_USE bool new_file_open(struct arena *arena, const char *folder, mode_t mode, struct new_file *file,
                            struct err *err);
MUST_USE bool new_file_commit(struct arena *arena, struct new_file *file, const char *path, unsigned flags,
                              struct err *err);
void new_file_discard(struct new_file *file);

/* Writes path atomically, with exactly this mode. A link at path is replaced, not followed. */
MUST_USE bool file_write(struct arena *arena, const char *path, struct str content, mode_t mode,
                         unsigned flags, struct err *err);
/* Saves a file that belongs to the user: follows a link, keeps the mode, and makes missing folders. */
MUST_USE bool file_save(struct arena *arena, const char *path, struct str content, struct err *err);

/* Whether anything has this name, a dangling link included. */
bool file_exists(const char *path);
/* These follow links. */
bool is_file(const char *path);
bool is_folder(const char *path);

/* NULL unless path is a link. */
char *link_target(struct arena *arena, const char *path);

/* Makes path and its missing parents. */
MUST_USE bool folder_make(struct arena *arena, const char *path, mode_t mode, struct err *err);
MUST_USE bool folder_make_temp(struct arena *arena, const char *label, const char **path, struct err *err);
MUST_USE bool folder_sync(const char *path, struct err *err);
/* The names in a folder, sorted by byte. A missing folder has none. */
MUST_USE bool folder_list(struct arena *arena, const char *path, struct strings *names, struct err *err);
/* The next entry other than "." and "..", or NULL. */
struct dirent *folder_next(DIR *dir);
/* Removes path and all below it, following no link. A missing path is no error. */
MUST_USE bool tree_remove(const char *path, struct err *err);

/* A whole file, mapped for reading. Declare as `AUTO(file_unmap) struct str mapped = { 0 };`. */
MUST_USE bool file_map(const char *path, struct str *mapped, struct err *err);
void file_unmap(struct str *mapped);
