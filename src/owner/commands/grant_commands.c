/* `telos grant issue`, `loopback`, `status` and `revoke`. */
#include <inttypes.h>
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "command/terminal.h"
#include "ledger/state.h"
#include "owner/grants.h"
#include "owner/key.h"

#define GRANT_ID_BYTES 16

static struct strings items_of(struct call *call, const char *name, char separator)
{
    struct strings items = { 0 };
    for (struct str rest = str_of(arg_text(call, name)), item; str_next(&rest, separator, &item);)
        if (str_trim(item).len)
            strings_add(call->arena, &items, str_dup(call->arena, str_trim(item)));
    return items;
}

static bool check_verbs(const struct strings *verbs, enum tier tier, struct err *err)
{
    LIST_EACH (verb, verbs->items) {
        enum tier floor = TIER_OBSERVE;
        if (equal(verb, "*") && tier != TIER_OBSERVE)
            return fail(err, ERR_USAGE, "'*' is for T1 only; name each verb of a higher tier");
        if (verb_reserved(verb))
            return fail(err, ERR_DENIED, "%s is reserved, and no grant allows it", verb);
        if (!among(verb, "* " BROWSER_VERBS) && !verb_floor(verb, &floor))
            return fail(err, ERR_USAGE, "there is no verb '%s'; verbs look like browser.click or device.read",
                        verb);
        if (floor > tier)
            return fail(err, ERR_USAGE, "%s needs --tier %s or higher", verb, tier_names[floor]);
    }
    return verbs->count || fail(err, ERR_USAGE, "--verbs names no verb");
}

/* As a browser spells it: lower case, with no path and no default port. */
static const char *origin_of(struct arena *arena, const char *given)
{
    struct str origin = str_of(str_lower(arena, str_of(given)));
    if (equal(origin.ptr, LOOPBACK_ORIGINS))
        return origin.ptr;
    origin.len -= str_ends(origin, STR("/"));
    struct str host = origin, port = str_starts(origin, STR("https")) ? STR(":443") : STR(":80");
    if ((!str_skip(&host, STR("https://")) && !str_skip(&host, STR("http://"))) || !host.len ||
        strpbrk(str_dup(arena, host), "/?#@* "))
        return NULL;
    return str_dup(arena, str_slice(origin, 0, origin.len - (str_ends(origin, port) ? port.len : 0)));
}

static bool build_scope(struct call *call, struct json *scope, struct err *err)
{
    struct arena *arena = call->arena;
    struct json *origins = json_set_array(scope, "origins"), *windows = json_set_array(scope, "windows");
    LIST_EACH (given, items_of(call, "origins", ',').items) {
        if (!origin_of(arena, given))
            return fail(err, ERR_USAGE, "'%s' is not an origin such as http://localhost:3000", given);
        json_push_cstr(origins, origin_of(arena, given));
    }
    LIST_EACH (title, items_of(call, "windows", ',').items)
        json_set_cstr(json_push_object(windows), *title == '~' ? "title_contains" : "title",
                      title + (*title == '~'));
    LIST_EACH (name, LIST("paths", "sandbox")) {
        struct json *folders = json_set_array(scope, equal(name, "paths") ? "paths" : "sandbox_roots");
        LIST_EACH (path, items_of(call, name, ',').items)
            json_push_cstr(folders, path_resolve(arena, NULL, path));
    }
    struct json *commands = json_set_array(scope, "exec_allow");
    LIST_EACH (command, items_of(call, "exec", ';').items) {
        struct json *words = json_push(commands, json_new_array(arena));
        if (*command == '*')
            return fail(err, ERR_USAGE, "--exec: a command must start with its program, not '%s'", command);
        for (struct str rest = str_of(command), word; str_next_word(&rest, &word);)
            json_push(words, json_new_str(arena, word));
    }
    LIST_EACH (name, LIST("devices", "senses"))
        json_set(scope, name, json_new_list(arena, items_of(call, name, ',').items));
    return true;
}

