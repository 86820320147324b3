/* Shows our script which elements listen for the pointer, which it cannot see from its own world. */
#include "tools/control/browser/task.h"

#define MAX_LISTENERS 3000
#define FEW_LISTENERS 20 /* are sooner resolved again than asked about */
#define POINTER_EVENTS "click dblclick mousedown mouseup pointerdown pointerup contextmenu"

/* Asks for the nodes all at once, and adds each one's id and handle to a script's arguments. */
static void resolve_nodes(struct task *task, struct frame *frame, const struct json *node_ids,
                          struct json *arguments)
{
    struct cdp *cdp = &task->browser->cdp;
    struct json *replies = cdp->other_replies = json_new_array(task->arena);
    int64_t first = cdp->last_id + 1;
    JSON_EACH (id, node_ids)
        cdp_send(cdp, frame->session, "DOM.resolveNode",
                 FIELDS(VALUE("backendNodeId", id), NUMBER("executionContextId", frame->context),
                        TEXT("objectGroup", HANDLES)));
    int64_t last = first + (int64_t)node_ids->count - 1;
    json_push(replies, object_of(task->arena,
                                 FIELDS(NUMBER("id", last), VALUE("result", task_await(task, last, NULL)))));
    cdp->other_replies = NULL;
    JSON_EACH (reply, replies) {
        const struct json *id =
            json_at(node_ids, (size_t)((int64_t)json_real(json_get(reply, "id"), 0) - first));
        const struct json *handle = json_path(reply, "result.object.objectId");
        if (!id || !handle)
            continue;
        json_set(json_push_object(arguments), "value", id);
        json_set(json_push_object(arguments), "objectId", handle);
    }
}

/* Adds the ids that are new to `seen`. Chrome also goes into shadow roots, and frames of the same session. */
static void add_listening(struct task *task, struct frame *frame, struct map *seen, struct json *node_ids)
{
    /* Asked from a world such as ours, Chromium 156 at times crashes the tab. */
    if (!main_context(task->browser, frame))
        return;
    const struct json *reply = task_command(
        task, frame->session, "DOMDebugger.getEventListeners",
        FIELDS(TEXT("objectId", frame_document(task, frame)), NUMBER("depth", -1), FLAG("pierce", true)),
        NULL);
    JSON_EACH (listener, json_get(reply, "listeners")) {
        const struct json *id = json_get(listener, "backendNodeId");
        if (id && among(json_get_or(listener, "type", ""), POINTER_EVENTS) &&
            map_add(seen, json_dump(task->arena, id, JSON_COMPACT)) && node_ids->count < MAX_LISTENERS)
            json_push(node_ids, id);
    }
}

void frame_find_listeners(struct task *task, struct frame *frame)
{
    struct map seen = { task->arena };
    struct json *node_ids = json_new_array(task->arena);
    /* A node keeps the classes of the frame that first asks for it, so those of inner frames are left alone.
     */
    VEC_EACH (inner, &task->frames)
        if (equal(inner->parent_id, frame->id) && equal(inner->session, frame->session) &&
            frame_enter(task, inner, NULL))
            add_listening(task, inner, &seen, json_new_array(task->arena));
    add_listening(task, frame, &seen, node_ids);
    const struct json *unknown = node_ids;
    if (node_ids->count > FEW_LISTENERS)
        unknown = frame_run(task, frame, "unknownNodes", FIELDS(VALUE("ids", node_ids)), NULL);
    struct json *arguments = array_of(task->arena, FIELDS(VALUE("value", node_ids)));
    if (json_count(unknown))
        resolve_nodes(task, frame, unknown, arguments);
    /* Commands run in order, so nothing need wait for this one. */
    cdp_send(&task->browser->cdp, frame->session, "Runtime.callFunctionOn",
             FIELDS(TEXT("functionDeclaration",
                         "(...given) => globalThis[Symbol.for('telos')].setListeners(...given)"),
                    NUMBER("executionContextId", frame->context), VALUE("arguments", arguments)));
}
