/* The input of each lane's --demo, which then goes the way of a user's own. */
#include <math.h>

#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/text.h"
#include "proof/image.h"
#include "proof/lanes/lanes.h"

#define OSCILLATOR_STEPS 40

static struct str oscillator_table(struct arena *arena, double damping)
{
    struct buf table = { arena };
    buf_puts(&table, "t,x,v\n");
    for (int step = 0; step < OSCILLATOR_STEPS; step++) {
        double time = step / 10.0, amplitude = exp(-damping * time);
        buf_printf(&table, "%.1f,%.6f,%.6f\n", time, amplitude * cos(2 * time),
                   -2 * amplitude * sin(2 * time));
    }
    return buf_str(&table);
}

static bool give_file(struct call *call, const char *argument, const char *path, struct str content,
                      struct err *err)
{
    if (command_param(call->command, argument)->repeated)
        json_push_cstr(json_set_array(call->args, argument), path);
    else
        json_set_cstr(call->args, argument, path);
    return file_write(call->arena, path, content, 0600, 0, err);
}

static bool prepare_research(struct call *call, const char *folder, struct err *err)
{
    const char *path = path_join(call->arena, folder, "odd.txt"), *quoted = shell_quote(call->arena, path);
    json_set_cstr(call->args, "claim", "The first odd numbers add up to the square of their count.");
    json_push_cstr(json_set_array(call->args, "check"),
                   format(call->arena, "awk '{ sum += $1 } sum != NR * NR { exit 1 }' %s", quoted));
    json_set_cstr(call->args, "control",
                  format(call->arena, "awk '{ sum += $1 } sum != NR + NR { exit 1 }' %s", quoted));
    return give_file(call, "source", path, STR("1\n3\n5\n7\n9\n11\n"), err);
}

static bool prepare_visual(struct call *call, const char *folder, struct err *err)
{
    unsigned char pixels[] = { 118, 118, 118, 255, 255, 255, 255, 255 };
    struct str png;
    json_set(call->args, "measure",
             json_new_list(call->arena, LIST("luminance 0,0", "contrast 0,0 1,0 >= 4.5", "cie76 0,0 #777777",
                                             "ciede2000 0,0 #777777 <= 1")));
    return image_to_png(call->arena, &(struct image){ .width = 2, .height = 1, .rgba = pixels }, &png, err) &&
           give_file(call, "image", path_join(call->arena, folder, "grey-on-white.png"), png, err);
}

bool demo_prepare(struct call *call, const struct lane *lane, const char *folder, struct err *err)
{
    struct arena *arena = call->arena;
    if (lane == &proof_lanes[LANE_RESEARCH])
        return prepare_research(call, folder, err);
    if (lane == &proof_lanes[LANE_VISUAL])
        return prepare_visual(call, folder, err);
    if (lane == &proof_lanes[LANE_ACTION]) {
        const char *path = path_join(arena, folder, "fruit.txt");
        json_set_cstr(call->args, "claim", "The list was sorted.");
        json_set(call->args, "command", json_new_list(arena, LIST("sort", path)));
        return give_file(call, "input", path, STR("pear\napple\nfig\n"), err);
    }
    json_set_cstr(call->args, "invariant", "v^2/2 + 4*x^2/2");
    return give_file(call, "data", path_join(arena, folder, "free.csv"), oscillator_table(arena, 0), err) &&
           give_file(call, "control", path_join(arena, folder, "damped.csv"), oscillator_table(arena, 0.2),
                     err);
}