static bool check_unattended(const struct json *grant, struct err *err)
{
    if (!equal(json_get_cstr(grant, "tier"), "T3") || !json_count(json_path(grant, "scope.origins")))
        return fail(err, ERR_USAGE, "--unattended needs --tier T3 and --origins");
    JSON_EACH (verb, json_get(grant, "verbs"))
        if (!starts_with(json_cstr(verb), "browser.") || equal(json_cstr(verb), "browser.attach"))
            return fail(err, ERR_USAGE, "--unattended is for Telos's own browser, not for %s",
                        json_cstr(verb));
    return true;
}

static bool build_grant(struct call *call, bool own_app, struct json *grant, struct err *err)
{
    struct arena *arena = call->arena;
    enum tier tier = (enum tier)list_index(tier_names, arg_text(call, "tier"));
    struct strings verbs = items_of(call, "verbs", ',');
    int64_t longest_ms = own_app ? WORKING_DAY_MS : tier_limits[tier].longest_ms;
    int64_t ttl_ms = longest_ms, now_ms = clock_now_ms();
    if (!check_verbs(&verbs, tier, err))
        return false;
    if (arg_given(call, "ttl") &&
        (!duration_from_text(str_of(arg_text(call, "ttl")), &ttl_ms) || !ttl_ms || ttl_ms > longest_ms))
        return fail(err, ERR_USAGE, "--ttl must be a time such as 600 or 10m, and at most %s at %s",
                    duration_to_text(arena, longest_ms), own_app ? LOOPBACK_ORIGINS : tier_names[tier]);
    if (tier >= TIER_CONSEQUENTIAL && !own_app && !arg_given(call, "max_actions"))
        return fail(err, ERR_USAGE, "from T3 on, a grant needs --max-actions");
    if (tier != TIER_CONSEQUENTIAL && arg_int(call, "batch") != 1)
        return fail(err, ERR_USAGE, "--batch is for T3 only");
    json_set_cstr(grant, "schema", "telos.grant/v1");
    json_set_cstr(grant, "grant_id", random_id(arena, "g_", GRANT_ID_BYTES));
    json_set_cstr(grant, "tier", tier_names[tier]);
    json_set(grant, "verbs", json_new_list(arena, verbs.items));
    if (!build_scope(call, json_set_object(grant, "scope"), err))
        return false;
    if (arg_given(call, "max_actions"))
        json_set_int(grant, "max_actions", arg_int(call, "max_actions"));
    json_set_int(grant, "batch", arg_int(call, "batch"));
    json_set_cstr(grant, "issued_at", time_to_iso(arena, now_ms));
    json_set_cstr(grant, "expires_at", time_to_iso(arena, now_ms + ttl_ms));
    json_set_cstr(grant, "owner_ref", "owner_local");
    json_set_cstr(grant, "scope_sha256", json_sha256(arena, json_get(grant, "scope")));
    if (own_app)
        json_set_bool(grant, GRANT_OWN_APP, true);
    if (!arg_flag(call, "unattended"))
        return true;
    json_set_bool(grant, "unattended", true);
    return check_unattended(grant, err);
}

static void show_grant(const struct json *grant, struct screen *screen)
{
    struct arena *arena = screen->text.arena;
    int64_t expires_ms = json_get_time(grant, "expires_at");
    screen_add(screen, STYLE_ACCENT, "%.10s", json_get_or(grant, "grant_id", ""));
    screen_add(screen, STYLE_PLAIN, "  %s for %s", json_get_or(grant, "tier", ""),
               duration_to_text(arena, expires_ms - clock_now_ms()));
    if (json_get(grant, "max_actions"))
        screen_add(screen, STYLE_PLAIN, ", at most %" PRId64 " actions",
                   json_get_int(grant, "max_actions", 0));
    if (json_get_true(grant, "unattended"))
        screen_add(screen, STYLE_WARN, ", unattended");
    if (json_get_true(grant, GRANT_OWN_APP))
        screen_add(screen, STYLE_WARN, ", with password fields");
    screen_line(screen, STYLE_BOLD, "  %s",
                list_join(arena, json_to_strings(arena, json_get(grant, "verbs")).items, ", "));
    JSON_EACH_MEMBER (part, json_get(grant, "scope"))
        if (json_count(part->value))
            screen_line(screen, STYLE_PLAIN, "  %s %s", part->key.ptr,
                        json_dump(arena, part->value, JSON_COMPACT).ptr);
}

