#include "proof/witness.h"

#include "base/system/dirs.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "base/system/process.h"
#include "proof/packet.h"

static bool ask(struct arena *arena, const char *program, const char *const *args, struct json *record,
                struct json **reply, struct err *err)
{
    struct strings argv = { 0 };
    struct process_result result;
    if (among(path_extension(program), ".js .mjs .cjs"))
        strings_add(arena, &argv, "node");
    strings_add(arena, &argv, program);
    strings_add_list(arena, &argv, args);
    if (!process_run(arena, &(struct process){ argv.items, .max_output_bytes = MIB }, &result, err))
        return false;
    json_set_int(record, "exit_code", result.exit_code);
    return (!result.timed_out && json_parse(arena, result.out, reply, NULL) &&
            json_get_cstr(*reply, "verdict")) ||
           fail(err, ERR_UNAVAILABLE, "the witness gave no verdict (exit %d)", result.exit_code);
}

static bool ask_program(struct proof *proof, const char *program, const char *folder, struct json *record,
                        struct err *err)
{
    const char *path = path_join(proof->arena, folder, "packet.json");
    struct json *reply = NULL;
    if (!file_write(proof->arena, path, json_line(proof->arena, proof->packet), 0600, 0, err) ||
        !ask(proof->arena, program, LIST(path), record, &reply, err))
        return false;
    enum verdict verdict = verdict_from_name(json_get_cstr(reply, "verdict"));
    json_set_verdict(record, verdict);
    packet_set_text(record, "reason", json_get_cstr(reply, "reason"));
    if (verdict != VERDICT_MATCH)
        proof_fail(proof, verdict, "witness_disagrees", "witness");
    return true;
}

/* emet compares two files: the hashed bytes that were stored with the packet, and those that it has now. */
static bool ask_emet(struct proof *proof, const char *program, const char *folder, struct json *record,
                     struct err *err)
{
    struct arena *arena = proof->arena;
    const char *source = path_join(arena, folder, "source.json"),
               *view = path_join(arena, folder, "view.json");
    struct str hashed = packet_hashed_bytes(arena, proof->packet), stored = hashed;
    bool kept = proof->file && equal(path_name(proof->file), "packet.json") &&
                file_read(arena, path_join(arena, path_parent(arena, proof->file), "packet.canonical.json"),
                          PACKET_MAX_BYTES, &stored, NULL);
    struct json *reply = NULL;
    if (!file_write(arena, source, stored, 0600, 0, err) || !file_write(arena, view, hashed, 0600, 0, err) ||
        !ask(arena, program, LIST("coherence", "--json", source, view), record, &reply, err))
        return false;
    const char *said = json_get_cstr(reply, "verdict");
    bool differs = equal(said, "VIEW_DIFFERS_FROM_SOURCE");
    json_set_verdict(record, differs                   ? VERDICT_DRIFT
                             : equal(said, "COHERENT") ? VERDICT_MATCH
                                                       : VERDICT_UNVERIFIABLE);
    packet_set_text(record, "emet_verdict", said);
    packet_set_text(record, "emet_version", json_get_cstr(reply, "emet_version"));
    packet_set_text(record, "spec_version", json_get_cstr(reply, "spec_version"));
    json_set_cstr(record, "subject", "packet.canonical");
    json_set_cstr(record, "source", kept ? "stored" : "same_bytes");
    if (differs)
        proof_drift(proof, "witness_disagrees", "witness");
    return true;
}

void witness_consult(struct proof *proof)
{
    const char *program = arg_text(proof->call, "witness"), *emet = env_value("TELOS_EMET_CLI"),
               *folder = NULL;
    struct json *record = json_set_object(proof->report, "witness");
    struct err err = { .message = "no witness was named" };
    json_set_cstr(record, "status", "witnessed");
    if (program || emet)
        proof_check(proof, "witness");
    bool reached = (program || emet) && folder_make_temp(proof->arena, "witness", &folder, &err) &&
                   (program ? ask_program(proof, program, folder, record, &err)
                            : ask_emet(proof, emet, folder, record, &err));
    if (folder && !tree_remove(folder, NULL))
        json_set_cstr(record, "left_behind", folder);
    json_set_cstr(proof->report, "witness_coverage", reached ? "witnessed" : "not_witnessed");
    if (reached)
        return;
    if (program || emet) {
        struct json *checks = json_get(proof->report, "checks");
        json_remove_at(checks, checks->count - 1);
        json_set_bool(record, "lost", true);
    }
    json_set_cstr(record, "status", "unavailable");
    json_set_verdict(record, VERDICT_UNVERIFIABLE);
    packet_set_text(record, "reason", err.message);
}
