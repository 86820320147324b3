#include "snapshot/products.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/system/file.h"
#include "base/system/path.h"
#include "secrets/paths.h"

#define REBUILT_FOLDERS                                                                                 \
    "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox " \
    ".nox .venv .eggs .gradle .next .nuxt .svelte-kit .angular .turbo .parcel-cache .sass-cache "       \
    ".nyc_output .dart_tool .zig-cache .stack-work .ccls-cache .docusaurus htmlcov CMakeFiles DerivedData"

#define DATABASE_EXTENSIONS ".db .sqlite .sqlite3 .duckdb"

/* From the Cache Directory Tagging Specification, which Cargo and uv follow. */
#define CACHE_TAG_SIGNATURE "Signature: 8a477f597d28d172789f06886806bc55"

static bool has_cache_tag(struct arena *arena, const char *folder)
{
    char start[sizeof CACHE_TAG_SIGNATURE - 1];
    AUTO(fd_close) int fd = open(path_join(arena, folder, "CACHEDIR.TAG"), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return fd >= 0 && str_eq(fd_read_at(fd, 0, start, sizeof start), STR(CACHE_TAG_SIGNATURE));
}

/* People keep sources beside a pyvenv.cfg, so only the installed packages are left out. */
static bool holds_installed_packages(struct arena *arena, const char *folder)
{
    return equal(path_name(folder), "site-packages") &&
           file_exists(path_join(arena, folder, "../../../pyvenv.cfg"));
}

bool product_is_rebuilt_folder(struct arena *arena, const char *path)
{
    return among(path_name(path), REBUILT_FOLDERS) || holds_installed_packages(arena, path) ||
           has_cache_tag(arena, path);
}

static bool has_segment(const char *path, const char *names, const char *extensions)
{
    for (struct str rest = str_of(path), segment; str_next(&rest, '/', &segment);) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", STR_ARG(segment));
        if (among(name, names) || among(path_extension(name), extensions))
            return true;
    }
    return false;
}

bool product_is_certain(const char *path)
{
    return has_segment(path, REBUILT_FOLDERS " CMakeCache.txt .coverage .eslintcache .DS_Store Thumbs.db",
                       ".pyc .pyo .o .class .egg-info .tsbuildinfo .gcda .gcno .dSYM");
}

/* Tools name their output after what it is: TestResults, allure-report, BenchmarkDotNet.Artifacts. */
static bool is_named_as_output(const char *path)
{
    static const char *const endings[] = { "testresults", "testoutput", "testreports", "report",
                                           "artifacts",   "coverage",   "cache",       "buildoutput",
                                           "lintresults", NULL };
    for (struct str rest = str_of(path), segment; str_next(&rest, '/', &segment);) {
        char letters[256] = { 0 };
        size_t count = 0;
        for (size_t i = 0; i < segment.len && count + 1 < sizeof letters; i++)
            if (is_alpha(segment.ptr[i]))
                letters[count++] = to_lower(segment.ptr[i]);
        if (str_ends_any(str_of(letters), endings))
            return true;
    }
    return false;
}

bool product_is_never(const char *path)
{
    return is_secret_path(path) || among(path_extension(path), DATABASE_EXTENSIONS " .mdb");
}

static bool is_log(const char *name)
{
    const char *extension = path_extension(name);
    bool says_log = false;
    /* A catalog, a blog and a login are none. */
    for (const char *at = name; (at = strcasestr(at, "log")); at++)
        says_log = says_log || ((at == name || !is_alpha(at[-1])) && !is_alpha(at[3 + (at[3] == 's')]));
    return says_log || ends_with(extension, "log") || !*extension || is_digit(extension[1]) ||
           among(extension, ".out .err .txt .pid .gz .trace .tmp .old");
}

