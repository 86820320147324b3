#include "tools/context/template.h"

#include "base/buf.h"
#include "base/map.h"
#include "base/text/regex.h"
#include "base/text/utf8.h"

#define MAX_LABEL_BYTES 120
#define SENTENCE_WORDS 9

/* A heading of these words alone asks for something, and says nothing of the fault. */
static const char asking_words[] = "a about actual actually additional alternative alternatives an and any "
                                   "anything applicable are background be behavior "
                                   "behaviour bug can case checklist checks clear code comments complete "
                                   "considered context crash current d describe "
                                   "description detail detailed details did do does else error errors "
                                   "example examples expect expected feature file files "
                                   "for full got had happen happened happening happens have here how i idea "
                                   "if information info instead is issue it like "
                                   "log logs mcve me message minimal more motivation mvce name need notes "
                                   "observed of optional or other our output "
                                   "please possible possibly problem proposal proposed question related "
                                   "relevant report repro reproduce reproducer "
                                   "reproducible reproducing reproduction request result results s sample "
                                   "screenshot screenshots see should snippet solution stack "
                                   "step steps suggested summary the this to trace traceback type use using "
                                   "ve was we were what which with would you your "
                                   "command config configuration input know project used";
static const char *const version_words =
    "browser browsers desktop device env environment os platform runtime setup "
    "smartphone system version versions operating installed installation";

#define HEADING               \
    "^\\s*(?:#{1,6} +(.+?)[ " \
    "#]*|<summary>(.+)</summary>|(?:\\*\\*|__)(.+?)(?:\\*\\*|__):?(.*)|([A-Za-z][\\w '/()-]*[:?])(.*))$"
#define FORM_LINE "^\\s*(?:[-*] \\[[ xX]\\] |_No response_$|</?details[^>]*>\\s*$)"
#define GH_FIELD "^(?:(?:state|author|labels|comments|assignees|projects|milestone|number):\\t|--$)"
/* "numpy==1.2", "numpy    1.2", "- Python version: 3.11" and "OS: Debian". */
#define VERSION_LINE                                                            \
    "(?i)^[\\s*|-]*(?:[\\w.@/+()*`-]+(?: [\\w.()*`-]+){0,2} *(?:==|[:=|@]| )[ " \
    "*`'\"]*v?\\d+\\.\\d+[\\w.+-]*[`'\"]?(?: *[([|].*)?$|"                      \
    "(?:[\\w.*`-]+ ){0,3}\\**(?:version|os|platform|operating system|browser)(?: used)?\\**: )"
#define EVIDENCE "(?i)error|exception|warning: |panic|assert|\", line \\d|\\.\\w+:\\d+"

enum label { LABEL_OWN, LABEL_ASKS, LABEL_VERSIONS };

struct stripper {
    struct arena *arena;
    struct map template_lines;
    struct regex *heading, *form_line, *gh_field, *version_line, *evidence;
    const char *last_comment_end; /* in the report */
    bool fenced, in_comment, in_versions;
};

/* "Pylint version" and "Output of `pip list`" name a product, so a label for versions may have other words.
 */
static enum label label_of(struct arena *arena, struct str text)
{
    if (text.len > MAX_LABEL_BYTES)
        return LABEL_OWN;
    char *lower = str_lower(arena, text);
    bool versions = strstr(lower, "pip list") || strstr(lower, "pip freeze");
    for (char *at = lower; *at; at++)
        *at = (char)(is_alpha(*at) ? *at : ' ');
    size_t words = 0, own = 0;
    for (struct str rest = str_of(lower), word; str_next_word(&rest, &word); words++) {
        bool of_versions = among(str_dup(arena, word), version_words);
        versions = versions || of_versions;
        own += !of_versions && !among(str_dup(arena, word), asking_words);
    }
    if (versions && own <= 2)
        return LABEL_VERSIONS;
    return words && !own ? LABEL_ASKS : LABEL_OWN;
}

static struct str without_comments(struct stripper *stripper, struct str line)
{
    struct buf kept = { stripper->arena };
    while (line.len) {
        struct str mark = stripper->in_comment ? STR("-->") : STR("<!--");
        size_t at = str_find(line, mark);
        /* A comment that never ends is a word of the report's. */
        if (!stripper->in_comment && at != STR_NOT_FOUND && line.ptr + at >= stripper->last_comment_end)
            at = STR_NOT_FOUND;
        if (!stripper->in_comment)
            buf_add(&kept, str_slice(line, 0, at));
        if (at == STR_NOT_FOUND)
            break;
        line = str_from(line, at + mark.len);
        stripper->in_comment = !stripper->in_comment;
    }
    return buf_str(&kept);
}

