#include "tools/ci/cues.h"

#include "checks/sieve.h"

/* Each phrase has four bytes or more. */
static const struct {
    uint32_t cues;
    const char *phrases;
} vocabulary[] = {
    { CUE(ERROR), "error" },
    { CUE(FAIL), "fail" },
    { CUE(CRASH), "fatal|panic|segmentation|segfault|abort|core dumped|traceback|exception|killed|timed out|"
                  "violation|crash|no output has been|exceeded" },
    { CUE(ASSERTION), "assert|expected|actual|received:|mismatch|differ|should|equal" },
    { CUE(LACK),
      "not found|no such|cannot|can't|could not|couldn't|unable to|undefined|denied|invalid|missing|"
      "unknown|unresolved|unavailable|refused|does not|please|must " },
    { CUE(WARNING), "warn|deprecat" },
    { CUE(SUCCESS), "pass|success|skip|. ok|✓ |✔ |exited with 0" },
    { CUE(CHORE), "download|install|compiling|fetching|cache|resolving|building|unpacking|upload|travis_" },
    { CUE(ECHO), "npm err|npm error|: *** |exit code|exit status|exited with|[help 1]|elifecycle" },
    { CUE(VERDICT), "not ok|✖ |✗ |✘ |✕ |● |❌ |⨯ " },
    { CUE(KEY), "private key" },
};

/* "error" or "fail" at `start` may be a verdict, a count, or only a part of a name such as -Werror. */
static uint32_t weigh_failure_word(struct str line, size_t start, uint32_t cues)
{
    size_t end = start;
    while (end < line.len && is_alpha(line.ptr[end]))
        end++;
    char before = (char)(start ? line.ptr[start - 1] : ' '),
         after = (char)(end < line.len ? line.ptr[end] : ' ');
    bool in_file_name = after == '.' && end + 1 < line.len && is_alpha(line.ptr[end + 1]);
    if (is_one_of(before, "-_/.") || is_one_of(after, "-_") || in_file_name ||
        (is_alpha(before) && (is_lower(line.ptr[start]) || is_upper(line.ptr[start + 1]))))
        return 0;
    if (start >= 2 && before == ' ' && is_digit(line.ptr[start - 2])) {
        bool none = line.ptr[start - 2] == '0' && (start == 2 || !is_digit(line.ptr[start - 3]));
        return none ? 0 : cues | CUE(TALLY);
    }
    if (str_starts(str_from(line, end), STR(": 0")))
        return 0;
    bool stressed =
        is_one_of(after, ":][") || is_upper(line.ptr[start + 1]) ||
        (start && line.ptr[start - 1] == ' ' && start >= 2 && is_one_of(line.ptr[start - 2], ":-"));
    return stressed ? cues | CUE(VERDICT) : cues;
}

uint32_t cues_of_words(struct str line)
{
    static struct sieve sieve;
    if (!sieve.count)
        for (size_t i = 0; i < ARRAY_SIZE(vocabulary); i++)
            sieve_add(&sieve, vocabulary[i].phrases, vocabulary[i].cues);
    uint32_t cues = 0;
    SIEVE_EACH (phrase, at, &sieve, line) {
        uint32_t found = phrase->value;
        cues |= found & (CUE(ERROR) | CUE(FAIL)) ? weigh_failure_word(line, at, found) : found;
    }
    return cues;
}

/* "name.ext:12" or "name.ext(12". */
static bool has_location(struct str line)
{
    for (size_t dot; (dot = str_find(line, STR("."))) != STR_NOT_FOUND;) {
        line = str_from(line, dot + 1);
        size_t end = 0;
        while (end < line.len && is_lower(line.ptr[end]))
            end++;
        if (end && end + 1 < line.len && is_one_of(line.ptr[end], ":(") && is_digit(line.ptr[end + 1]))
            return true;
    }
    return false;
}

static bool starts_with_any(struct str text, const char *const *prefixes)
{
    LIST_EACH (prefix, prefixes)
        if (*prefix == *text.ptr && str_starts(text, str_of(prefix)))
            return true;
    return false;
}

uint32_t cues_of_form(struct str line)
{
    struct str text = str_trim(line);
    if (!text.len)
        return CUE(BLANK);
    uint32_t cues = text.ptr == line.ptr ? 0 : CUE(INDENT);
    size_t digits = 0;
    while (digits < text.len && is_digit(text.ptr[digits]))
        digits++;
    if (has_location(text) || (digits && str_starts(str_from(text, digits), STR(":")) && cues))
        cues |= CUE(LOCATION);
    if (starts_with_any(text, LIST("at ", "from ", "File \"", "# ./", "# /")))
        cues |= CUE(FRAME);
    if (starts_with_any(text, LIST("____", "====", "diff --git")) ||
        (digits && str_starts(str_from(text, digits), STR(")"))))
        cues |= CUE(HEADING);
    else if (starts_with_any(text, LIST("+", "-", "@@", "^", "E  ", "> ")))
        cues |= CUE(DIFF);
    return cues;
}
