#include "base/text/glob.h"

#include "base/text/utf8.h"

/* The last two stop the search early, which keeps many stars from taking exponential time. */
enum outcome {
    MATCHED,
    MISMATCHED,
    SEGMENT_ENDED, /* only an enclosing `**` can still help */
    HOPELESS,      /* no later start can match either */
};

static enum outcome match(struct str pattern, struct str path, bool at_segment);

static enum outcome match_stars(struct str pattern, struct str path, bool at_segment)
{
    bool deep = str_starts(pattern, STR("**"));
    while (str_skip(&pattern, STR("*")))
        ;
    bool whole_segments = deep && str_skip(&pattern, STR("/"));
    for (size_t at = 0; at <= path.len; at++) {
        if (whole_segments && at && path.ptr[at - 1] != '/')
            continue;
        enum outcome outcome = match(pattern, str_from(path, at), whole_segments && at_segment);
        if (outcome == MATCHED || outcome == HOPELESS || (outcome == SEGMENT_ENDED && !deep))
            return outcome;
        if (!deep && at < path.len && path.ptr[at] == '/')
            return SEGMENT_ENDED;
    }
    return whole_segments && !at_segment ? MISMATCHED : HOPELESS;
}

static enum outcome match(struct str pattern, struct str path, bool at_segment)
{
    for (; pattern.len; pattern = str_from(pattern, 1)) {
        if (*pattern.ptr == '*')
            return match_stars(pattern, path, at_segment);
        if (!path.len)
            return HOPELESS;
        at_segment = *pattern.ptr == '/';
        if (*pattern.ptr == '?' && *path.ptr != '/')
            utf8_next(&path);
        else if (!str_skip(&path, str_slice(pattern, 0, 1)))
            return MISMATCHED;
    }
    return path.len ? MISMATCHED : MATCHED;
}

bool glob_match(const char *pattern, const char *path)
{
    return match(str_of(pattern), str_of(path), true) == MATCHED;
}

bool glob_match_any(const char *const *patterns, const char *path)
{
    LIST_EACH (pattern, patterns)
        if (glob_match(pattern, path))
            return true;
    return false;
}

bool wildcard_match(struct str pattern, struct str text)
{
    size_t p = 0, t = 0, after_star = 0, retry = 0;
    while (t < text.len) {
        if (p < pattern.len && pattern.ptr[p] == '*') {
            after_star = ++p;
            retry = t;
        } else if (p < pattern.len && (pattern.ptr[p] == '?' || pattern.ptr[p] == text.ptr[t])) {
            p++, t++;
        } else if (after_star) {
            p = after_star;
            t = ++retry;
        } else {
            return false;
        }
    }
    while (p < pattern.len && pattern.ptr[p] == '*')
        p++;
    return p == pattern.len;
}

bool glob_covers_any(const char *const *patterns, const char *path)
{
    struct str whole = str_of(path);
    LIST_EACH (pattern, patterns) {
        struct str folder = str_of(pattern);
        folder.len -= str_ends(folder, STR("/")) ? 1 : 0;
        for (size_t end = 1; end <= whole.len; end++)
            if ((end == whole.len || path[end] == '/') &&
                match(folder, str_slice(whole, 0, end), true) == MATCHED)
                return true;
    }
    return false;
}
