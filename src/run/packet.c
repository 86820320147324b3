/* `telos proof run`: a run's signed receipts with the bodies that they name. */
#include "run/packet.h"

#include "base/file.h"
#include "ledger/body.h"
#include "run/store.h"

#define RUN_PACKET_SCHEMA "telos.run-proof-packet/v1"

static void run_export(const struct proof *proof, struct json *form)
{
    const struct json *view = json_get(proof->packet, "run");
    LIST_EACH (name, LIST("slug", "base", "fingerprint", "criteria"))
        json_set(form, name, json_get(view, name));
    struct json *outputs = json_set_array(form, "outputs");
    JSON_EACH (entry, json_get(view, "tree")) {
        struct str content = json_get_str(entry, "content");
        if (!str_skip(&content, STR("file:")) && !str_skip(&content, STR("program:")))
            continue;
        struct json *output = json_push_object(outputs);
        json_set(output, "name", json_get(entry, "path"));
        json_set_str(output, "sha256", content);
    }
}

const struct lane run_lanes[] = {
    [LANE_RUN] = { "run", RUN_PACKET_SCHEMA, "claim run{} ledger bodies{}", run_packet_check,
                   .compare = run_packet_compare, .export = run_export },
    [LANE_LOOP] = { "loop-ledger", "project-telos.loop-ledger/v1", "entries[+]", loop_ledger_check,
                    .bare = true },
    { 0 },
};

struct json *run_view(const struct run *run)
{
    struct json *view = json_new_object(run->arena);
    const struct json *latest = run->verdict ? run->verdict : run->check.body;
    json_set_cstr(view, "slug", run->slug);
    json_set_cstr(view, "goal",
                  json_get_str(run->open, "goal").len ? json_get_cstr(run->open, "goal") : run->slug);
    json_set_cstr(view, "status", run->status);
    json_set(view, "spec", json_path(run->open, "spec.text"));
    json_set(view, "base", json_get(run->open, "base"));
    json_set(view, "fingerprint", json_get(latest, "fingerprint"));
    json_set(view, "tree", json_get(latest, "tree"));
    json_set(view, "diff", json_get(run->verdict, "diff"));
    json_set(view, "tests", json_get(run->verdict, "tests"));
    json_set(view, "checks", json_path(run->check.body, "result.checks"));
    json_set(view, "criteria", json_get(run->verdict, "criteria"));
    json_set(view, "history", run->history);
    return view;
}

static bool add_body(const struct run *run, struct json *bodies, const char *digest, struct err *err)
{
    struct str text;
    if (!digest)
        return true;
    if (!body_get(run->arena, run->session, digest, &text, err))
        return false;
    struct json *body = json_set_object(bodies, digest);
    json_set(body, "text", packet_content(body, "digest", text));
    return true;
}

static bool read_ledger(const struct run *run, struct str *text, struct err *err)
{
    AUTO(session_close) struct session session = { .fd = -1 };
    return session_open(run->arena, run->session, &session, err) &&
           file_read(run->arena, session_path(run->arena, run->session), PACKET_FILE_MAX_BYTES, text, err);
}

bool run_recorded(struct call *call, struct run *run, struct err *err)
{
    if (!run_require(call, "running complete rejected uncertain blocked superseded", run, err))
        return false;
    return (run->entries.count && run->entries.items->receipt) ||
           fail(err, ERR_INPUT,
                "%s is only a file that telos-kit left, with no receipts; continue it here first", run->slug);
}

bool proof_run_run(struct call *call, struct err *err)
{
    struct run run;
    struct str ledger;
    if (!run_recorded(call, &run, err) || !read_ledger(&run, &ledger, err))
        return false;
    struct json *packet = packet_new(call->arena, &run_lanes[LANE_RUN]), *view = run_view(&run);
    json_set(packet, "claim", json_get(view, "goal"));
    json_set(packet, "run", view);
    json_set_str(packet, "ledger", ledger);
    struct json *bodies = json_set_object(packet, "bodies");
    VEC_EACH (entry, &run.entries)
        if (!add_body(&run, bodies, json_get_cstr(entry->receipt, "body_sha256"), err) ||
            !add_body(&run, bodies, json_get_cstr(entry->receipt, "diff_sha256"), err))
            return false;
    return packet_deliver(call, &run_lanes[LANE_RUN], packet, run.slug, err);
}
