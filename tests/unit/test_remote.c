#include "base/os/os.h"
#include "base/system/file.h"
#include "command/remote.h"

#include "unit.h"

static void note_progress(struct call *call, int64_t done, int64_t total, const char *message)
{
    buf_printf(call->listener.context, "%d/%d %s;", (int)done, (int)total, message);
}

static void note_output(struct call *call, struct str bytes)
{
    buf_add(call->listener.context, bytes);
}

static void note_partial(struct call *call, const struct json *result)
{
    json_write(call->listener.context, result, JSON_COMPACT);
}

/* A socket holds these few bytes, so one process can play both sides, the answering one first. */
TEST(a_call_and_its_reports_arrive_whole)
{
    int ends[2];
    assert_true(os_socket_pair(ends));
    AUTO(fd_close) int near = ends[0], far = ends[1];
    struct json *value = json_new_object(arena);
    json_set_int(value, "exit_status", 7);
    struct call served = {
        .arena = arena, .result = value, .exit_status = EXIT_REFUSED, .listener = remote_listener(&far)
    };
    served.listener.progress(&served, 1, 2, "half");
    call_output(&served, STR("end {}\n"));
    call_partial(&served, value);
    assert_true(remote_answer(far, &served, true, NULL));

    struct buf heard = { arena };
    struct call call = { .arena = arena,
                         .args = value,
                         .from_agent = true,
                         .host_session = "host",
                         .session = "session",
                         .client = "client",
                         .project_root = "/project",
                         .started_ms = -1000,
                         .listener = { note_progress, note_output, note_partial, &heard } };
    struct remote_end end;
    assert_true(remote_call(&call, "job", near, &end));
    assert_string_equal(buf_str(&heard).ptr, "1/2 half;end {}\n{\"exit_status\":7}");
    assert_true(end.done && end.exit_status == EXIT_REFUSED);
    assert_int_equal(json_get_int(end.result, "exit_status", 0), 7);

    const char *name = NULL;
    assert_true(remote_receive(far, &served, &name, NULL));
    assert_string_equal(format(arena, "%s %s %s %s %s", name, served.host_session, served.session,
                               served.client, served.project_root),
                        "job host session client /project");
    assert_true(served.from_agent && served.started_ms == -1000 && served.lifeline == -1);
    assert_int_equal(json_get_int(served.args, "exit_status", 0), 7);
}

static bool call_answered_by(struct arena *arena, const char *answer, struct remote_end *end)
{
    int ends[2];
    assert_true(os_socket_pair(ends));
    AUTO(fd_close) int near = ends[0], far = ends[1];
    assert_true(fd_write_all(far, str_of(answer)));
    return remote_call(&(struct call){ .arena = arena }, "job", near, end);
}

TEST(an_end_is_known_by_its_word_and_not_by_its_keys)
{
    struct remote_end end;
    assert_true(
        call_answered_by(arena, "end {\"result\":{\"a\":1},\"exit_status\":0,\"done\":true}\n", &end));
    assert_true(end.done && json_get_int(end.result, "a", 0) == 1);
    assert_true(
        call_answered_by(arena, format(arena, "end {\"error\":\"no\",\"code\":%d}\n", ERR_DENIED), &end));
    assert_true(!end.done && end.err.code == ERR_DENIED);
    assert_string_equal(end.err.message, "no");
    assert_false(call_answered_by(arena, "{\"exit_status\":0,\"done\":true}\n", &end));
    assert_false(call_answered_by(arena, "end {\"done\":tr\n", &end));
}

TEST(a_call_from_another_version_is_refused)
{
    int ends[2];
    assert_true(os_socket_pair(ends));
    AUTO(fd_close) int near = ends[0], far = ends[1];
    assert_true(fd_write_all(near, STR("call {\"name\":\"job\",\"version\":\"0\"}\n")));
    const char *name = NULL;
    struct err err;
    assert_false(remote_receive(far, &(struct call){ .arena = arena }, &name, &err));
    assert_int_equal(err.code, ERR_UNAVAILABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_and_its_reports_arrive_whole),
        cmocka_unit_test(an_end_is_known_by_its_word_and_not_by_its_keys),
        cmocka_unit_test(a_call_from_another_version_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
