#include "ci/failures.h"

#include "base/map.h"
#include "base/regex.h"
#include "base/text.h"
#include "ledger/redact.h"

#define MAX_TRIED 600 /* of the likeliest lines */
#define NEARBY_LINES 40
#define MAX_MATCHED_BYTES 1000
#define FIELD_BYTES 240
#define GENERAL_FIX "Run the step's command locally; the excerpt shows how it ended."

#define FILE_NAME "((?:[A-Z]:)?[\\w./\\\\@+~-]+\\.[A-Za-z]\\w*)"
#define LINE_PREFIX "^(?:##\\[error\\]|#\\d+ [\\d.]+ |\\d+: )?"

/* `groups` has a letter for each group: test, file, line, message. */
static const struct form {
    const char *kind, *groups, *pattern;
} forms[] = {
    /* Python */
    { "test", "ftm", "(?:FAILED|ERROR|SUBFAILED[[(].*?[])]) (\\S+?)::(\\S.*?)(?: - (.*))?$" },
    { "test", "fm", "ERROR (\\S+\\.py)(?: - (.*))?$" },
    { "test", "t", "(?:FAIL|ERROR): (\\w+ \\([\\w.]+\\))" },
    { "lint", "flm", FILE_NAME ":(\\d+):\\d+: ([A-Z]{1,4}\\d{3,4}:? .*)" },
    { "type", "flm", "(\\S+\\.pyi?):(\\d+):(?:\\d+:)? error: (.*)" },
    { "format", "f", "(?:[Ww]ould reformat:?|\\[warn\\]) " FILE_NAME "$" },
    /* JavaScript */
    { "type", "flm", "\\s*" FILE_NAME "[(:](\\d+)[,:]\\d+(?:\\):| -) error (TS\\d+: .*)" },
    { "test", "t", "\\s*● (?!Console)(.+)" },
    { "test", "ft", "\\s*FAIL +" FILE_NAME " > (.+)" },
    { "test", "t", "\\s*not ok \\d+ (?:- )?(?!.*# TODO)(.+)" },
    { "test", "t", "\\s*✖ (.+) \\([\\d.]+ms\\)$" },
    { "lint", "lm", "\\s+(\\d+):\\d+\\s+error\\s+(.+)" },
    /* Rust */
    { "test", "tfl", "thread '(.+?)' (?:\\(\\d+\\) )?panicked at (?:'.*', )?" FILE_NAME ":(\\d+)" },
    { "test", "t", "test (.+) \\.\\.\\. FAILED" },
    { "test", "t", "\\s+FAIL \\[ *[\\d.]+s\\] (?:\\(.*?\\) )?(.+)" },
    { "format", "fl", "Diff in (\\S+?)(?::| at line )(\\d+)" },
    { "compile", "m", "error(?:\\[E\\d+\\])?: (?!could not compile|aborting|test failed|process didn)(.+)" },
    /* Go */
    { "test", "t", "\\s*--- FAIL: (\\S+)" },
    { "compile", "flm", "(?:vet: )?(\\S+\\.go):(\\d+):\\d+: (.+)" },
    /* Java and Kotlin */
    { "compile", "flm", "\\[ERROR\\] " FILE_NAME ":\\[(\\d+),\\d+\\] (.+)" },
    { "test", "t", "\\[ERROR\\] (?!Tests run)(\\S+) +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)" },
    { "test", "t", "(\\S+ > .+) FAILED$" },
    { "compile", "flm", "e: (?:file://)?" FILE_NAME ":(\\d+):\\d+ (.+)" },
    /* Ruby */
    { "test", "flt", "rspec (\\S+):(\\d+) # (.+)" },
    { "test", "tfl", "(\\S+#test\\S+) \\[(\\S+):(\\d+)\\]" },
    { "lint", "flm", "(\\S+):(\\d+):\\d+: [CWEF]: (.+)" },
    /* PHP */
    { "test", "t", "\\d+\\) (\\S+::.+)" },
    { "compile", "mfl", "(?:PHP )?(?:Parse|Fatal) error: +(.+) in (\\S+) on line (\\d+)" },
    /* C and C++, and what prints as they do */
    { "test", "t", "\\[  FAILED  \\] ([\\w/]+\\.[\\w/]+)" },
    { "test", "tm", "\\s+\\d+ - (\\S+) \\((Failed|Timeout|SEGFAULT|Subprocess aborted)\\)" },
    { "test", "flm", FILE_NAME ":(\\d+): (FAILED:|ERROR: [A-Z_]+\\(.*)" },
    { "format", "flm", FILE_NAME ":(\\d+):\\d+: error: (code should be clang-formatted)" },
    { "compile", "flm",
      "(?:\\[error\\] |\\s+)?" FILE_NAME "[:(](\\d+)(?:[:,]\\d+)?\\)?: (?:fatal )?error:? (.+)" },
    { "link", "m", ".*(undefined reference to .+|undefined symbol: .+|error LNK\\d+.+)" },
    { "configure", "fl", "CMake Error at (\\S+):(\\d+)" },
    { "crash", "m", ".*?((?:Fatal Python error|ERROR: \\w+Sanitizer): .+)" },
    /* Mocha */
    { "test", "t", "  \\d+\\) (\\S.+)" },
};

