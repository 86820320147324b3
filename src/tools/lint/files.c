#include "tools/lint/files.h"

#include "base/system/file.h"
#include "base/system/git.h"
#include "base/system/path.h"

#define MARKDOWN ".md .markdown"
#define OTHERS_FOLDERS "node_modules vendor third_party"

static bool has_extension(struct arena *arena, const char *path, const char *extensions)
{
    return *path_extension(path) && among(str_lower(arena, str_of(path_extension(path))), extensions);
}

static bool add_file(struct arena *arena, const char *path, struct strings *paths, struct err *err)
{
    strings_add(arena, paths, path);
    return paths->count <= DOCTOR_MAX_FILES ||
           fail(err, ERR_TOO_LARGE, "there are more than %d files; name a smaller folder", DOCTOR_MAX_FILES);
}

bool files_below(struct arena *arena, const char *path, const char *extensions, struct strings *paths,
                 struct err *err)
{
    struct strings names = { 0 };
    if (!is_folder(path))
        return add_file(arena, path, paths, err);
    if (!folder_list(arena, path, &names, err))
        return false;
    LIST_EACH (name, names.items) {
        const char *child = path_join(arena, path, name);
        bool wanted = is_folder(child) ? *name != '.' && !among(name, OTHERS_FOLDERS)
                                       : has_extension(arena, name, extensions) && is_file(child);
        if (wanted && !link_target(arena, child) && !files_below(arena, child, extensions, paths, err))
            return false;
    }
    return true;
}

const char *doctor_target(struct call *call)
{
    return arg_given(call, "path") ? path_resolve(call->arena, NULL, arg_text(call, "path"))
                                   : call_project_root(call);
}

const char *doctor_root(struct call *call)
{
    const char *target = doctor_target(call), *project = call_project_root(call);
    if (path_within(target, project))
        return project;
    return is_folder(target) ? target : path_parent(call->arena, target);
}

bool doctor_documents(struct call *call, struct strings *paths, struct err *err)
{
    struct arena *arena = call->arena;
    const char *target = doctor_target(call);
    struct str listing;
    if (!is_folder(target) || !git_root(arena, target))
        return files_below(arena, target, MARKDOWN, paths, err);
    if (!git_run(arena, target, LIST("ls-files", "-z", "--cached", "--others", "--exclude-standard"),
                 &listing, err))
        return false;
    for (struct str name; str_next(&listing, '\0', &name);) {
        const char *path = path_join(arena, target, name.ptr);
        if (has_extension(arena, path, MARKDOWN) && !strstr(name.ptr, "node_modules/") && is_file(path) &&
            !link_target(arena, path) && !add_file(arena, path, paths, err))
            return false;
    }
    return true;
}
