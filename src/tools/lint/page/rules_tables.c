/* Whether header cells and data cells find each other. */
#include "tools/lint/page/audit.h"

#define MAX_COLUMNS 1000

struct cell {
    const struct node *node;
    size_t row, column, rows, columns;
    size_t next_data_row; /* of the next data cell that takes its headers from its place, or 0 */
};

struct table {
    const struct audit *audit;
    VEC(struct cell) cells;
    size_t row, column;
    size_t taken_until[MAX_COLUMNS];    /* the first row in which each column is free */
    size_t last_in_column[MAX_COLUMNS]; /* the last row whose cell there takes its headers from its place */
    bool has_data;
};

static size_t span_of(const struct node *node, const char *name, const char *aria_name)
{
    int64_t span = 1;
    if (!str_to_int(attribute_text(node, name), &span) && !str_to_int(attribute_text(node, aria_name), &span))
        return 1;
    return (size_t)MIN(MAX(span, 1), MAX_COLUMNS);
}

static bool is_header(const struct audit *audit, const struct node *node)
{
    return role_is(facts_of(audit, node)->role, "columnheader rowheader");
}

static void place_cell(struct table *table, const struct node *node)
{
    while (table->column < MAX_COLUMNS && table->taken_until[table->column] > table->row)
        table->column++;
    struct cell cell = { .node = node,
                         .row = table->row,
                         .column = table->column,
                         .rows = span_of(node, "rowspan", "aria-rowspan"),
                         .columns = span_of(node, "colspan", "aria-colspan") };
    for (; table->column < MIN(cell.column + cell.columns, MAX_COLUMNS); table->column++) {
        table->taken_until[table->column] = cell.row + cell.rows;
        if (!node_attribute(node, "headers"))
            table->last_in_column[table->column] = cell.row;
    }
    table->has_data |= !is_header(table->audit, node);
    VEC_PUSH(table->audit->arena, &table->cells, cell);
}

static void lay_out(struct table *table, const struct node *parent)
{
    CHILD_EACH (node, parent) {
        const struct role *role = facts_of(table->audit, node)->role;
        if (node->tag == TAG_TD || node->tag == TAG_TH ||
            role_is(role, "cell gridcell columnheader rowheader")) {
            place_cell(table, node);
        } else if (!role_is(role, "table grid treegrid")) {
            if (role_is(role, "row")) {
                table->row++;
                table->column = 0;
            }
            lay_out(table, node);
        }
    }
}

static bool heads_a_cell(const struct table *table, const struct cell *header)
{
    for (size_t column = header->column; column < MIN(header->column + header->columns, MAX_COLUMNS);
         column++)
        if (table->last_in_column[column] > header->row)
            return true;
    bool of_column = role_is(facts_of(table->audit, header->node)->stated, "columnheader") ||
                     attribute_is(header->node, "scope", "col");
    return !of_column && header->next_data_row && header->next_data_row < header->row + header->rows;
}

static void check_references(const struct audit *audit, const struct node *cell, const struct node *table,
                             struct map *referred)
{
    for (struct str rest = attribute_text(cell, "headers"), id; str_next_word(&rest, &id);) {
        const struct node *header = map_get(&audit->ids, id);
        map_add(referred, id);
        if (table->tag == TAG_TABLE &&
            (!header || header == cell || (header->tag != TAG_TH && header->tag != TAG_TD) ||
             node_closest(header, TAG_TABLE) != table))
            audit_fail(audit,
                       ACT_RULE("a25f45", "1.3.1", 1, "headers_attribute",
                                "List the ids of this table's header cells, or use scope."),
                       cell, "\"%.*s\" in headers is not another cell of this table", STR_ARG(id));
    }
}

void check_table(const struct audit *audit, const struct node *node)
{
    if (!role_is(facts_of(audit, node)->role, "table grid treegrid") || !is_exposed(audit, node) ||
        !is_visible(audit, node))
        return;
    struct table table = { audit };
    struct map referred = { audit->arena };
    lay_out(&table, node);
    for (size_t i = table.cells.count, row = 0; i--;) {
        struct cell *cell = &table.cells.items[i];
        cell->next_data_row = row;
        row = is_header(audit, cell->node) || node_attribute(cell->node, "headers") ? row : cell->row;
    }
    VEC_EACH (cell, &table.cells)
        check_references(audit, cell->node, node, &referred);
    VEC_EACH (cell, &table.cells) {
        if (!table.has_data || !is_header(audit, cell->node) || !is_exposed(audit, cell->node) ||
            !cell->node->first_child)
            continue;
        if (!heads_a_cell(&table, cell) && !map_find(&referred, attribute_text(cell->node, "id")))
            audit_fail(audit,
                       ACT_RULE("d0f69e", "1.3.1", 1, "header_has_cells",
                                "Add its cells, or make it an ordinary cell."),
                       cell->node, "this header heads no cell");
    }
}