/* The file and line that a report gives on a line of its own. */
#define LOCATION "(?:--> |^\\s*|[ (]|File \"|location: ')" FILE_NAME "(?::|\", line )(\\d+)"
#define FOREIGN_CODE \
    "node_modules|site-packages|/usr/lib|/rustc/|/gems/|/vendor/|node:|org\\.junit|java\\.base|opentest4j"

struct finder {
    struct arena *arena;
    const struct build_log *log;
    struct regex *forms[ARRAY_SIZE(forms)], *location, *foreign, *checkout;
};

static struct str text_at(const struct finder *finder, size_t index)
{
    return str_slice(log_text(finder->log, &finder->log->lines.items[index]), 0, MAX_MATCHED_BYTES);
}

static void set_field(const struct finder *finder, struct json *failure, char letter, struct str value)
{
    int64_t line = 0;
    if (letter == 'f' && regex_find(finder->checkout, value, 0))
        value = str_from(value, regex_group(finder->checkout, 0).len);
    if (letter == 'l' && str_to_int(value, &line))
        json_set_int(failure, "line", line);
    else if (value.len)
        json_set_cstr(failure,
                      letter == 't'   ? "test"
                      : letter == 'f' ? "file"
                                      : "message",
                      text_shorten(finder->arena, redact(finder->arena, str_trim(value)), FIELD_BYTES));
}

static bool locate_at(const struct finder *finder, struct json *failure, size_t index)
{
    struct str text = text_at(finder, index), known = json_get_str(failure, "file");
    if (!regex_find(finder->location, text, 0) || regex_find(finder->foreign, text, 0))
        return false;
    if (known.len && !str_ends(regex_group(finder->location, 1), known))
        return false;
    set_field(finder, failure, 'f', regex_group(finder->location, 1));
    set_field(finder, failure, 'l', regex_group(finder->location, 2));
    return true;
}

static bool starts_next_report(const struct finder *finder, size_t index)
{
    struct str text = str_trim(text_at(finder, index));
    return str_starts(text, STR("✖ ")) || str_starts(text, STR("not ok "));
}

static void locate_below(const struct finder *finder, struct json *failure, size_t index, size_t reach)
{
    for (size_t at = index + 1; at <= index + reach && at < finder->log->lines.count; at++)
        if (locate_at(finder, failure, at) || starts_next_report(finder, at))
            return;
}

/* pytest's summary has no line number; the test's own section, headed by its name, has. */
static void locate_in_section(const struct finder *finder, struct json *failure, size_t index)
{
    struct str name =
        str_of(format(finder->arena, "_ %s _",
                      str_replace(finder->arena, json_get_str(failure, "test"), STR("::"), STR("."))));
    while (index--)
        if (str_starts(text_at(finder, index), STR("_")) && str_contains(text_at(finder, index), name)) {
            locate_below(finder, failure, index, 10 * NEARBY_LINES);
            return;
        }
}

/* GoogleTest and `go test -v` print the place between the test's start and its verdict. */
static bool locate_since_start(const struct finder *finder, struct json *failure, size_t index)
{
    for (size_t at = index; at-- && index - at < NEARBY_LINES;) {
        struct str text = text_at(finder, at);
        if ((str_starts(text, STR("[ RUN")) || str_starts(text, STR("=== RUN"))) &&
            str_ends(text, json_get_str(failure, "test"))) {
            locate_below(finder, failure, at, index - at);
            return true;
        }
    }
    return false;
}

/* ESLint heads the faults of a file with its name. */
static void name_from_heading(const struct finder *finder, struct json *failure, size_t index)
{
    while (index && finder->log->lines.items[index].cues & CUE(INDENT))
        index--;
    set_field(finder, failure, 'f', text_at(finder, index));
}

static void complete(const struct finder *finder, struct json *failure, size_t index)
{
    bool has_file = json_get(failure, "file"), has_line = json_get(failure, "line");
    struct str text = text_at(finder, index);
    if (has_line && !has_file)
        name_from_heading(finder, failure, index);
    else if (has_line || str_starts(text, STR("test ")))
        return;
    else if (!json_get(failure, "test"))
        locate_below(finder, failure, index, 1);
    else if (has_file && str_contains(text, STR("::")))
        locate_in_section(finder, failure, index);
    else if (!locate_since_start(finder, failure, index) && !str_starts(text, STR("[  FAILED")))
        locate_below(finder, failure, index, NEARBY_LINES);
}

static struct json *failure_at(const struct finder *finder, size_t index)
{
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        if (!regex_find(finder->forms[i], text_at(finder, index), 0))
            continue;
        struct json *failure = json_new_object(finder->arena);
        json_set_cstr(failure, "kind", forms[i].kind);
        for (unsigned group = 0; forms[i].groups[group]; group++)
            set_field(finder, failure, forms[i].groups[group], regex_group(finder->forms[i], group + 1));
        complete(finder, failure, index);
        if (equal(forms[i].kind, "compile") && !json_get(failure, "file"))
            json_set_cstr(failure, "kind", "error");
        json_set_int(failure, "log_line", (int64_t)finder->log->lines.items[index].number);
        return failure;
    }
    return NULL;
}

