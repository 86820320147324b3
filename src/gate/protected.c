#include "gate/protected.h"

#include "anchor/anchor.h"
#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "base/system/spelling.h"
#include "base/text/unicode.h"
#include "gate/git_hooks.h"
#include "hosts/hosts.h"
#include "policy/policy.h"
#include "secrets/paths.h"

struct protected_path {
    const char *path, *rule;
};

struct protections {
    struct arena *arena;
    VEC(struct protected_path) all;
    struct map hook_folders;
};

/* Settings are often links into a dotfiles repository, and either end would do to change them. */
static void protect(struct protections *protections, const char *folder, const char *name, const char *rule)
{
    if (!folder)
        return;
    const char *path =
        path_resolve_parent(protections->arena, NULL, path_join(protections->arena, folder, name));
    VEC_PUSH(protections->arena, &protections->all, (struct protected_path){ path, rule });
    if (link_target(protections->arena, path))
        VEC_PUSH(protections->arena, &protections->all,
                 (struct protected_path){ path_resolve(protections->arena, NULL, path), rule });
}

static void protect_in_home(struct protections *protections, const struct zones *zones,
                            const struct host *host, const char *name, const char *rule)
{
    struct arena *arena = protections->arena;
    protect(protections, host_moved_path(arena, host, name), "", rule);
    if (!zones->home)
        return;
    /* Most hosts are not on the machine, and one look then shows that no link is in the way. */
    if (file_exists(format(arena, "%s/%.*s", zones->home, (int)strcspn(name, "/"), name)))
        protect(protections, zones->home, name, rule);
    else
        VEC_PUSH(arena, &protections->all,
                 (struct protected_path){ path_join(arena, zones->home, name), rule });
}

static void protect_host(struct protections *protections, const struct zones *zones, const struct host *host)
{
    struct arena *arena = protections->arena;
    struct strings hook_settings = host_hook_settings(arena, host);
    LIST_EACH (name, hook_settings.items)
        protect_in_home(protections, zones, host, name, "telos.hook-settings");
    if (list_index(hook_settings.items, host->server.file) < 0)
        protect_in_home(protections, zones, host, host->server.file, "host.settings");
    LIST_EACH (name, host->project_settings)
        VEC_PUSH(arena, &protections->all,
                 (struct protected_path){ path_join(arena, zones->project, name), "host.settings" });
}

static struct protections list_protections(const struct zones *zones)
{
    struct arena *arena = zones->arena;
    struct protections protections = { arena, .hook_folders = { arena } };
    protect(&protections, state_dir(arena), "", "telos.files");
    protect(&protections, config_dir(arena), "", "telos.files");
    LIST_EACH (name, LIST("policy.yml", "policy.yaml"))
        protect(&protections, config_dir(arena), name, "telos.files");
    protect(&protections, main_program(arena), "", "telos.files");
    protect(&protections, prefix_dir(arena), "libexec/telos", "telos.files");
    protect(&protections, data_dir(arena), "", "telos.files");
    LIST_EACH (name, LIST(PROJECT_POLICY, PROJECT_POLICY_YAML, PROJECT_ANCHOR))
        protect(&protections, zones->project, name, "telos.files");
    HOST_EACH (host)
        protect_host(&protections, zones, host);
    return protections;
}

static void note(const struct zones *zones, struct effects *effects, const struct access *access,
                 const char *rule)
{
    size_t before = effects->findings.count;
    effects_find(effects, rule,
                 format(zones->arena, "%s %s", access_names[access->kind], zones_name(zones, access->path)),
                 access->command);
    if (effects->findings.count > before)
        effects->findings.items[before].path = access->path;
}

static void check_read(const struct zones *zones, const char *state, struct effects *effects,
                       const struct access *access)
{
    const char *in_state = path_below(access->path, state);
    bool open_to_all = starts_with(in_state, "receipts") || starts_with(in_state, "heads") ||
                       (in_state && strstr(in_state, ".pub"));
    if (in_state && !open_to_all)
        note(zones, effects, access, "telos.files");
    else if (is_secret_path(access->path) || (access->recursive && is_secret_folder(access->path)))
        note(zones, effects, access, "secrets.read");
}

static bool is_device(const char *path)
{
    return starts_with(path, "/dev/") && !starts_with(path, "/dev/shm/") && !starts_with(path, "/dev/pts/") &&
           !starts_with(path, "/dev/tty");
}

static void check_change(const struct zones *zones, struct protections *protections, struct effects *effects,
                         const struct access *access)
{
    bool sweeps = access->recursive || access->kind == ACCESS_MOVE;
    if (sweeps && is_vital_folder(access->path)) {
        note(zones, effects, access, access->kind == ACCESS_DELETE ? "files.vital" : "files.permissions");
        return;
    }
    if (git_hook_is_disabled(effects, access, zones->project, &protections->hook_folders))
        note(zones, effects, access, "git.skip-hook");
    if (is_device(access->path) && access->kind >= ACCESS_EDIT)
        note(zones, effects, access, "files.device");
    /* A file that does not exist yet has no stored spelling, and would be read under any. */
    const char *folded = access->ignores_case ? unicode_fold(zones->arena, access->path) : NULL;
    VEC_EACH (known, &protections->all)
        if (path_within(access->path, known->path) ||
            (folded && path_within(folded, unicode_fold(zones->arena, known->path))) ||
            (sweeps && path_within(known->path, access->path) && file_exists(known->path)))
            note(zones, effects, access, known->rule);
}

void protected_find(const struct zones *zones, struct effects *effects)
{
    struct protections protections = { 0 };
    const char *state = state_dir(zones->arena);
    state = state ? path_resolve(zones->arena, NULL, state) : NULL;
    VEC_EACH (access, &effects->accesses) {
        if (access->is_guess)
            continue;
        if (access->kind != ACCESS_READ || access->shown)
            access->ignores_case = spelling_is_ignored(zones->arena, access->path);
        if (access->kind != ACCESS_READ && !protections.arena)
            protections = list_protections(zones);
        if (access->kind != ACCESS_READ)
            check_change(zones, &protections, effects, access);
        else if (access->shown)
            check_read(zones, state, effects, access);
    }
}