/* Returns what the reporter wrote on a line that may start with a heading or a label. */
static struct str without_label(struct stripper *stripper, struct str line, bool is_title)
{
    if (!regex_find(stripper->heading, line, 0))
        return line;
    unsigned group = 1;
    while (!regex_group(stripper->heading, group).ptr)
        group++;
    struct str label = regex_group(stripper->heading, group);
    struct str rest = group >= 3 ? str_trim(regex_group(stripper->heading, group + 1)) : STR("");
    enum label kind = label_of(stripper->arena, label);
    /* "Error: ..." is what a program printed, and a title is the reporter's own. */
    if ((rest.len && regex_find(stripper->evidence, label, 0)) || (is_title && kind == LABEL_VERSIONS))
        return line;
    if (!rest.len && (kind != LABEL_OWN || group < 5))
        stripper->in_versions = kind == LABEL_VERSIONS;
    if (kind == LABEL_OWN || (kind == LABEL_VERSIONS && rest.len))
        return line;
    return rest;
}

static size_t word_count(struct str line)
{
    size_t count = 0;
    for (struct str word; str_next_word(&line, &word);)
        count++;
    return count;
}

/* A reporter may go on under the last heading, so sentences and errors stay even there. */
static bool gives_versions(struct stripper *stripper, struct str line)
{
    if (!stripper->in_versions && !regex_find(stripper->version_line, line, 0))
        return false;
    if (regex_find(stripper->evidence, line, 0))
        return false;
    bool is_item =
        stripper->fenced || str_starts(str_trim(line), STR("- ")) || str_starts(str_trim(line), STR("* "));
    return is_item || word_count(line) < SENTENCE_WORDS;
}

static struct str own_part(struct stripper *stripper, struct str line, bool is_title)
{
    if (str_starts(str_trim(line), STR("```"))) {
        stripper->fenced = stripper->fenced != !str_contains(str_from(str_trim(line), 3), STR("```"));
        return line;
    }
    if (!stripper->fenced) {
        line = without_comments(stripper, line);
        if (is_title && str_skip(&line, STR("title:\t")))
            return line;
        if (regex_find(stripper->form_line, line, 0) || regex_find(stripper->gh_field, line, 0))
            return STR("");
        struct str whole = line;
        line = without_label(stripper, line, is_title);
        if (map_find(&stripper->template_lines, str_trim(whole)))
            return STR("");
    }
    return !is_title && gives_versions(stripper, line) ? STR("") : line;
}

/* A form's field has its label after "label: ", which a report shows as a heading. */
static void add_template_lines(struct stripper *stripper, struct str templates)
{
    for (struct str line; str_next_line(&templates, &line);) {
        line = str_trim(line);
        if (str_skip(&line, STR("label: ")))
            line = str_of(
                format(stripper->arena, "### %s", str_replace(stripper->arena, line, STR("\""), STR(""))));
        map_add(&stripper->template_lines, line);
    }
}

struct str template_strip(struct arena *arena, struct str report, struct str templates)
{
    report = str_trim(utf8_skip_bom(report));
    if (!str_contains(report, STR("\n")))
        return report;
    struct stripper stripper = { arena,
                                 { arena },
                                 regex_literal(arena, HEADING),
                                 regex_literal(arena, FORM_LINE),
                                 regex_literal(arena, GH_FIELD),
                                 regex_literal(arena, VERSION_LINE),
                                 regex_literal(arena, EVIDENCE),
                                 report.ptr };
    for (struct str rest = report; str_contains(rest, STR("-->")); stripper.last_comment_end = rest.ptr)
        rest = str_from(rest, str_find(rest, STR("-->")) + 1);
    add_template_lines(&stripper, templates);
    struct buf kept = { arena };
    for (struct str rest = report, line; str_next_line(&rest, &line);) {
        struct str own = own_part(&stripper, line, line.ptr == report.ptr);
        buf_add(&kept, own);
        buf_putc(&kept, '\n');
    }
    return str_trim(buf_str(&kept)).len ? buf_str(&kept) : report;
}
