#include "run/steps/rejection.h"

struct json *rejection_parse(struct arena *arena, struct str line, bool *caught_by_check)
{
    struct json *rejection = json_new_object(arena);
    LIST_EACH (name, LIST("ac", "missing", "verifiedBy")) {
        struct str field;
        if (!str_next(&line, '|', &field) || !str_trim(field).len)
            return NULL;
        json_set_str(rejection, name, str_trim(field));
    }
    struct str id = json_get_str(rejection, "ac");
    int64_t number = 0;
    *caught_by_check = str_eq_nocase(str_trim(line), STR("Stage1: yes"));
    bool valid = str_skip(&id, STR("AC")) && str_to_int(id, &number) && number >= 0 &&
                 (*caught_by_check || str_eq_nocase(str_trim(line), STR("Stage1: no")));
    return valid ? rejection : NULL;
}
