package channel

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// Parse reads a channel file. A bad optional field is left out, with a warning.
// A bad release is left out, with a problem that is no warning. Where nothing
// can be used, the file is nil and the first problem is the likeliest cause.
func Parse(path string, data []byte) (*File, []model.Problem) {
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return nil, []model.Problem{model.AsProblem(err, model.CodeInvalidYAML, path)}
	}
	// These parts are decoded one by one, so that each can fail alone.
	var parts struct {
		Releases *yamldoc.Node `json:"releases"`
		Install  *yamldoc.Node `json:"install"`
		File
	}
	loose := yamldoc.DecodeStrict(path, root, &parts)
	f := &parts.File
	head := checker{path: path, node: root}
	head.checkHeader(f)
	template := checker{path: path, node: parts.Install, field: "install"}
	template.decode(&f.Install)
	template.checkInstall(f.Install)
	switch {
	case parts.Releases != nil:
		head.decodeAt("releases", new([]*yamldoc.Node))
	case len(f.Install.Methods()) == 0:
		head.fail("", "there is no way to install the operator", "add releases, or a top-level install")
	}
	if fatal := slices.Concat(template.problems, head.problems); len(fatal) > 0 {
		return nil, slices.Concat(loose, fatal)
	}

	head.dropBadFields(f)
	problems := model.AsWarnings(slices.Concat(loose, head.problems))
	if parts.Releases != nil {
		problems = append(problems, f.readReleases(path, yamldoc.Items(parts.Releases))...)
	}
	return f, problems
}

func (f *File) readReleases(path string, nodes []*yamldoc.Node) (problems []model.Problem) {
	f.Releases = make([]Release, 0, len(nodes))
	lines := map[string]int{}
	for i, node := range nodes {
		c := checker{path: path, node: node, field: fmt.Sprintf("releases[%d]", i)}
		r := Release{Line: node.Line}
		if c.decode(&r); len(c.problems) == 0 {
			c.checkRelease(&r, f.Install)
		}
		if first, taken := lines[r.Version]; taken {
			c.failWith(model.CodeDuplicateVersion, "version", fmt.Sprintf("%s is already listed on line %d", r.Version, first), "list each version once")
		}
		if problems = append(problems, c.problems...); len(c.problems) == 0 {
			lines[r.Version] = r.Line
			f.Releases = append(f.Releases, r)
		}
	}
	return problems
}

// A checker gathers the problems of one part of a file.
type checker struct {
	path     string
	node     *yamldoc.Node
	field    string // the part's place in the file
	problems []model.Problem
}

func (c *checker) decode(target any) { c.decodeAt("", target) }

func (c *checker) decodeAt(field string, target any) {
	for _, p := range yamldoc.DecodeStrict(c.path, yamldoc.Get(c.node, keys(field)...), target) {
		if detail, whole := strings.CutPrefix(p.Message, "the document"); whole {
			p.Message = c.name(field) + detail
		} else {
			p.Message = c.name(field) + "." + p.Message
		}
		c.problems = append(c.problems, p)
	}
}

func keys(field string) []string { return strings.FieldsFunc(field, func(r rune) bool { return r == '.' }) }

func (c *checker) name(field string) string { return strings.Trim(c.field+"."+field, ".") }

func (c *checker) fail(field, message, fix string) {
	c.failWith(model.CodeInvalidField, field, message, fix)
}

// failWith points at field, or at the nearest one above it that is written.
func (c *checker) failWith(code model.Code, field, message, fix string) {
	node := c.node
	for _, key := range keys(field) {
		if below := yamldoc.Get(node, key); below != nil {
			node = below
		}
	}
	if name := c.name(field); name != "" {
		message = name + ": " + message
	}
	c.problems = append(c.problems, yamldoc.At(node, model.Problem{Code: code, Path: c.path, Message: message, Fix: fix}))
}
