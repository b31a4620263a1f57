package search

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"example.com/hubd/internal/model"
)

// The bounds of a query.
const (
	DefaultLimit  = 20
	MaxLimit      = 500
	MaxTextLength = 500 // in characters
	maxSelected   = 50  // values of one facet
)

// A Sort is an order of results.
type Sort string

// The orders.
const (
	SortRelevance Sort = "relevance"
	SortName      Sort = "name"
	SortUpdated   Sort = "updated" // newest release first
)

// Sorts lists every order.
var Sorts = []Sort{SortRelevance, SortName, SortUpdated}

// A Query asks for one page of operators. The zero Query asks for the first
// page of all of them.
type Query struct {
	Text string
	// Filters maps a facet's name to the values selected. An operator needs
	// one of the values of each facet.
	Filters map[string][]string
	Sort    Sort
	Limit   int // DefaultLimit when 0
	Offset  int
}

// ParseQuery reads the parameters q, sort, limit, offset and one for each of
// [FacetNames], which may repeat. Empty and unknown parameters are passed
// over. Its errors are [model.ErrInvalid].
func ParseQuery(params url.Values) (Query, error) {
	q := Query{
		Text: strings.TrimSpace(params.Get("q")),
		Sort: Sort(strings.ToLower(cmp.Or(params.Get("sort"), string(SortRelevance)))),
	}
	if utf8.RuneCountInString(q.Text) > MaxTextLength {
		return Query{}, model.Errorf(model.ErrInvalid, "q is too long: use at most %d characters", MaxTextLength)
	}
	if !slices.Contains(Sorts, q.Sort) {
		return Query{}, model.Errorf(model.ErrInvalid, "sort is %q: use relevance, name or updated", q.Sort)
	}
	var err error
	if q.Limit, err = strconv.Atoi(cmp.Or(params.Get("limit"), strconv.Itoa(DefaultLimit))); err != nil || q.Limit < 1 || q.Limit > MaxLimit {
		return Query{}, model.Errorf(model.ErrInvalid, "limit is %q: use a whole number from 1 to %d", params.Get("limit"), MaxLimit)
	}
	if q.Offset, err = strconv.Atoi(cmp.Or(params.Get("offset"), "0")); err != nil || q.Offset < 0 {
		return Query{}, model.Errorf(model.ErrInvalid, "offset is %q: use a whole number from 0 up", params.Get("offset"))
	}
	if q.Filters, err = parseFilters(params); err != nil {
		return Query{}, err
	}
	return q, nil
}

func parseFilters(params url.Values) (map[string][]string, error) {
	filters := map[string][]string{}
	for _, name := range FacetNames {
		if len(params[name]) > maxSelected {
			return nil, model.Errorf(model.ErrInvalid, "%s is given too often: use at most %d values", name, maxSelected)
		}
		for _, text := range params[name] {
			value, err := parseFilter(name, strings.TrimSpace(text))
			if err != nil {
				return nil, err
			}
			if value != "" && !containsFold(filters[name], value) {
				filters[name] = append(filters[name], value)
			}
		}
	}
	return filters, nil
}

// parseFilter returns the value that text selects, or "" for none.
func parseFilter(facet, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	switch facet {
	case FacetMethod:
		if text = strings.ToLower(text); !slices.Contains(model.Methods, model.Method(text)) {
			return "", model.Errorf(model.ErrInvalid, "method is %q: use helm, olm or manifest", text)
		}
	case FacetVerified, FacetNamespaced:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return "", model.Errorf(model.ErrInvalid, "%s is %q: use true or false", facet, text)
		}
		return flagValue(on), nil
	case FacetKubeVersion:
		if len(clusterVersions(text)) == 0 {
			return "", model.Errorf(model.ErrInvalid, "kubeVersion is %q: use a version such as 1.34 or v1.34.2", text)
		}
	}
	return text, nil
}

// Values returns the parameters that [ParseQuery] reads as q, without those
// that are at their default.
func (q Query) Values() url.Values {
	params := url.Values{}
	if q.Text != "" {
		params.Set("q", q.Text)
	}
	for name, values := range q.Filters {
		if len(values) > 0 {
			params[name] = slices.Sorted(slices.Values(values))
		}
	}
	if q.Sort != "" && q.Sort != SortRelevance {
		params.Set("sort", string(q.Sort))
	}
	if q.Limit != 0 && q.Limit != DefaultLimit {
		params.Set("limit", strconv.Itoa(q.Limit))
	}
	if q.Offset != 0 {
		params.Set("offset", strconv.Itoa(q.Offset))
	}
	return params
}

// Toggle returns the first page of q with a facet's value selected, or no
// longer selected if it was.
func (q Query) Toggle(facet, value string) Query {
	selected := q.Filters[facet]
	rest := slices.DeleteFunc(slices.Clone(selected), func(v string) bool { return strings.EqualFold(v, value) })
	if len(rest) == len(selected) {
		rest = append(rest, value)
	}
	filters := map[string][]string{}
	maps.Copy(filters, q.Filters)
	filters[facet] = rest
	if len(rest) == 0 {
		delete(filters, facet)
	}
	q.Filters, q.Offset = filters, 0
	return q
}

func containsFold(list []string, s string) bool {
	return slices.ContainsFunc(list, func(v string) bool { return strings.EqualFold(v, s) })
}
