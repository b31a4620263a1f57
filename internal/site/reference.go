package site

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"example.com/hubd/internal/format/markdown"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

type referenceView struct {
	Introduction template.HTML
	Operations   []operation
}

// Groups lists the operations by their first tags.
func (v referenceView) Groups() (groups [][]operation) {
	for _, o := range v.Operations {
		if i := slices.IndexFunc(groups, func(g []operation) bool { return g[0].Group == o.Group }); i >= 0 {
			groups[i] = append(groups[i], o)
		} else {
			groups = append(groups, []operation{o})
		}
	}
	return groups
}

type operation struct {
	ID, Method, Path, Summary string
	Group                     string
	Description               template.HTML
	Parameters                []parameter
	Bodies                    []body
}

type parameter struct {
	Name, In    string
	Required    bool
	Description template.HTML
	Choices     []string
	Default     string
}

// A body is that of a request, or of a reply with one status.
type body struct {
	Title, Description string
	Fields             template.HTML
}

func (s *Site) serveReference(*http.Request) (*page, error) { return s.referencePage() }

// openAPI reads the API's description in the order in which it is written.
type openAPI struct{ document *yamldoc.Node }

func (s *Site) referencePage() (*page, error) {
	document, err := yamldoc.ParseOne(s.options.OpenAPI)
	if err != nil {
		return nil, fmt.Errorf("read the API's description: %w", err)
	}
	api := openAPI{document}
	v := referenceView{Introduction: describe(yamldoc.Get(document, "info"))}
	for path, item := range yamldoc.Fields(yamldoc.Get(document, "paths")) {
		for method, node := range yamldoc.Fields(item) {
			if yamldoc.Get(node, "responses") == nil {
				continue
			}
			o := api.operation(fmt.Sprint("operation-", len(v.Operations)), item, node)
			o.Method, o.Path = strings.ToUpper(method.Value), model.APIPrefix+path.Value
			v.Operations = append(v.Operations, o)
		}
	}
	return &page{template: "reference", Title: "API reference", Description: "The hub's HTTP API.", Path: "/reference", Data: v}, nil
}

func describe(node *yamldoc.Node) template.HTML {
	return markdown.Render([]byte(yamldoc.Text(node, "description")), markdown.Options{IDPrefix: "about-"})
}

func (api openAPI) resolve(node *yamldoc.Node) *yamldoc.Node {
	if pointer, ok := strings.CutPrefix(yamldoc.Text(node, "$ref"), "#/"); ok {
		return yamldoc.Get(api.document, strings.Split(pointer, "/")...)
	}
	return node
}

func (api openAPI) parameter(node *yamldoc.Node) parameter {
	schema := api.resolve(yamldoc.Get(node, "schema"))
	p := parameter{
		Name: yamldoc.Text(node, "name"), In: yamldoc.Text(node, "in"), Required: yamldoc.Text(node, "required") == "true",
		Description: describe(node), Default: yamldoc.Text(schema, "default"),
	}
	for _, value := range yamldoc.Items(yamldoc.Get(api.resolve(cmp.Or(yamldoc.Get(schema, "items"), schema)), "enum")) {
		p.Choices = append(p.Choices, value.Value)
	}
	return p
}

func (api openAPI) operation(fallbackID string, item, node *yamldoc.Node) operation {
	o := operation{ID: cmp.Or(yamldoc.Text(node, "operationId"), fallbackID), Summary: yamldoc.Text(node, "summary"), Description: describe(node)}
	if tags := yamldoc.Items(yamldoc.Get(node, "tags")); len(tags) > 0 {
		o.Group = tags[0].Value
	}
	for _, p := range slices.Concat(yamldoc.Items(yamldoc.Get(item, "parameters")), yamldoc.Items(yamldoc.Get(node, "parameters"))) {
		o.Parameters = append(o.Parameters, api.parameter(api.resolve(p)))
	}
	add := func(title string, node *yamldoc.Node) {
		node = api.resolve(node)
		b := body{Title: title, Description: yamldoc.Text(node, "description")}
		for _, content := range yamldoc.Fields(yamldoc.Get(node, "content")) {
			b.Fields = readSchema(yamldoc.Get(content, "schema"), api.document).alone(o.ID + "-" + title + "-")
		}
		o.Bodies = append(o.Bodies, b)
	}
	if request := yamldoc.Get(node, "requestBody"); request != nil {
		add("Request", request)
	}
	for status, response := range yamldoc.Fields(yamldoc.Get(node, "responses")) {
		add(capitalized(status.Value), response)
	}
	return o
}
