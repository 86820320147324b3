#include "tools/ci/kinds.h"

#include "base/text/regex.h"

#define GENERAL_FIX "Run the step's command locally; the excerpt shows how it ended."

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
