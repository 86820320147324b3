#include "gate/confine.h"

#include "base/path.h"
#include "gate/paths.h"

bool gate_confine(struct call *call, const char *path, bool writing, const char **confined, struct err *err)
{
    const char *root = call_project_root(call);
    (void)writing;
    *confined = path_resolve(call->arena, root, path);
    if (!path_within(*confined, root))
        return fail(err, ERR_DENIED, "%s lies outside the project, %s", path, root);
    return !is_secret_path(*confined) || fail(err, ERR_DENIED, "%s holds secrets", path);
}