static int descending(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a < b) - (a > b);
}

static float least_chance_tried(struct arena *arena, const float *chances, size_t count)
{
    if (count <= MAX_TRIED)
        return 0;
    float *sorted = memcpy(ARENA_ARRAY(arena, float, count), chances, count * sizeof *chances);
    qsort(sorted, count, sizeof *sorted, descending);
    return sorted[MAX_TRIED];
}

/* Tools name a failure as it happens and again in a summary. The fuller report stays. */
static void add_once(struct json *failures, struct map *seen, struct json *failure)
{
    const char *key = json_get_cstr(failure, "test");
    if (!key)
        key = format(failures->arena, "%s:%d %s", json_get_or(failure, "file", ""),
                     (int)json_get_int(failure, "line", 0), json_get_or(failure, "message", ""));
    struct map_entry *entry = map_entry(seen, str_of(key));
    if (!entry->value && failures->count < MAX_FAILURES)
        entry->value = json_push(failures, failure);
    else if (entry->value && json_count(failure) > json_count(entry->value))
        json_merge(entry->value, failure);
}

struct json *failures_find(struct arena *arena, const struct build_log *log, const float *chances)
{
    struct finder finder = { .arena = arena,
                             .log = log,
                             .location = regex_literal(arena, LOCATION),
                             .foreign = regex_literal(arena, FOREIGN_CODE),
                             .checkout = regex_literal(
                                 arena, "^(?:\\./|/(?:(?:home|Users)/(?:runner/work|travis/build)|__w)/[^/"
                                        "]+/[^/]+/|[A-Z]:\\\\a\\\\[^\\\\]+\\\\[^\\\\]+\\\\)") };
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
        finder.forms[i] = regex_literal(arena, format(arena, LINE_PREFIX "%s", forms[i].pattern));
    struct json *failures = json_new_array(arena);
    struct map seen = { arena };
    float least = least_chance_tried(arena, chances, log->lines.count);
    for (size_t i = 0, tried = 0; i < log->lines.count && tried < 2 * MAX_TRIED; i++) {
        const struct log_line *line = &log->lines.items[i];
        if (chances[i] < least ||
            (log->first_exit && (line->number < log->step_line || line->number > log->last_exit)))
            continue;
        tried++;
        struct json *failure = failure_at(&finder, i);
        if (failure)
            add_once(failures, &seen, failure);
    }
    return failures;
}

static const struct {
    const char *kind, *fix, *pattern;
} kinds[] = {
    { "resources", "The machine ran out of memory or disk; use less, or a larger runner.",
      "No space left on device|heap out of memory|OutOfMemoryError|exit code 137" },
    { "crash", "A program crashed; run it locally under a debugger or a sanitizer.",
      "Segmentation fault|core dumped|ERROR: \\w+Sanitizer|exit code 139" },
    { "permission", "Give the job's token or user the permission that was refused.",
      "Resource not accessible by|Permission denied|Bad credentials" },
    { "network", "A download failed; run the job again, and check the address if it fails twice.",
      "Could not resolve host|ECONNRESET|ETIMEDOUT|Connection (?:timed out|reset)|50[23] (?:Bad "
      "Gateway|Service Un)|failure in name resolution" },
    { "dependency", "Correct the dependency's name or version, or the lock file.",
      "No matching distribution|ERESOLVE|ModuleNotFoundError|Cannot find module|Could not resolve "
      "dependencies|command not found" },
    { "format", "Run the formatter and commit its changes.",
      "uses prettier|Code style issues|would be reformatted" },
    { "test", "Run the failing tests locally and fix what they show.",
      "\\b[1-9]\\d* (?:tests? )?(?:failed|failing|failures?)\\b" },
    { "error", GENERAL_FIX,
      "(?m)^(?:g?make(?:\\[\\d+\\])?: \\*\\*\\* |ninja: build stopped|npm (?:ERR!|error) )|"
      "^\\w*Error\\b.*\\n(?:.*\\n){0,40}?Node\\.js v\\d" },
    { "compile", "Fix the first error; the others often follow from it." },
    { "link", "Link the library or object that defines the symbol." },
    { "configure", "Install or point to what the build's configuration asks for." },
    { "type", "Fix the type errors." },
    { "lint", "Fix what the linter reports." },
    { "timeout", "Find what hangs near the end of the excerpt, or raise the time limit." },
    { "cancelled", "Run it again, unless a newer run replaced it." },
};

const char *failure_kind_of_text(struct arena *arena, struct str excerpt)
{
    for (size_t i = 0; kinds[i].pattern; i++)
        if (regex_find(regex_literal(arena, kinds[i].pattern), excerpt, 0))
            return kinds[i].kind;
    return NULL;
}

const char *failure_fix(const char *kind)
{
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
        if (equal(kinds[i].kind, kind))
            return kinds[i].fix;
    return GENERAL_FIX;
}