static bool is_data(const char *name)
{
    char lower[256] = { 0 };
    struct str plain = str_of(name);
    LIST_EACH (packing, LIST(".gz", ".bz2", ".xz", ".zst", ".zip"))
        plain.len -= str_ends(plain, str_of(packing)) ? strlen(packing) : 0;
    for (size_t i = 0; i < MIN(plain.len, sizeof lower - 1); i++)
        lower[i] = to_lower(plain.ptr[i]);
    return among(path_extension(lower),
                 ".sql .csv .tsv .jsonl .parquet .arrow .feather .xlsx .ods .docx .ipynb .npy .npz "
                 ".pkl .h5 .hdf5 .pt .pth .ckpt .safetensors .db .sqlite .sqlite3 .duckdb .dump");
}

bool product_is_borrowed(const char *path)
{
    return is_sample_path(path) || has_segment(path, "vendor deps _deps Pods site-packages checkouts", "");
}

/* Xcode and SwiftPM keep their own state in a build.db. */
static bool is_someones_database(const char *path)
{
    const char *name = path_name(path);
    return among(path_extension(name), DATABASE_EXTENSIONS) && !among(name, "build.db Thumbs.db") &&
           !starts_with(name, "test") && !strcasestr(name, "cache") && !starts_with(name, "coverage") &&
           !is_named_as_output(path) && !product_is_borrowed(path);
}

static bool is_note(struct str name)
{
    LIST_EACH (start, LIST("note", "todo", "ideas", "draft"))
        if (str_starts_nocase(name, str_of(start)))
            return among(path_extension(name.ptr), ".md .txt .org") && !str_contains(name, STR("/"));
    return false;
}

/* People write near the top of a folder for scraps. Tools unpack and stage whole trees, with their READMEs.
 */
static bool is_written_by_hand(const char *below)
{
    const char *name = path_name(below), *slash = strchr(below, '/');
    if (!slash && among(path_extension(name), ".py .sh .rb .patch .diff .http"))
        return true;
    return (!slash || slash + 1 == name) && among(path_extension(name), ".md .org .rst .adoc .tex .odt") &&
           !among(name, "README.md README.rst CHANGELOG.md LICENSE.md");
}

bool product_is_stray(const char *path)
{
    struct str rest = str_of(path), folder = { 0 };
    while (str_next(&rest, '/', &folder) && rest.len) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", STR_ARG(folder));
        if (among(name, "log logs"))
            return !is_log(path_name(path)) || is_note(rest);
        if (among(name, "tmp temp .tmp out"))
            return (is_data(path_name(path)) || is_note(rest) ||
                    (!equal(name, "out") && is_written_by_hand(rest.ptr))) &&
                   !is_named_as_output(path);
        if (product_is_likely(name))
            return is_someones_database(path) || is_note(rest);
    }
    return false;
}

bool product_is_likely(const char *path)
{
    return !product_is_stray(path) &&
           (strstr(path, "cmake-build-") || starts_with(path, "build-") || is_named_as_output(path) ||
            has_segment(
                path,
                "build _build .build builddir dist out target bin obj vendor deps venv Pods "
                "elm-stuff zig-out _site site "
                "tmp temp .tmp log logs .output .terraform .serverless .expo .vite .astro .nx "
                "generated storybook-static nohup.out a.out core coverage.xml compile_commands.json",
                ".log .tmp .pid .out .a .so .dylib .dll .exe .obj .d .jar .war .whl .map .prof .profraw .aux "
                ".toc .orig .rej .swp .lock"));
}

const char *const product_runtime_entries[] = { ".telos/runs/", ".telos/evals/", ".telos/active",
                                                ".telos/hook-warnings/", NULL };

bool product_is_runtime_path(const char *path)
{
    LIST_EACH (entry, product_runtime_entries)
        if (ends_with(entry, "/") ? starts_with(path, entry) : equal(path, entry))
            return true;
    return false;
}

bool product_is_compiled(const char *path, const struct stat *info)
{
    char magic[4] = { 0 };
    AUTO(fd_close)
    int fd = S_ISREG(info->st_mode) && (info->st_mode & S_IXUSR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return fd >= 0 && read(fd, magic, sizeof magic) == sizeof magic &&
           (!memcmp(magic, "\177ELF", 4) || !memcmp(magic, "\xcf\xfa\xed\xfe", 4));
}
