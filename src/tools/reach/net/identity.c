#include "tools/reach/net/identity.h"

#include "base/system/dirs.h"
#include "base/text/text.h"
#include "formats/yaml.h"

const char *reach_user_agent(struct arena *arena, const struct policy *policy)
{
    const char *contact = env_value("TELOS_REACH_CONTACT");
    contact = contact ? contact : yaml_text(policy_setting(policy, "reach.contact"));
    return format(arena, "Telos/" TELOS_VERSION " (reach crawler%s%s)", contact ? "; contact " : "",
                  text_visible(arena, str_of(contact)));
}
