#include "tools/lint/docs/project.h"

#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/glob.h"
#include "base/text/regex.h"
#include "base/text/utf8.h"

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

static const char *first_group(struct arena *arena, const char *pattern, struct str text)
{
    struct regex *regex = regex_literal(arena, pattern);
    return regex_find(regex, text, 0) ? str_dup(arena, regex_group(regex, 1)) : NULL;
}

static bool has_any(const struct project *project, const char *folder, const char *const *names)
{
    LIST_EACH (name, names)
        if (file_exists(path_join(project->arena, folder, name)))
            return true;
    return false;
}

struct project project_open(struct arena *arena, const char *root)
{
    struct project project = { .arena = arena, .root = root, .site_folders = { arena } };
    bool names_repository = false;
    for (size_t i = 0; i < ARRAY_SIZE(manifests) && !(project.name && project.version); i++) {
        struct str text;
        struct json *package = NULL;
        if (!file_read(arena, path_join(arena, root, manifests[i].file), MIB, &text, NULL) ||
            (!manifests[i].name && !json_parse(arena, text, &package, NULL)))
            continue;
        text = utf8_skip_bom(text);
        project.manifest = manifests[i].file;
        project.name = package ? json_get_cstr(package, "name") : first_group(arena, manifests[i].name, text);
        project.version =
            package ? json_get_cstr(package, "version") : first_group(arena, manifests[i].version, text);
        names_repository |= json_get(package, "repository") || json_get(package, "files");
    }
    project.is_packaged = has_any(&project, root, LIST("PKG-INFO", "Cargo.toml.orig")) ||
                          (!has_any(&project, root, LIST(".git")) &&
                           (names_repository || has_any(&project, root, LIST("go.mod"))));
    return project;
}

static bool configures_site(const struct project *project, const char *folder)
{
    static const char *const settings[] = { "mkdocs.y*ml",
                                            "zensical.toml",
                                            ".vitepress",
                                            ".vuepress",
                                            "docusaurus.config.*",
                                            "astro.config.*",
                                            "_config.yml",
                                            "book.toml",
                                            "hugo.*",
                                            "conf.py",
                                            "_sidebar.md",
                                            "SUMMARY.md",
                                            "_quarto.yml",
                                            "docfx.json",
                                            "mint.json",
                                            "*eleventy*.*js",
                                            NULL };
    struct strings names = { 0 };
    LIST_EACH (name, folder_list(project->arena, folder, &names, NULL) ? names.items : NULL)
        if (glob_match_any(settings, name))
            return true;
    return false;
}

static bool lies_in_site(struct project *project, const char *folder)
{
    struct map_entry *known = map_find(&project->site_folders, str_of(folder));
    if (known)
        return known->value;
    bool is_site = configures_site(project, folder) ||
                   (!equal(folder, project->root) && path_within(folder, project->root) &&
                    lies_in_site(project, path_parent(project->arena, folder)));
    map_entry(&project->site_folders, str_of(str_dup(project->arena, str_of(folder))))->value =
        is_site ? project : NULL;
    return is_site;
}

/* Whatever else shows the pages at the top, the repository's host does. */
bool project_has_site_at(struct project *project, const char *folder)
{
    return !equal(folder, project->root) && lies_in_site(project, folder);
}

/* A package takes a folder's files of one kind together. At the top it picks them one by one. */
bool project_may_omit(const struct project *project, const char *path)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct strings names = { 0 };
    if (!project->is_packaged)
        return false;
    const char *folder = path_parent(&scratch, path), *extension = path_extension(path);
    if (*extension && !equal(folder, project->root) && folder_list(&scratch, folder, &names, NULL))
        LIST_EACH (name, names.items)
            if (equal(path_extension(name), extension))
                return false;
    return true;
}

/* Whether any of the words begins a word of the path below the root. */
static bool path_has(const struct project *project, const char *path, const char *const *words)
{
    const char *below = path_below(path, project->root);
    const char *lower =
        format(project->arena, "/%s", str_lower(project->arena, str_of(below ? below : path_name(path))));
    LIST_EACH (word, words)
        for (const char *at = lower + 1; (at = strstr(at, word)); at++)
            if (!is_alpha(at[-1]))
                return true;
    return false;
}

bool project_tells_history(const struct project *project, const char *path)
{
    return path_has(project, path,
                    LIST("change", "history", "release-notes", "release_notes", "releasenotes", "releases",
                         "migrat", "upgrad", "news", "whatsnew", "blog/", "posts/", "adr/", "rfcs/",
                         "proposals/", "versioned_docs/"));
}

static bool is_only_held(const struct project *project, const char *path)
{
    return path_has(project, path,
                    LIST("testdata/", "fixtures/", "fixtures__/", "snapshots/", "snapshots__/", "vendor/",
                         "third_party/", "templates/", "issue_template", "pull_request_template"));
}

bool project_documents(const struct project *project, struct call *call, struct strings *paths,
                       struct err *err)
{
    struct strings all = { 0 };
    bool wants_held = is_only_held(project, format(project->arena, "%s/", doctor_target(call)));
    if (!doctor_documents(call, &all, err))
        return false;
    LIST_EACH (path, all.items)
        if (wants_held || !is_only_held(project, path))
            strings_add(project->arena, paths, path);
    return true;
}
