#include "base/system/dirs.h"

#include "base/os/os.h"
#include "base/system/file.h"
#include "base/system/path.h"

const char *env_value(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *env_path(const char *name)
{
    const char *value = getenv(name);
    return starts_with(value, "/") ? value : NULL;
}

const char *home_dir(void)
{
    return env_path("HOME");
}

static const char *xdg_dir(struct arena *arena, const char *variable, const char *under_home)
{
    if (env_path(variable))
        return path_normal(arena, env_path(variable), "telos");
    return home_dir() ? path_normal(arena, home_dir(), under_home) : NULL;
}

const char *state_dir(struct arena *arena)
{
    const char *chosen = env_value("TELOS_STATE_DIR");
    return chosen ? path_normal(arena, NULL, chosen) : xdg_dir(arena, "XDG_STATE_HOME", STATE_UNDER_HOME);
}

const char *config_dir(struct arena *arena)
{
    return xdg_dir(arena, "XDG_CONFIG_HOME", ".config/telos");
}

const char *cache_dir(struct arena *arena)
{
    return xdg_dir(arena, "XDG_CACHE_HOME", ".cache/telos");
}

const char *data_dir(struct arena *arena)
{
    return xdg_dir(arena, "XDG_DATA_HOME", DATA_UNDER_HOME);
}

const char *temp_dir(void)
{
    const char *chosen = env_path("TMPDIR");
    return chosen ? chosen : "/tmp";
}

const char *project_dir(struct arena *arena, const char *start)
{
    const char *found = path_find_upward(arena, start, LIST(".git", ".telos"));
    /* Anyone can leave a marker in a folder such as /tmp. */
    struct stat info;
    if (found && stat(found, &info) == 0 && info.st_mode & S_ISVTX && info.st_mode & S_IWOTH)
        return start;
    /* telos-kit keeps its plugins in ~/.telos, which does not make all of home one project. */
    if (equal(found, home_dir()) && !file_exists(path_join(arena, found, ".git")))
        return start;
    return found ? found : start;
}

const char *prefix_dir(struct arena *arena)
{
    const char *folder = path_parent(arena, os_executable_path(arena));
    if (ends_with(folder, "/libexec/telos"))
        folder = path_parent(arena, folder);
    return path_parent(arena, folder);
}

const char *main_program(struct arena *arena)
{
    const char *self = os_executable_path(arena);
    return ends_with(path_parent(arena, self), "/libexec/telos")
               ? path_join(arena, prefix_dir(arena), "bin/telos")
               : self;
}
