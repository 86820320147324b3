#include "run/checks/junit.h"

#include "base/system/clock.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "run/checks/check.h"

static const char *xml_text(struct arena *arena, struct str text)
{
    struct buf visible = { arena }, out = { arena };
    text_add_visible(&visible, text, "\n\t");
    for (struct str rest = buf_str(&visible); rest.len;) {
        uint32_t c = utf8_next(&rest);
        if (c < 0x80 && is_one_of((char)c, "<>&\""))
            buf_printf(&out, "&#%u;", c);
        else
            utf8_add(&out, c == 0xfffe || c == 0xffff || is_surrogate(c) ? UTF8_REPLACEMENT : c);
    }
    return buf_cstr(&out);
}

struct suite {
    struct buf cases;
    size_t tests, failures, errors, skipped;
};

/* `fault` is JUnit's element for what went wrong, or NULL. */
static void add_case(struct suite *suite, const char *group, const char *name, const char *fault,
                     const char *message, const struct json *check)
{
    struct arena *arena = suite->cases.arena;
    suite->tests++;
    suite->failures += equal(fault, "failure");
    suite->errors += equal(fault, "error");
    suite->skipped += equal(fault, "skipped");
    buf_printf(&suite->cases, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">\n",
               xml_text(arena, str_of(group)), xml_text(arena, str_of(name)),
               (double)json_get_int(check, "durationMs", 0) / SECOND_MS);
    if (fault)
        buf_printf(&suite->cases, "      <%s message=\"%s\"/>\n", fault, xml_text(arena, str_of(message)));
    if (json_get_str(check, "output").len)
        buf_printf(&suite->cases, "      <system-out>%s</system-out>\n",
                   xml_text(arena, json_get_str(check, "output")));
    buf_puts(&suite->cases, "    </testcase>\n");
}

struct str junit_report(struct arena *arena, const struct json *verification)
{
    static const char *const faults[] = { [VERDICT_UNVERIFIABLE] = "error", [VERDICT_DRIFT] = "failure" };
    struct suite suite = { { arena } };
    JSON_EACH (check, json_get(verification, "checks"))
        add_case(&suite, format(arena, "%s.%s", json_get_cstr(check, "kind"), json_get_cstr(check, "name")),
                 json_get_cstr(check, "command"),
                 equal(json_get_cstr(check, "status"), "skipped") ? "skipped" : faults[check_verdict(check)],
                 json_get_or(check, "detail", "an earlier command failed"), check);
    JSON_EACH (objection, json_get(verification, "objections"))
        if (!starts_with(json_get_cstr(objection, "rule"), "check-"))
            add_case(&suite, "judgement", json_get_cstr(objection, "rule"),
                     faults[verdict_from_name(json_get_cstr(objection, "verdict"))],
                     json_get_cstr(objection, "message"), NULL);
    return str_of(
        format(arena,
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
               "  <testsuite name=\"telos\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n"
               "%s  </testsuite>\n</testsuites>\n",
               suite.tests, suite.failures, suite.errors, suite.skipped, buf_cstr(&suite.cases)));
}
