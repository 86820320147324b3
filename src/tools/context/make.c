/* `telos context-pack`. */
#include "base/system/file.h"
#include "base/system/path.h"
#include "run/store.h"
#include "tools/context/handlers.h"

#define RANKING_LENGTH 20
#define MAX_PINS 256

static void pin(struct search *search, struct candidate *file, const char *reason, struct pins *pins)
{
    VEC_EACH (known, pins)
        if (known->file == file)
            return;
    if (pins->count < MAX_PINS && search_read_closely(search, file))
        VEC_PUSH(search->arena, pins, (struct pin){ file, reason });
}

static bool pin_active(struct call *call, struct search *search, const char *given, struct pins *pins,
                       struct err *err)
{
    const char *path = path_resolve(call->arena, search->root, given);
    path = path_below(call->from_agent || file_exists(path) ? path : path_resolve(call->arena, NULL, given),
                      search->root);
    bool listed = false;
    VEC_EACH (file, &search->files) {
        if (!path || (*path && !path_within(file->path, path)))
            continue;
        listed = true;
        pin(search, file, "active file", pins);
    }
    return listed ||
           fail(err, ERR_NOT_FOUND, "active path %s is not a file of the project, or git ignores it", given);
}

/* Whether instructions lie in a folder above the file. Those under a folder such as .cursor count from its
 * parent. */
static bool governs(const char *instructions, const char *path)
{
    const char *hidden = *instructions == '.' ? instructions : strstr(instructions, "/.");
    return !strncmp(instructions, path, (size_t)((hidden ? hidden : path_name(instructions)) - instructions));
}

/* Instructions for the leading files come first, so that a small budget reaches them. */
static bool pin_all(struct call *call, struct search *search, struct pins *pins, struct err *err)
{
    const char *leader = search->ranked.count ? search->ranked.items[0]->path : "";
    VEC_EACH (file, &search->files)
        if (file->kind == KIND_INSTRUCTIONS && governs(file->path, leader))
            pin(search, file, "instruction file", pins);
    struct strings active = arg_list(call, "active");
    LIST_EACH (given, active.items)
        if (!pin_active(call, search, given, pins, err))
            return false;
    VEC_EACH (file, &search->files)
        if (file->kind == KIND_INSTRUCTIONS)
            pin(search, file, "instruction file", pins);
    return true;
}

static struct json *count_exclusions(struct search *search, const struct pack *pack)
{
    size_t counts[EXCLUSION_COUNT] = { 0 }, packed = 0, relevant = 0;
    VEC_EACH (piece, &pack->pieces)
        packed += piece == pack->pieces.items || piece[-1].file != piece->file;
    VEC_EACH (file, &search->files) {
        counts[file->exclusion]++;
        relevant += !file->exclusion && (file->outline || file->counts.count);
    }
    counts[EXCLUDED_IRRELEVANT] = counts[INCLUDED] - relevant;
    counts[EXCLUDED_BUDGET] = relevant - packed;
    struct json *exclusions = json_new_object(search->arena);
    for (size_t i = INCLUDED + 1; i < EXCLUSION_COUNT; i++)
        if (counts[i])
            json_set_size(exclusions, exclusion_names[i], counts[i]);
    return exclusions;
}

static bool record_in_run(struct call *call, struct run *run, struct err *err)
{
    struct json *body = json_new_object(call->arena);
    json_set(body, "subject", arg_json(call, "query"));
    LIST_EACH (name, LIST("context_pack_hash", "ranking", "source_refs"))
        json_set(body, name, json_get(call->result, name));
    return run_append(run, "observed", (struct receipt){ "run.context", .body = body }, err);
}

bool context_pack_run(struct call *call, struct err *err)
{
    struct arena *arena = call->arena;
    struct json *result = call->result;
    struct str query = str_of(arg_text(call, "query"));
    struct pins pins = { 0 };
    struct run run;
    if (str_eq(query, STR("-")) && !call->from_agent && !input_read(arena, "-", QUERY_MAX_BYTES, &query, err))
        return false;
    if (!str_trim(query).len || query.len > QUERY_MAX_BYTES)
        return fail(err, query.len > QUERY_MAX_BYTES ? ERR_TOO_LARGE : ERR_USAGE,
                    "the query must have some text, and at most 1 MiB");
    AUTO(search_close) struct search search = { .arena = arena, .root = call_project_root(call) };
    if (!search_run(&search, query, err) || !pin_all(call, &search, &pins, err))
        return false;
    struct json *ranking = json_set_array(result, "ranking"), *pinned = json_set_array(result, "pinned");
    for (size_t i = 0; i < MIN(search.ranked.count, RANKING_LENGTH); i++)
        json_push_cstr(ranking, search.ranked.items[i]->path);
    VEC_EACH (one, &pins)
        json_push_cstr(pinned, one->file->path);

    size_t budget = (size_t)arg_int(call, "budget");
    struct pack pack = pack_fill(&search, &pins, budget);
    bool in_run = run_of_call(call, &run, NULL) && run.open && run.status == RUN_RUNNING;
    json_set_cstr(result, "untrusted", UNTRUSTED_NOTE);
    json_set_str(result, "markdown", pack.markdown);
    json_set_size(result, "tokens", pack.tokens);
    json_set_size(result, "files", search.files.count);
    json_set(result, "exclusions", count_exclusions(&search, &pack));
    json_set_optional(result, "run", in_run ? run.slug : NULL);
    envelope_write(&search, &pack, budget, result);
    envelope_seal(result);
    return !in_run || record_in_run(call, &run, err);
}
