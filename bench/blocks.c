/*
 * For train_extractor.py: bench-blocks PAGE URL [CHANCES]. Prints a JSON line with the page's blocks, then
 * their bags, and then their features as floats. Given a chance for each block, it prints the chosen text.
 */
#include "base/system/file.h"
#include "formats/html/content/select.h"
#include "formats/html/decode.h"
#include "formats/html/markdown.h"

static void print_blocks(const struct survey *survey)
{
    const struct layout *layout = survey->layout;
    struct json *blocks = json_new_array(layout->arena);
    VEC_EACH (block, &layout->blocks) {
        struct json *entry = json_push_object(blocks);
        json_set_str(entry, "text", block->text);
        json_set_int(entry, "words", block->words);
    }
    struct str line = json_line(layout->arena, blocks);
    fwrite(line.ptr, 1, line.len, stdout);
    for (size_t i = 0; i < layout->blocks.count; i++) {
        struct bags bags = bags_of(survey, i);
        fwrite(&bags, sizeof bags, 1, stdout);
    }
    for (size_t i = 0; i < layout->blocks.count; i++) {
        struct row row = { 0 };
        add_block_features(&row, survey, i);
        fwrite(row.values, sizeof *row.values, row.count, stdout);
    }
}

int main(int argc, char **argv)
{
    AUTO(arena_release) struct arena arena = { 0 };
    struct str page, chances = { 0 };
    struct document document;
    struct err err = { .message = "usage: bench-blocks PAGE URL [CHANCES]" };
    if (argc < 3 || !input_read(&arena, argv[1], HTML_MAX_BYTES, &page, &err) ||
        (argc > 3 && !input_read(&arena, argv[3], HTML_MAX_BYTES, &chances, &err)) ||
        !html_parse(&arena, html_decode(&arena, page, NULL), HTML_FOR_READING, &document, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 2;
    }
    struct metadata metadata = html_metadata(&arena, &document, *argv[2] ? argv[2] : NULL);
    struct layout layout = layout_of(&arena, &document, &metadata);
    struct survey survey = survey_of(&layout);
    if (chances.ptr) {
        struct rendering rendering = { .plain = true,
                                       .kept = select_by_chances(&survey, (float *)chances.ptr).kept };
        puts(html_render(&arena, document.body, &rendering).ptr);
    } else {
        print_blocks(&survey);
    }
    return 0;
}
