package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/hubd/internal/model"
	"example.com/hubd/internal/search"
)

const (
	operatorsPath = model.APIPrefix + "/operators"
	summaryWidth  = 70
)

// An operatorPage is the reply to a search.
type operatorPage struct {
	Total int
	Items []struct {
		model.Operator
		Packages []model.Ref `json:"packages"`
	}
	Facets search.Facets
}

// facetFlags are the filters that take values.
var facetFlags = []struct{ name, facet, usage string }{
	{"method", search.FacetMethod, "helm, olm or manifest"},
	{"category", search.FacetCategory, "a category, such as Database"},
	{"maturity", search.FacetMaturity, "a maturity, such as stable"},
	{"capability", search.FacetCapability, `a capability level, such as "Full Lifecycle"`},
	{"license", search.FacetLicense, "a licence, such as Apache-2.0"},
	{"source", search.FacetSource, "the name of a source"},
	{"kube-version", search.FacetKubeVersion, "a Kubernetes version that the operator must not rule out"},
}

func searchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "search [WORD...]",
		Short:             "Find operators",
		Long:              "Find operators by name, keyword, description, provider, CRD kind or group, or image.",
		Example:           "  hubd search postgres --method helm\n  hubd search KafkaTopic -o json",
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	hub, flags := AddFlags(cmd), cmd.Flags()
	filters := map[string]*[]string{}
	for _, f := range facetFlags {
		filters[f.facet] = flags.StringArray(f.name, nil, f.usage+"; repeat for any of several")
		completeFlag(cmd, f.name, hub.completeFacet(f.facet))
	}
	verified := flags.Bool("verified", false, "only operators whose publisher is verified")
	namespaced := flags.Bool("namespaced", false, "only operators known to need no cluster-wide rights")
	sort := flags.String("sort", string(search.SortRelevance), "relevance, name or updated")
	limit := flags.Int("limit", search.DefaultLimit, "how many to list")
	offset := flags.Int("offset", 0, "how many to pass over")
	completeFlag(cmd, "sort", oneOf(search.Sorts...))

	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		params := url.Values{
			"q": {strings.Join(words, " ")}, "sort": {*sort}, "limit": {strconv.Itoa(*limit)}, "offset": {strconv.Itoa(*offset)},
			search.FacetVerified: {strconv.FormatBool(*verified)}, search.FacetNamespaced: {strconv.FormatBool(*namespaced)},
		}
		for facet, values := range filters {
			params[facet] = *values
		}
		query, err := search.ParseQuery(params)
		if err != nil {
			return err
		}
		var reply json.RawMessage
		if err := hub.Get(cmd.Context(), operatorsPath, query.Values(), &reply); err != nil {
			return err
		}
		var page operatorPage
		if err := json.Unmarshal(reply, &page); err != nil {
			return fmt.Errorf("read the hub's reply: %w", err)
		}
		if err := hub.Print(cmd, reply, page.write); err != nil || hub.Output == FormatJSON {
			return err
		}
		if page.Total == 0 {
			cmd.PrintErrln("No operator matches. Try fewer words or filters.")
		} else if len(page.Items) < page.Total {
			cmd.PrintErrf("%d of %d shown. Use --limit or --offset for others.\n", len(page.Items), page.Total)
		}
		return nil
	}
	return cmd
}

func (page operatorPage) write(w io.Writer) {
	if len(page.Items) == 0 {
		return
	}
	row(w, "OPERATOR", "METHODS", "STATUS", "SUMMARY")
	for _, item := range page.Items {
		row(w, item.Slug, strings.Join(texts(item.Methods), ","), standing(&item.Operator), model.OneLine(item.Summary, summaryWidth))
	}
}

// standing says how far the hub vouches for an operator.
func standing(op *model.Operator) string {
	marks := []string{"registered"}
	if op.Curated {
		marks[0] = "curated"
	}
	if op.Verified {
		marks = append(marks, "verified")
	}
	if op.Deprecated {
		marks = append(marks, "deprecated")
	}
	return strings.Join(marks, ",")
}

func (c *Client) completeFacet(facet string) cobra.CompletionFunc {
	return fromHub(func(ctx context.Context, words []string, _ string) ([]string, error) {
		var page operatorPage
		err := c.Get(ctx, operatorsPath, search.Query{Text: strings.Join(words, " "), Limit: 1}.Values(), &page)
		var values []string
		for _, v := range page.Facets[facet] {
			values = append(values, v.Value)
		}
		return values, err
	})
}

// findOperator is [Client.Operator] that, for an unknown slug, names what may have been meant.
func (c *Client) findOperator(ctx context.Context, slug string) (*model.Operator, error) {
	op, err := c.Operator(ctx, slug)
	if !errors.Is(err, model.ErrNotFound) {
		return op, err
	}
	var page operatorPage
	if c.Get(ctx, operatorsPath, search.Query{Text: slug, Limit: 3}.Values(), &page) != nil || len(page.Items) == 0 {
		return nil, err
	}
	var slugs []string
	for _, item := range page.Items {
		slugs = append(slugs, line(item.Slug))
	}
	return nil, fmt.Errorf("%w (did you mean %s?)", err, strings.Join(slugs, " or "))
}
