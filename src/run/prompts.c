#include "run/prompts.h"

#include "contract/run.h"

static void add_skill(struct buf *text, const char *title, const char *name)
{
    struct str skill = embedded_find(plugin_files, name)->content, front_matter_end = STR("\n---\n");
    buf_printf(text, "## %s\n", title);
    buf_add(text, str_from(skill, str_find(skill, front_matter_end) + front_matter_end.len));
    buf_putc(text, '\n');
}

static bool write_workflow(struct call *call, struct buf *text, struct err *err)
{
    (void)err;
    buf_puts(text, "Carry out the request below as one verified Telos run.\n\n");
    add_skill(text, "Running", "skills/run/SKILL.md");
    add_skill(text, "Judging", "skills/eval/SKILL.md");
    if (arg_given(call, "mode"))
        buf_printf(text, "The user chose the mode %s.\n\n", arg_text(call, "mode"));
    buf_printf(text, "## Request\n\n%s\n", arg_text(call, "original_request"));
    return true;
}

const struct prompt run_prompts[] = {
    {
        .name = "telos_workflow",
        .summary = "Carry out a request as a verified run.",
        .params =
            PARAMS({ "original_request", "What to do, or a spec's slug.", PARAM_STRING, .required = true },
                   { "mode", "report_only, plan_only, analyze_only, analyze_and_fix or fix_only.",
                     PARAM_STRING, .choices = mode_names }),
        .write = write_workflow,
    },
    { 0 },
};
