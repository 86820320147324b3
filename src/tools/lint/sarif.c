#include "base/map.h"
#include "command/verdict.h"
#include "formats/url.h"
#include "tools/lint/finding.h"

static const char *uri_of(struct arena *arena, const char *file)
{
    if (url_is_http(file))
        return file;
    struct buf uri = { arena };
    buf_puts(&uri, *file == '/' ? "file://" : "");
    for (; *file; file++)
        buf_printf(&uri, is_alnum(*file) || is_one_of(*file, "/-._~") ? "%c" : "%%%02X",
                   (unsigned char)*file);
    return buf_cstr(&uri);
}

static void add_location(struct json *result, const struct json *finding)
{
    struct json *location =
        json_set_object(json_push_object(json_set_array(result, "locations")), "physicalLocation");
    json_set_cstr(json_set_object(location, "artifactLocation"), "uri",
                  uri_of(result->arena, json_get_cstr(finding, "file")));
    if (!json_get(finding, "line"))
        return;
    struct json *region = json_set_object(location, "region");
    json_set(region, "startLine", json_get(finding, "line"));
    if (json_get(finding, "column"))
        json_set(region, "startColumn", json_get(finding, "column"));
}

void sarif_replace_result(struct call *call, const struct json *findings)
{
    enum verdict verdict = verdict_from_name(json_get_cstr(call->result, "verdict"));
    call->exit_status = verdict == VERDICT_MATCH   ? EXIT_DONE
                        : verdict == VERDICT_DRIFT ? EXIT_REFUSED
                                                   : EXIT_UNDECIDED;
    call->result = json_new_object(call->arena);
    json_set_cstr(call->result, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_set_cstr(call->result, "version", "2.1.0");
    struct json *run = json_push_object(json_set_array(call->result, "runs"));
    struct json *driver = json_set_object(json_set_object(run, "tool"), "driver");
    json_set_cstr(driver, "name", format(call->arena, "telos %s", call->command->name));
    json_set_cstr(driver, "version", TELOS_VERSION);
    struct json *rules = json_set_array(driver, "rules"), *results = json_set_array(run, "results");
    struct map described = { call->arena };
    JSON_EACH (finding, findings) {
        if (map_add(&described, json_get_str(finding, "rule"))) {
            struct json *rule = json_push_object(rules);
            json_set(rule, "id", json_get(finding, "rule"));
            json_set(json_set_object(rule, "help"), "text", json_get(finding, "fix"));
        }
        const char *severity = json_get_cstr(finding, "severity");
        struct json *result = json_push_object(results);
        json_set(result, "ruleId", json_get(finding, "rule"));
        json_set_cstr(result, "level", equal(severity, "cannot_tell") ? "note" : severity);
        json_set(json_set_object(result, "message"), "text", json_get(finding, "message"));
        if (json_get_cstr(finding, "file"))
            add_location(result, finding);
    }
}

bool sarif_show(const struct json *result, struct screen *screen)
{
    if (!json_get(result, "$schema"))
        return false;
    screen_block(screen, 0, json_dump(screen->text.arena, result, JSON_PRETTY));
    return true;
}
