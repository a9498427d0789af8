package aws

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// field is one attribute of a resource: its filter name, its XML element name and its value. Either name may be empty.
// Several fields may have the same filter.
type field struct{ filter, element, value string }

// row is a resource as the Describe calls return it.
type row struct {
	id     string
	tags   tags
	fields []field
	// nested contains the elements that are not plain text.
	nested []node
}

func (e *entity) newRow(fields ...field) row { return row{id: e.ID, tags: e.Tags, fields: fields} }

func (r row) xml(name string) node {
	item := element(name)
	for _, f := range r.fields {
		item.children = append(item.children, optional(f.element, f.value))
	}
	item.children = append(item.children, r.nested...)
	if len(r.tags) > 0 {
		item.children = append(item.children, r.tags.xml("tagSet", "item", "key", "value"))
	}
	return item
}

func (r row) values(filter string) []string {
	var values []string
	for key, value := range r.tags {
		switch filter {
		case "tag-key":
			values = append(values, key)
		case "tag:" + key:
			values = append(values, value)
		}
	}
	for _, f := range r.fields {
		if f.filter == filter {
			values = append(values, f.value)
		}
	}
	return values
}

// listing contains the parameters that differ between the Describe calls.
type listing struct {
	set, idParam string
	missing      func(id string) error
	// filters lists the valid filter names, because an unknown filter must fail even when there are no resources. "tag"
	// means both tag-key and tag:KEY.
	filters string
}

func (l listing) hasFilter(name string) bool {
	if name == "tag-key" || strings.HasPrefix(name, "tag:") {
		name = "tag"
	}
	return slices.Contains(strings.Fields(l.filters), name)
}

func rowsOf[T any](all []T, toRow func(T) row) []row {
	rows := make([]row, len(all))
	for i, each := range all {
		rows[i] = toRow(each)
	}
	return rows
}

func (c *call) describe(l listing, rows []row) ([]node, error) {
	if ids := c.list(l.idParam); len(ids) > 0 {
		if c.form.Has("MaxResults") {
			return nil, invalid("InvalidParameterCombination", "The parameter %s cannot be used with the parameter MaxResults", l.idParam)
		}
		for _, id := range ids {
			if !slices.ContainsFunc(rows, func(r row) bool { return r.id == id }) {
				return nil, l.missing(id)
			}
		}
		rows = slices.DeleteFunc(rows, func(r row) bool { return !slices.Contains(ids, r.id) })
	}
	for _, filter := range c.members("Filter", ".Name") {
		name, patterns := c.get(filter+".Name"), c.list(filter+".Value")
		if !l.hasFilter(name) {
			return nil, invalid("InvalidParameterValue", "The filter '%s' is invalid", name)
		}
		wanted := func(value string) bool {
			return slices.ContainsFunc(patterns, func(pattern string) bool { return glob(pattern, value) })
		}
		rows = slices.DeleteFunc(rows, func(r row) bool { return !slices.ContainsFunc(r.values(name), wanted) })
	}
	return c.ec2Page(l.set, rows)
}

func (c *call) ec2Page(set string, rows []row) ([]node, error) {
	size := math.MaxInt
	if c.form.Has("MaxResults") {
		var err error
		if size, err = strconv.Atoi(c.get("MaxResults")); err != nil || size < 5 || size > 1000 {
			return nil, invalid("InvalidParameterValue",
				"Value ( %s ) for parameter maxResults is invalid. Expecting a value from 5 to 1000.", c.get("MaxResults"))
		}
	}
	byID := map[string]row{}
	var ids []string
	for _, r := range rows {
		byID[r.id], ids = r, append(ids, r.id)
	}
	found, next, ok := page(ids, c.get("NextToken"), size)
	if !ok {
		return nil, invalid("InvalidPaginationToken", "The pagination token is not valid.")
	}
	list := element(set)
	for _, id := range found {
		list.children = append(list.children, byID[id].xml("item"))
	}
	return []node{list, optional("nextToken", next)}, nil
}
