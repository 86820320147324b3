#include "setup/install/install.h"

#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "command/terminal.h"
#include "owner/key.h"
#include "setup/install/plugin.h"
#include "setup/install/program.h"
#include "setup/install/settings.h"

enum operation { INSTALL, UPDATE, UNINSTALL };

struct plan {
    VEC_FIELDS(struct settings);
};

/* --home made absolute, or NULL for the user's own, which must then exist. */
static bool arg_home(const struct call *call, const char **home, struct err *err)
{
    *home = arg_given(call, "home") ? path_normal(call->arena, NULL, arg_text(call, "home")) : NULL;
    return *home || home_dir() || fail(err, ERR_USAGE, "HOME is not set to an absolute path");
}

static void report_host(struct json *entry, const struct settings *settings, enum operation operation,
                        bool program_changed)
{
    bool changed = settings_changed(settings);
    const char *status = operation == UNINSTALL       ? "removed"
                         : !settings->program         ? "installed"
                         : changed || program_changed ? "updated"
                                                      : "up-to-date";
    json_set_cstr(entry, "status", status);
    struct json *files = json_set_array(entry, "changed_files"), *notes = json_set_array(entry, "notes");
    for (size_t i = 0; i < settings->file_count; i++)
        if (!str_eq(settings->files[i].before, settings->files[i].after))
            json_push_cstr(files, settings->files[i].path);
    if (operation == UNINSTALL) {
        json_push_cstr(notes, format(entry->arena, "Restart %s.", settings->target->title));
        return;
    }
    if (settings->server_obstacle)
        json_push_cstr(notes,
                       format(entry->arena, "The MCP server is not registered in %s: %s.",
                              settings->files[settings->file_count - 1].path, settings->server_obstacle));
    if (settings->hooks_off)
        json_push_cstr(notes, format(entry->arena, "No hook runs while %s is %s.",
                                     settings->target->off_switch, settings->target->off_value));
    json_push_cstr(notes, settings->target->next_step);
}

/* Whether a host that stays still runs the copy. One whose settings cannot be read may. */
static bool copy_is_needed(struct call *call, const char *home)
{
    TARGET_EACH (target, "all") {
        struct settings settings;
        struct err err;
        if (equal(arg_text(call, "target"), "all") || equal(arg_text(call, "target"), target->name))
            continue;
        if (!settings_plan(call->arena, target, home, NULL, &settings, &err) || settings.program)
            return true;
    }
    return false;
}

static bool remove_copy(struct call *call, const char *home, struct strings *removed, struct err *err)
{
    const char *copy = program_copy_path(call->arena, home);
    if (!file_exists(copy) || copy_is_needed(call, home))
        return true;
    strings_add(call->arena, removed, copy);
    return arg_flag(call, "dry_run") || program_copy_remove(call->arena, home, err);
}

static bool is_affected(const struct settings *settings, enum operation operation)
{
    return operation == INSTALL || settings->program;
}

static bool carry_out(struct call *call, enum operation operation, struct err *err)
{
    const char *home = NULL;
    if (!arg_home(call, &home, err))
        return false;
    const char *program = operation == UNINSTALL ? NULL : program_to_register(call->arena, home);
    bool dry_run = arg_flag(call, "dry_run"), needs_program = false;
    struct plan plan = { 0 };
    TARGET_EACH (target, arg_text(call, "target")) {
        struct settings settings;
        if (!settings_plan(call->arena, target, home, program, &settings, err))
            return fail_in(err, "nothing was changed; correct this file and try again");
        needs_program = needs_program || (program && is_affected(&settings, operation));
        VEC_PUSH(call->arena, &plan, settings);
    }

    /* The hooks fail closed, so the program comes before them and goes after them. */
    struct strings program_files = { 0 };
    if (needs_program && !program_copy_refresh(call->arena, home, dry_run, &program_files, err))
        return false;
    json_set_bool(call->result, "dry_run", dry_run);
    json_set_cstr(call->result, "program", program);
    struct json *hosts = json_set_array(call->result, "hosts");
    VEC_EACH (settings, &plan) {
        struct json *entry = json_push_object(hosts);
        json_set_cstr(entry, "target", settings->target->name);
        json_set_cstr(entry, "status", "not-installed");
        if (!is_affected(settings, operation))
            continue;
        struct strings skills = { 0 };
        if ((!dry_run && !settings_save(settings, err)) ||
            !plugin_sync(call->arena, settings->target, home,
                         operation == UNINSTALL ? PLUGIN_ABSENT : PLUGIN_PRESENT, dry_run, &skills, err))
            return false;
        report_host(entry, settings, operation, program_files.count || skills.count);
        json_set(entry, "plugin_files", json_new_list(call->arena, skills.items));
    }
    if (operation == UNINSTALL && !remove_copy(call, home, &program_files, err))
        return false;
    json_set(call->result, "program_files", json_new_list(call->arena, program_files.items));
    return true;
}

