/* presentation-doctor: links, anchors, images and versions in Markdown. */
#include "base/encoding.h"
#include "base/file.h"
#include "base/git.h"
#include "base/map.h"
#include "base/markdown.h"
#include "base/path.h"
#include "base/regex.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/url.h"
#include "base/utf8.h"
#include "doctors/files.h"

#define MAX_HEADING_BYTES KIB /* nobody links to a longer one */
#define CODE_SPAN "(`+).*?\\1"
#define LINK                                                                                    \
    CODE_SPAN "(*SKIP)(*F)|(?|\\]\\(\\s*<([^>]*)>|\\]\\(\\s*((?:[^\\s()]++|\\([^\\s()]*\\))+)|" \
              "^\\[(?!\\^)[^]]+\\]:\\s*<?([^\\s>]+)>?(?:\\s+[\"'(].*)?$|\\b(?:href|src)=[\"']([^\"']+))"
/* Prose also writes name@version, for the release that brought something. */
#define INSTALLING "(?:\\b(?:i|install|add|npx|bunx|uvx|dlx|uses:) [^`]{0,200}?(?<![\\w@-])|[/:])"
#define VERSION "(\\d+\\.\\d+\\.\\d+(?:-(?:alpha|beta|rc|pre|dev)[\\w.]*)?)"

static const struct doctor_rule dead_link = { "dead_link", SEVERITY_ERROR,
                                              "Correct the path, or add the file." },
                                dead_image = { "dead_image", SEVERITY_ERROR,
                                               "Correct the path, or add the image." },
                                dead_anchor = { "dead_anchor", SEVERITY_ERROR,
                                                "Link to a heading that exists." },
                                stale_version = { "version_mismatch", SEVERITY_ERROR,
                                                  "Write the package's version, or leave the number out." };

/* Each pattern's first group is the value. */
static const struct {
    const char *file, *name, *version;
} manifests[] = {
    { "package.json" },
    { "pyproject.toml", "(?ms)^\\[(?:project|tool\\.poetry)\\](?:(?!^\\[).)*?^name\\s*=\\s*[\"']([^\"']+)",
      "(?ms)^\\[(?:project|tool\\.poetry)\\](?:(?!^\\[).)*?^version\\s*=\\s*[\"']([^\"']+)" },
    { "Cargo.toml", "(?ms)^\\[package\\](?:(?!^\\[).)*?^name\\s*=\\s*\"([^\"]+)",
      "(?ms)^\\[package\\](?:(?!^\\[).)*?^version\\s*=\\s*\"([^\"]+)" },
    { "CMakeLists.txt", "(?im)^project\\s*\\(\\s*([\\w-]+)",
      "(?im)^project\\s*\\([^)]*?VERSION\\s+(\\d[\\d.]*)" },
};

struct review {
    struct report report;
    struct arena *arena;
    const char *root;
    struct map anchors; /* a set for each file */
    struct regex *link, *markup, *named_anchor, *mention;
    const char *manifest, *version;
};

/* As GitHub makes it: lower case, without punctuation, with dashes for spaces. */
static struct str slug_of(const struct review *review, struct str heading)
{
    struct buf slug = { review->arena };
    heading = utf8_prefix(heading, MAX_HEADING_BYTES);
    while (heading.len && is_one_of(heading.ptr[heading.len - 1], "# "))
        heading.len--;
    for (bool in_code = false; heading.len;) {
        if (!in_code && is_one_of(*heading.ptr, "]<&") && regex_find(review->markup, heading, 0)) {
            heading = str_from(heading, regex_group(review->markup, 0).len);
            continue;
        }
        uint32_t c = utf8_next(&heading);
        in_code ^= c == '`';
        if (c == ' ' || c == '-' || c == '_' || unicode_class(c) == UNICODE_LETTER)
            utf8_add(&slug, c == ' ' ? '-' : unicode_lower(c));
    }
    return buf_str(&slug);
}

static void add_anchor(struct map *anchors, struct str slug)
{
    struct map_entry *entry = map_entry(anchors, slug);
    if (!entry->value)
        entry->value = ARENA_NEW(anchors->arena, size_t);
    size_t repeats = (*(size_t *)entry->value)++;
    if (repeats)
        map_add(anchors, str_of(format(anchors->arena, "%.*s-%zu", STR_ARG(slug), repeats)));
}

static const struct map *anchors_of(struct review *review, const char *path)
{
    struct map *anchors = map_get(&review->anchors, str_of(path));
    struct str text = { 0 }, previous = { 0 };
    if (anchors || !file_read(review->arena, path, DOCTOR_MAX_TEXT_BYTES, &text, NULL))
        return anchors;
    anchors = map_entry(&review->anchors, str_of(path))->value = ARENA_NEW(review->arena, struct map);
    anchors->arena = review->arena;
    struct markdown markdown = { review->arena, utf8_skip_bom(text) };
    for (struct markdown_line line; markdown_next(&markdown, &line); previous = line.text) {
        bool underlines =
            previous.len && (str_starts(line.text, STR("==")) || str_starts(line.text, STR("--")));
        if (line.heading || underlines)
            add_anchor(anchors, slug_of(review, line.heading ? line.text : previous));
        for (struct str rest = line.text; regex_find(review->named_anchor, rest, 0);) {
            struct str name = regex_group(review->named_anchor, 1);
            map_add(anchors, slug_of(review, name));
            rest = str_from(rest, (size_t)(name.ptr - rest.ptr));
        }
    }
    return anchors;
}

