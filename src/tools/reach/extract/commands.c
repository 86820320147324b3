#include "tools/reach/extract/commands.h"

#include "tools/reach/handlers.h"
#include "tools/reach/params.h"

const struct command extract_commands[] = {
    {
        .name = "reach extract",
        .summary = "Read a saved page, feed, sitemap or PDF as Markdown.",
        .example = "telos reach extract page.html --url https://example.com/page",
        .schema = "telos.reach-page/v1",
        .params = PARAMS({ "file", "The saved file, which may be gzipped.", PARAM_PATH, .required = true,
                           .positional = true },
                         { "url", "Where it came from, to make its links absolute. A #fragment starts there.",
                           PARAM_STRING },
                         FORMAT_PARAM, WHOLE_PARAM, MAX_CHARS_PARAM("20000"), OFFSET_PARAM, FIND_PARAM,
                         LINKS_PARAM),
        .job = JOB_READ_ACT,
        .effect = EFFECT_READS,
        .toolset = "reach",
        .prose = true,
        .worker = "extract",
        .run = IN_WORKER(reach_extract_run),
        .show = reach_page_show,
    },
    { 0 },
};