static bool issue(struct call *call, bool own_app, struct err *err)
{
    struct arena *arena = call->arena;
    struct json *grant = json_new_object(arena), *fields = json_new_object(arena);
    struct screen screen = screen_for(arena, STDERR_FILENO);
    AUTO(keypair_wipe) struct keypair owner = { 0 };
    if (!build_grant(call, own_app, grant, err))
        return false;
    show_grant(grant, &screen);
    if (terminal_present())
        screen_flush(&screen, STDERR_FILENO);
    if (!owner_unlock(arena, &owner, err))
        return false;
    owner_sign(&owner, grant);
    const char *id = json_get_cstr(grant, "grant_id");
    json_set_cstr(fields, "grant", id);
    json_set_cstr(fields, "grant_sha256", json_sha256(arena, grant));
    LIST_EACH (name, LIST("grant_id", "tier", "expires_at"))
        json_set(call->result, name, json_get(grant, name));
    return owner_record(arena, "owner.grant",
                        format(arena, "%s %s", arg_text(call, "tier"), arg_text(call, "verbs")), fields,
                        err) &&
           state_write(arena, format(arena, "grants/%s.json", id), json_line(arena, grant), WRITE_DURABLE,
                       err);
}

bool grant_issue_run(struct call *call, struct err *err)
{
    return issue(call, false, err);
}

bool grant_loopback_run(struct call *call, struct err *err)
{
    json_set_cstr(call->args, "tier", tier_names[TIER_CONSEQUENTIAL]);
    json_set_cstr(call->args, "verbs", BROWSER_VERBS);
    json_set_cstr(call->args, "origins", LOOPBACK_ORIGINS);
    json_set_int(call->args, "batch", 1);
    json_set_bool(call->args, "unattended", true);
    return issue(call, true, err);
}

bool grant_status_run(struct call *call, struct err *err)
{
    struct json *live = NULL, *rejected = NULL;
    if (!grants_load(call->arena, &live, &rejected, err))
        return false;
    json_set_bool(call->result, "key_present", owner_key_exists(call->arena));
    json_set(call->result, "live", live);
    json_set(call->result, "rejected", rejected);
    return true;
}

void grant_status_show(const struct json *result, struct screen *screen)
{
    JSON_EACH (grant, json_get(result, "live"))
        show_grant(grant, screen);
    if (!json_count(json_get(result, "live")))
        screen_line(screen, STYLE_DIM, "No grant is live.");
    JSON_EACH (other, json_get(result, "rejected"))
        if (!among(json_get_cstr(other, "reason"), "EXPIRED REVOKED"))
            screen_line(screen, STYLE_WARN, "%s is refused: %s", json_get_or(other, "file", ""),
                        json_get_or(other, "reason", ""));
}

/* Revoking only narrows, so it asks for no passphrase. */
bool grant_revoke_run(struct call *call, struct err *err)
{
    struct json *live = NULL, *revoked = json_set_array(call->result, "revoked");
    const char *wanted = arg_text(call, "id");
    if (!grants_load(call->arena, &live, NULL, err))
        return false;
    JSON_EACH (grant, live) {
        struct json *fields = json_new_object(call->arena);
        const char *id = json_get_cstr(grant, "grant_id");
        if (!equal(wanted, "all") && (strlen(wanted) < 4 || !starts_with(id, wanted)))
            continue;
        json_set_cstr(fields, "grant", id);
        if (!owner_record(call->arena, "owner.revoke", id, fields, err))
            return false;
        json_push_cstr(revoked, id);
    }
    return revoked->count || equal(wanted, "all") ||
           fail(err, ERR_NOT_FOUND, "there is no live grant %s; see 'telos grant status'", wanted);
}
