#include "front/man.h"

#include "front/flags.h"
#include "front/help.h"

static void add_line(struct buf *page, const char *request, const char *text)
{
    buf_printf(page, "%s\\&", request);
    for (; *text; text++)
        *text == '\\'   ? buf_puts(page, "\\e")
        : *text == '-'  ? buf_puts(page, "\\-")
        : *text == '\'' ? buf_puts(page, "\\(aq")
                        : buf_putc(page, *text);
    buf_putc(page, '\n');
}

static void add_params(struct buf *page, const struct command *command)
{
    PARAM_EACH (param, command) {
        add_line(page, ".TP\n.B ", help_param_form(page->arena, param));
        add_line(page, "", help_param_text(page->arena, param));
    }
}

struct str man_page(const struct call *call)
{
    struct buf page = { call->arena };
    buf_puts(&page,
             ".TH TELOS 1 \"\" \"Telos " TELOS_VERSION "\"\n"
             ".SH NAME\ntelos \\- gate, record and verify what an AI agent does\n"
             ".SH SYNOPSIS\n.B telos\n.I command\n.RI [ flags ]\n"
             ".SH DESCRIPTION\nThe manual is in share/doc/telos; begin with start.md.\n"
             "A command exits with 0 when done or on MATCH, 1 when refused or on DRIFT, and otherwise 2.\n");
    add_params(&page, &common_flags);
    for (enum job job = JOB_SET_UP; job <= JOB_LAB; job++) {
        add_line(&page, ".SH ", job_titles[job]);
        COMMAND_EACH (command, call->table) {
            if (command->job != job)
                continue;
            add_line(&page, ".SS ", help_usage(call->arena, command));
            add_line(
                &page, "",
                format(call->arena, "%s %s", command->summary, command->details ? command->details : ""));
            add_params(&page, command);
            add_line(&page, ".PP\nExample: ", command->example);
        }
    }
    return buf_str(&page);
}
