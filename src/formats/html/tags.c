#include "formats/html/tags.h"

#define NAME_BYTES 12
#define TAG_ROW(id, name, traits) { name, traits },

static const struct {
    char name[NAME_BYTES];
    unsigned traits;
} tags[] = { { "" }, { "" }, HTML_TAGS(TAG_ROW) };

enum tag tag_named(struct str name)
{
    char lower[NAME_BYTES] = { 0 };
    if (name.len >= NAME_BYTES)
        return TAG_OTHER;
    for (size_t i = 0; i < name.len; i++)
        lower[i] = to_lower(name.ptr[i]);
    for (size_t low = TAG_OTHER + 1, high = TAG_COUNT; low < high;) {
        size_t middle = (low + high) / 2;
        int order = lower[0] == tags[middle].name[0] ? strcmp(lower, tags[middle].name)
                                                     : lower[0] - tags[middle].name[0];
        if (!order)
            return (enum tag)middle;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return TAG_OTHER;
}

const char *tag_name(enum tag tag)
{
    return tags[tag].name;
}

bool tag_has(enum tag tag, unsigned traits)
{
    return tags[tag].traits & traits;
}
