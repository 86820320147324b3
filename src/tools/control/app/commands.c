#include "tools/control/app/commands.h"

#include "tools/control/commands.h"

/* clang-format off */
#define WINDOW_PARAM WORD_PARAM("window", "Its title, or part of it.")
#define ELEMENT_PARAM WORD_PARAM("element", "A ref from the tree, or a name.")
#define APP_ROW CONTROL_ROW, .worker = "app", .run = IN_WORKER(app_verb_run)
#define APP_TOOL(verb) APP_ROW, .toolset = "desktop", .tool_name = "telos_app_" verb
/* clang-format on */

const struct command app_commands[] = {
    {
        .name = "native-control app windows",
        .summary = "List the granted windows.",
        .example = "telos native-control app windows",
        .params = PARAMS(DRY_RUN_PARAM),
        .effect = EFFECT_READS,
        APP_TOOL("windows"),
    },
    {
        .name = "native-control app tree",
        .summary = "Read a window's roles and names, with refs.",
        .example = "telos native-control app tree Settings",
        .params = PARAMS(WINDOW_PARAM, PART_PARAMS, DRY_RUN_PARAM),
        .effect = EFFECT_READS,
        APP_TOOL("tree"),
    },
    {
        .name = "native-control app snapshot-ax",
        .summary = "The same as `app tree`.",
        .example = "telos native-control app snapshot-ax Settings",
        .params = PARAMS(WINDOW_PARAM, PART_PARAMS, DRY_RUN_PARAM),
        .effect = EFFECT_READS,
        APP_ROW,
    },
    {
        .name = "native-control app resolve",
        .summary = "Say which element a name or ref means.",
        .example = "telos native-control app resolve Settings Save",
        .params = PARAMS(WINDOW_PARAM, ELEMENT_PARAM, DRY_RUN_PARAM),
        .effect = EFFECT_READS,
        APP_ROW,
    },
    {
        .name = "native-control app value",
        .summary = "Read an element's text or number.",
        .example = "telos native-control app value Settings Name",
        .params = PARAMS(WINDOW_PARAM, ELEMENT_PARAM, PART_PARAMS, DRY_RUN_PARAM),
        .effect = EFFECT_READS,
        APP_TOOL("value"),
    },
    {
        .name = "native-control app invoke",
        .summary = "Press a button, or do the first action of another element.",
        .example = "telos native-control app invoke Settings Save",
        .params = PARAMS(WINDOW_PARAM, ELEMENT_PARAM, DRY_RUN_PARAM),
        .effect = EFFECT_ACTS,
        APP_TOOL("invoke"),
    },
    {
        .name = "native-control app setvalue",
        .summary = "Replace an element's text or number.",
        .example = "telos native-control app setvalue Settings Name Ada",
        .params = PARAMS(WINDOW_PARAM, ELEMENT_PARAM, WORD_PARAM("text", "The new value."), DRY_RUN_PARAM),
        .effect = EFFECT_ACTS,
        APP_TOOL("setvalue"),
    },
    {
        .name = "native-control app select",
        .summary = "Select an item, or one by its name within an element.",
        .example = "telos native-control app select Settings Size Large",
        .params =
            PARAMS(WINDOW_PARAM, ELEMENT_PARAM,
                   { "option", "The item within it.", PARAM_STRING, .positional = true }, DRY_RUN_PARAM),
        .effect = EFFECT_ACTS,
        APP_TOOL("select"),
    },
    {
        .name = "native-control app focus",
        .summary = "Give an element the keyboard focus.",
        .example = "telos native-control app focus Settings Name",
        .params = PARAMS(WINDOW_PARAM, ELEMENT_PARAM, DRY_RUN_PARAM),
        .effect = EFFECT_ACTS,
        APP_TOOL("focus"),
    },
    { 0 },
};
