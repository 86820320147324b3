#include "reach/net/identity.h"

#include "base/dirs.h"
#include "base/text.h"
#include "base/yaml.h"

const char *reach_user_agent(struct arena *arena, const struct policy *policy)
{
    const char *contact = env_value("TELOS_REACH_CONTACT");
    contact = contact ? contact : yaml_text(policy_setting(policy, "reach.contact"));
    return format(arena, "Telos/" TELOS_VERSION " (reach crawler%s%s)", contact ? "; contact " : "",
                  text_visible(arena, str_of(contact)));
}
