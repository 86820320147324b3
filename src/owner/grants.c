/* Reading, checking and using grants. */
#include "owner/grants.h"

#include "base/system/clock.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "ledger/state.h"
#include "owner/key.h"

#define CLOCK_SKEW_MS MINUTE_MS

const struct tier_limits tier_limits[] = {
    [TIER_OBSERVE] = { 8 * HOUR_MS },
    [TIER_REVERSIBLE] = { 4 * HOUR_MS },
    [TIER_CONSEQUENTIAL] = { HOUR_MS, 2 * MINUTE_MS },
    [TIER_EXECUTE] = { 15 * MINUTE_MS, MINUTE_MS },
    [TIER_HARDWARE] = { 15 * MINUTE_MS, MINUTE_MS },
};

static const struct {
    const char *domain, *verbs;
    enum tier floor;
} floors[] = {
    { "browser.", "runverify", TIER_CATALOG },
    { "browser.", "tabs snapshot text wait screenshot console network request evidence", TIER_OBSERVE },
    { "app.", "windows tree value resolve", TIER_OBSERVE },
    { "device.", "ls read", TIER_OBSERVE },
    { "device.", "write", TIER_REVERSIBLE },
    { "browser.",
      "navigate back reload closetab click fill focus type press select hover drag scroll upload download "
      "dialog input apifetch emulate mock login run attach",
      TIER_CONSEQUENTIAL },
    { "app.", "invoke setvalue select focus restore", TIER_CONSEQUENTIAL },
    { "browser.", "eval", TIER_EXECUTE },
    { "device.", "exec", TIER_EXECUTE },
    { "app.", "input type", TIER_HARDWARE },
};

static const struct {
    const char *verb, *other_names;
} synonyms[] = {
    { "browser.snapshot", "browser.snapshot-ax" },
    { "browser.text", "browser.gettext browser.snapshot-text browser.snapshot-dom" },
    { "browser.wait", "browser.waitfor" },
    { "browser.screenshot", "browser.snapshot-visual" },
    { "browser.network", "browser.netcap" },
    { "browser.click", "browser.click-ref" },
    { "browser.fill", "browser.fill-ref browser.autofill browser.autofillframe browser.spatialfill "
                      "browser.spatialfillframe" },
    { "browser.select", "browser.select-ref" },
    { "browser.focus", "browser.focus-ref" },
    { "browser.input", "browser.behave" },
    { "browser.eval", "browser.evalfile browser.evalframe" },
    { "app.tree", "app.snapshot-ax" },
};

const char *verb_main_name(const char *verb)
{
    for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
        if (among(verb, synonyms[i].other_names))
            return synonyms[i].verb;
    return verb;
}

bool verb_floor(const char *verb, enum tier *tier)
{
    verb = verb_main_name(verb);
    for (size_t i = 0; i < ARRAY_SIZE(floors); i++)
        if (starts_with(verb, floors[i].domain) && among(verb + strlen(floors[i].domain), floors[i].verbs)) {
            *tier = floors[i].floor;
            return true;
        }
    return false;
}

bool grant_names(const struct json *grant, const char *verb)
{
    enum tier floor = TIER_HARDWARE;
    if (!verb_floor(verb, &floor) || (int)floor > list_index(tier_names, json_get_cstr(grant, "tier")))
        return false;
    bool everyday = starts_with(verb, "browser.") && !among(verb, "browser.attach browser.eval");
    JSON_EACH (item, json_get(grant, "verbs")) {
        const char *named = json_cstr(item);
        if (equal(verb_main_name(named), verb) || equal(named, "*") ||
            (everyday && equal(named, BROWSER_VERBS)))
            return true;
    }
    return false;
}

bool verb_reserved(const char *verb)
{
    return starts_with(verb, "sense.") || starts_with(verb, "hardware.");
}

static const char *why_rejected(struct arena *arena, const struct json *grant, const char *file)
{
    const char *id = json_get_or(grant, "grant_id", "");
    int tier = list_index(tier_names, json_get_cstr(grant, "tier"));
    int64_t issued_ms = json_get_time(grant, "issued_at"), expires_ms = json_get_time(grant, "expires_at"),
            now_ms = clock_now_ms();
    if (!equal(json_get_cstr(grant, "schema"), "telos.grant/v1") || tier < 0 ||
        !equal(file, format(arena, "%s.json", id)) || !issued_ms || !expires_ms)
        return "MALFORMED";
    if (!owner_signed(arena, grant))
        return "BAD_SIGNATURE";
    int64_t longest_ms = json_get_true(grant, GRANT_OWN_APP) ? WORKING_DAY_MS : tier_limits[tier].longest_ms;
    if (now_ms >= expires_ms || expires_ms - issued_ms > longest_ms)
        return "EXPIRED";
    if (now_ms + CLOCK_SKEW_MS < issued_ms)
        return "NOT_YET_VALID";
    /* Revocations are in the ledger, so putting a file back does not bring a grant back. */
    return json_count(owner_records(arena, "owner.revoke", "grant", id, issued_ms)) ? "REVOKED" : NULL;
}

bool grants_load(struct arena *arena, struct json **live, struct json **rejected, struct err *err)
{
    struct strings names = { 0 };
    struct json *others = json_new_array(arena);
    *live = json_new_array(arena);
    if (!folder_list(arena, state_path(arena, "grants"), &names, err))
        return false;
    LIST_EACH (name, names.items) {
        if (!ends_with(name, ".json"))
            continue;
        const struct json *grant = state_read_json(arena, path_join(arena, "grants", name), MIB);
        const char *reason = why_rejected(arena, grant, name);
        if (!reason) {
            json_push(*live, grant);
            continue;
        }
        struct json *entry = json_push_object(others);
        json_set_cstr(entry, "file", name);
        json_set_cstr(entry, "grant_id", json_get_cstr(grant, "grant_id"));
        json_set_cstr(entry, "reason", reason);
    }
    if (rejected)
        *rejected = others;
    return true;
}

static bool any_folder_holds(const struct json *folders, const char *path)
{
    JSON_EACH (folder, folders)
        if (path_within(path, json_cstr(folder)))
            return true;
    return false;
}

bool grants_cover_path(struct arena *arena, const char *path, bool writing)
{
    struct json *live = NULL;
    if (!grants_load(arena, &live, NULL, NULL))
        return false;
    JSON_EACH (grant, live) {
        if (any_folder_holds(json_path(grant, "scope.sandbox_roots"), path))
            return true;
        if (!writing && any_folder_holds(json_path(grant, "scope.paths"), path))
            return true;
    }
    return false;
}

bool grant_used_up(struct arena *arena, const struct json *grant)
{
    const char *id = json_get_or(grant, "grant_id", "");
    int64_t allowed = json_get_int(grant, "max_actions", 0), issued_ms = json_get_time(grant, "issued_at");
    return allowed &&
           (int64_t)json_count(owner_records(arena, "owner.spend", "grant", id, issued_ms)) >= allowed;
}

bool grant_spend(struct arena *arena, const struct json *grant, const char *verb, struct err *err)
{
    const char *id = json_get_or(grant, "grant_id", "");
    AUTO(fd_close) int lock = -1;
    if (!json_get_int(grant, "max_actions", 0))
        return true;
    if (!state_lock(arena, "grants/lock", 0, &lock, err))
        return false;
    if (grant_used_up(arena, grant))
        return fail(err, ERR_DENIED, "the actions of %s are used up", id);
    struct json *fields = json_new_object(arena);
    json_set_cstr(fields, "grant", id);
    return owner_record(arena, "owner.spend", format(arena, "%s under %.10s", verb, id), fields, err);
}