bool install_run(struct call *call, struct err *err)
{
    if (!carry_out(call, INSTALL, err))
        return false;
    /* The key would land in our own state folder, which is not that of another --home. */
    bool for_us = !arg_given(call, "home") ||
                  equal(path_resolve(call->arena, NULL, arg_text(call, "home")), home_dir());
    AUTO(keypair_wipe) struct keypair owner = { 0 };
    struct err declined;
    if (for_us && !arg_flag(call, "dry_run") && !owner_key_exists(call->arena) &&
        terminal_confirm(call->arena,
                         "Approving a held action takes an owner key, sealed with a passphrase. Make it now?",
                         true) &&
        !owner_key_create(call->arena, &owner, &declined))
        json_set_cstr(call->result, "owner_key_error", declined.message);
    json_set_bool(call->result, "owner_key", owner_key_exists(call->arena));
    return true;
}

bool update_run(struct call *call, struct err *err)
{
    return carry_out(call, UPDATE, err);
}

bool uninstall_run(struct call *call, struct err *err)
{
    return carry_out(call, UNINSTALL, err);
}

void install_show(const struct json *result, struct screen *screen)
{
    const char *program = json_get_cstr(result, "program");
    const struct json *copied = json_get(result, "program_files");
    if (json_get_true(result, "dry_run"))
        screen_line(screen, STYLE_WARN, "Dry run: nothing was changed. This is what would be.");
    if (json_count(copied))
        screen_field(screen, "program", "%s %s", program ? "copied to" : "removed from",
                     program ? program : json_cstr(json_at(copied, 0)));
    JSON_EACH (host, json_get(result, "hosts")) {
        screen_field(screen, json_get_or(host, "target", ""), "%s", json_get_or(host, "status", ""));
        JSON_EACH (file, json_get(host, "changed_files"))
            screen_field(screen, "", "%s", json_cstr(file));
        JSON_EACH (file, json_get(host, "plugin_files"))
            screen_field(screen, "", "%s", json_cstr(file));
        JSON_EACH (note, json_get(host, "notes")) {
            screen_add(screen, STYLE_PLAIN, "%13s", "");
            screen_line(screen, STYLE_WARN, "%s", json_cstr(note));
        }
    }
    if (json_get(result, "owner_key") && !json_get_true(result, "owner_key"))
        screen_field(screen, "owner key", "%s; 'telos keys init' makes one",
                     json_get_or(result, "owner_key_error", "none yet"));
    if (program && !json_get_true(result, "dry_run"))
        screen_line(screen, STYLE_PLAIN,
                    "Once an agent has used a tool, 'telos doctor' shows what is enforced.");
}

bool update_status_run(struct call *call, struct err *err)
{
    const char *home = NULL;
    struct strings stale = { 0 };
    if (!arg_home(call, &home, err) || !program_copy_refresh(call->arena, home, true, &stale, err))
        return false;
    bool for_all = equal(arg_text(call, "target"), "all");
    struct json *hosts = for_all ? json_set_array(call->result, "hosts") : NULL;
    TARGET_EACH (target, arg_text(call, "target")) {
        struct settings settings;
        if (!settings_plan(call->arena, target, home, program_to_register(call->arena, home), &settings, err))
            return false;
        struct strings skills = { 0 };
        if (!plugin_sync(call->arena, target, home, PLUGIN_PRESENT, true, &skills, err))
            return false;
        bool available = settings.program && (stale.count || skills.count || settings_changed(&settings));
        struct json *entry = for_all ? json_push_object(hosts) : call->result;
        json_set_cstr(entry, "target", target->name);
        json_set_cstr(entry, "status",
                      available          ? "update-available"
                      : settings.program ? "up-to-date"
                                         : "not-installed");
        json_set_cstr(entry, "installedVersion",
                      settings.program ? program_version(call->arena, settings.program) : NULL);
        json_set_cstr(entry, "latestVersion", TELOS_VERSION);
        json_set_bool(entry, "updateAvailable", available);
    }
    return true;
}

void update_status_show(const struct json *result, struct screen *screen)
{
    const char *target = json_get_cstr(result, "target");
    if (json_get_true(result, "updateAvailable"))
        screen_field(screen, target, "update-available: run 'telos update %s'", target);
    else if (target)
        screen_field(screen, target, "%s", json_get_or(result, "status", ""));
    JSON_EACH (host, json_get(result, "hosts"))
        update_status_show(host, screen);
}
