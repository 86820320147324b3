#include "tools/ci/token.h"

#include "base/system/clock.h"
#include "base/system/dirs.h"
#include "base/system/process.h"

const char *const *token_variables(const char *host)
{
    static const char *const own[] = { "GH_TOKEN", "GITHUB_TOKEN", NULL };
    static const char *const enterprise[] = { "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", NULL };
    return among(host, "github.com api.github.com") || ends_with(host, ".ghe.com") ? own : enterprise;
}

const char *token_find(struct arena *arena, const char *const *variables, const char *site)
{
    LIST_EACH (name, variables)
        if (env_value(name))
            return str_dup(arena, str_trim(str_of(env_value(name))));
    struct process gh = { LIST("gh", "auth", "token", "--hostname", site), .timeout_ms = 10 * SECOND_MS };
    struct process_result result;
    bool found = process_run(arena, &gh, &result, NULL) && !result.exit_code && str_trim(result.out).len;
    return found ? str_dup(arena, str_trim(result.out)) : NULL;
}