static void check_link(struct review *review, const char *path, struct place place, struct str link)
{
    struct arena *arena = review->arena;
    struct url url = url_split(link);
    if (url.scheme.len || url.authority.len || str_contains(link, STR("{{")))
        return;
    const char *name = percent_decode(arena, url.path).ptr;
    const char *target = !*name         ? path
                         : *name == '/' ? path_normal(arena, review->root, name + 1)
                                        : path_normal(arena, path_parent(arena, path), name);
    if (!path_within(target, review->root))
        return; /* such as ../../issues, which the host resolves */
    if (!file_exists(target)) {
        if (*name == '/' && !*path_extension(target))
            return; /* a route of the site that is made from these pages */
        bool is_image =
            among(str_lower(arena, str_of(path_extension(target))), ".png .jpg .jpeg .gif .svg .webp");
        report_add(&review->report, is_image ? &dead_image : &dead_link, place, "%s does not exist", name);
        return;
    }
    const struct map *anchors =
        url.fragment.len && ends_with(target, ".md") ? anchors_of(review, target) : NULL;
    const char *fragment = percent_decode(arena, url.fragment).ptr;
    bool built_in = among(fragment, "top readme") || (*fragment == 'L' && is_digit(fragment[1]));
    if (anchors && !built_in && !map_find(anchors, slug_of(review, str_of(fragment))))
        report_add(&review->report, &dead_anchor, place, "%s has no heading #%s", path_name(target),
                   fragment);
}

static bool check_document(struct review *review, const char *path, struct err *err)
{
    struct str text;
    if (!file_read(review->arena, path, DOCTOR_MAX_TEXT_BYTES, &text, err))
        return false;
    const char *lower = str_lower(review->arena, str_of(path_below(path, review->root)));
    bool tells_history = strstr(lower, "change") || strstr(lower, "history") || strstr(lower, "release") ||
                         strstr(lower, "migrat") || strstr(lower, "upgrad") || strstr(lower, "news");
    struct markdown markdown = { review->arena, utf8_skip_bom(text) };
    struct place place = { report_path(&review->report, path) };
    for (struct markdown_line line; markdown_next(&markdown, &line);) {
        place.line = markdown.number;
        for (size_t at = 0; regex_find(review->link, line.text, at);) {
            struct str link = regex_group(review->link, 2);
            at = (size_t)(link.ptr - line.text.ptr) + link.len;
            check_link(review, path, place, link);
        }
        if (review->mention && !tells_history && regex_find(review->mention, line.raw, 0) &&
            !str_eq(regex_group(review->mention, 1), str_of(review->version)))
            report_add(&review->report, &stale_version, place, "this says %.*s, and %s says %s",
                       STR_ARG(regex_group(review->mention, 1)), review->manifest, review->version);
    }
    review->report.checked++;
    return true;
}

static const char *first_group(struct arena *arena, const char *pattern, struct str text)
{
    struct regex *regex = regex_literal(arena, pattern);
    return regex_find(regex, text, 0) ? str_dup(arena, regex_group(regex, 1)) : NULL;
}

static void read_package(struct review *review)
{
    struct arena *arena = review->arena;
    for (size_t i = 0; i < ARRAY_SIZE(manifests) && !review->mention; i++) {
        struct str text;
        struct json *package = NULL;
        if (!file_read(arena, path_join(arena, review->root, manifests[i].file), MIB, &text, NULL) ||
            (!manifests[i].name && !json_parse(arena, text, &package, NULL)))
            continue;
        const char *name = package ? json_get_cstr(package, "name")
                                   : first_group(arena, manifests[i].name, utf8_skip_bom(text));
        review->version = package ? json_get_cstr(package, "version")
                                  : first_group(arena, manifests[i].version, utf8_skip_bom(text));
        review->manifest = manifests[i].file;
        if (name && review->version && !strchr(name, '\\') && strlen(name) < KIB)
            review->mention = regex_literal(
                arena,
                format(arena,
                       "(?i)(?:" INSTALLING "\\Q%s\\E@v?|(?<![\\w@-])\\Q%s\\E(?:==|-v?| = "
                       "\")|badge/(?:version|release)-v?|^\\W*(?:current |latest )version\\W+v?)" VERSION,
                       name, name));
    }
}

bool presentation_run(struct call *call, struct err *err)
{
    struct arena *arena = call->arena;
    const char *repository = git_root(arena, doctor_target(call));
    struct review review = { .report = report_start(call),
                             .arena = arena,
                             .root = repository ? repository : doctor_root(call),
                             .anchors = { arena },
                             .link = regex_literal(arena, LINK),
                             .markup = regex_literal(arena, "^(?:\\]\\([^)]*\\)|<[^>]*>|&\\w+;)"),
                             .named_anchor =
                                 regex_literal(arena, "(?:\\b(?:id|name)=[\"']?|\\{#)([^\"'>}\\s]+)") };
    struct strings paths = { 0 };
    if (!doctor_documents(call, &paths, err))
        return false;
    read_package(&review);
    LIST_EACH (path, paths.items)
        if (!check_document(&review, path, err))
            return false;
    return report_finish(&review.report, "document");
}
